import { config, say } from "./config";

export interface Problem {
  file?: string;
  line?: number;
  message: string;
  code?: string;
  values?: Record<string, string>;
}

/** How the text of manifests was understood. */
export interface Reading {
  notes?: Problem[];
  repaired?: string;
}

export interface RefusalBody extends Reading {
  error: string;
  code?: string;
  most?: number;
  problems?: Problem[];
}

export function wordsOf({ code, values, message }: Problem): string {
  return say(`yaml.${code}`, values) || message;
}

/** A scenario's problems are told by line, in the viewer's language. */
function detailOf({ code, error, problems }: RefusalBody): string {
  if (code !== "not-scenario" || !problems) return error;
  const place = ({ file, line = 1 }: Problem) => (file ? `${file}:${line}` : say("line", { line }));
  return problems.map((problem) => `\n${place(problem)}: ${wordsOf(problem)}`).join("");
}

export class Refusal extends Error {
  readonly problems: Problem[];

  constructor(readonly body: RefusalBody) {
    super(say(body.code ?? "", { error: detailOf(body), most: body.most ?? 0 }) || body.error);
    this.problems = body.problems ?? [{ message: this.message }];
  }
}

/** The headers that a request about the lab needs. */
export function credentials(): Record<string, string> {
  return config.token ? { Authorization: `Bearer ${config.token}` } : {};
}

export function openSocket(route: string, values: Record<string, string>): WebSocket {
  const query = new URLSearchParams(config.token ? { ...values, token: config.token } : values);
  return socketAt(`/labs/${config.lab}/${route}?${query}`);
}

export function socketAt(path: string): WebSocket {
  return new WebSocket(location.origin.replace(/^http/, "ws") + path);
}

/** Calls the server. Whatever goes wrong, it throws a Refusal. */
export async function call<Reply>(path: string, init: RequestInit): Promise<Reply> {
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(path, { method: "POST", headers: credentials(), ...init });
    body = await response.json();
  } catch {
    throw new Refusal({ error: say("unreachable") });
  }
  if (!response.ok) throw new Refusal(body as RefusalBody);
  return body as Reply;
}

export function callLab<Reply>(path: string, init: RequestInit = {}): Promise<Reply> {
  return call(`/api/labs/${config.lab}/${path}`, init);
}
