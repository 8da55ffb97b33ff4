import { config, say } from "./config";

export interface Problem {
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
  problems?: Problem[];
}

export class Refusal extends Error {
  readonly problems: Problem[];

  constructor(readonly body: RefusalBody) {
    super(say(body.code ?? "") || body.error);
    this.problems = body.problems ?? [{ message: this.message }];
  }
}

/** Calls the server. Whatever goes wrong, it throws a Refusal. */
export async function call<Reply>(path: string, init: RequestInit): Promise<Reply> {
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(path, { method: "POST", ...init });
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
