import { callLab } from "./api";
import { config } from "./config";
import { toastError } from "./toast";

const saveDelay = 400;
/** Browsers let a request outlive its page only if it is small. */
const largestParting = 16_000;

const texts = new Map(Object.entries(config.files ?? {}));
/** The files whose latest text the server has not acknowledged. */
const unsaved = new Set<string>();
let saving: number | undefined;
let last: Promise<unknown> = Promise.resolve();

/** The lab's files by name, with what has been typed into them. */
export const files: ReadonlyMap<string, string> = texts;

/** Requests go one at a time, so that none overtakes an earlier one. */
function inTurn(request: () => Promise<void>): Promise<void> {
  const done = last.then(request);
  last = done.catch(() => undefined);
  return done;
}

async function put(name: string, body: string): Promise<void> {
  await callLab(`files/${encodeURIComponent(name)}`, { method: "PUT", body, keepalive: body.length < largestParting });
}

/** Changes a file, which is saved once the typing pauses. */
export function writeFile(name: string, text: string): void {
  texts.set(name, text);
  unsaved.add(name);
  clearTimeout(saving);
  saving = setTimeout(flushFiles, saveDelay);
}

/** Saves what is pending. A file that cannot be saved is reported, and stays pending. */
export function flushFiles(): Promise<void> {
  clearTimeout(saving);
  return inTurn(saveAll);
}

async function saveAll(): Promise<void> {
  await Promise.all([...unsaved].map((name) => save(name).catch(toastError)));
}

async function save(name: string): Promise<void> {
  const text = texts.get(name) ?? "";
  await put(name, text);
  if (texts.get(name) === text) unsaved.delete(name);
}

/** Takes the server's files, but for those with unsaved typing. */
export function fetchFiles(): Promise<void> {
  return inTurn(async () => {
    const kept = new Map(Object.entries((await callLab<{ files: object }>("files", { method: "GET" })).files));
    for (const name of texts.keys()) if (!kept.has(name) && !unsaved.has(name)) texts.delete(name);
    for (const [name, text] of kept) if (!unsaved.has(name)) texts.set(name, text);
  }).catch(toastError);
}

// A page that is closing cannot wait for its turn.
addEventListener("pagehide", saveAll);
