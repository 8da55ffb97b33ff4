import { callLab, Refusal } from "./api";
import { config, say } from "./config";
import { toastError } from "./toast";

const saveDelay = 400;
/** Browsers let a request outlive its page only if it is small. */
const largestParting = 16_000;
/** That of UTF-16 text that would just fit in a lab. */
const largestUpload = 8 << 20;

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

const routeOf = (name: string) => `files/${encodeURIComponent(name)}`;

async function put(name: string, body: string): Promise<void> {
  await callLab(routeOf(name), { method: "PUT", body, keepalive: body.length < largestParting });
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

/** The name itself if no file has it, and otherwise the same with a number. */
export function freeName(name: string): string {
  let free = name;
  for (let number = 2; texts.has(free); number++) free = name.replace(/(\.[^.]*)?$/, `-${number}$1`);
  return free;
}

/** Adds a file from the viewer's computer, which the server decodes. Resolves to the name that it was given. */
export async function uploadFile(file: File): Promise<string> {
  if (file.size > largestUpload) throw new Refusal({ error: say("yaml.file-too-large") });
  const body = await file.arrayBuffer().catch(() => Promise.reject(new Refusal({ error: say("unreadable") })));
  const cleaned = file.name.replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "-").replace(/-\./g, ".");
  const name = freeName(cleaned.slice(-90).replace(/^[.-]+/, "") || "file");
  await inTurn(() => callLab(routeOf(name), { method: "PUT", body }));
  await fetchFiles();
  return name;
}

export function removeFile(name: string): Promise<void> {
  return inTurn(async () => {
    await callLab(routeOf(name), { method: "DELETE" });
    texts.delete(name);
    unsaved.delete(name);
  });
}

/** Calls moved at the instant from which typing belongs to the new name. */
export function renameFile(from: string, to: string, moved: () => void): Promise<void> {
  return inTurn(async () => {
    if (texts.has(to)) throw new Refusal({ error: say("file-exists") });
    await put(to, texts.get(from) ?? "");
    writeFile(to, texts.get(from) ?? "");
    texts.delete(from);
    unsaved.delete(from);
    moved();
    await callLab(routeOf(from), { method: "DELETE" });
  });
}

// A page that is closing cannot wait for its turn. On a reload, pagehide comes only after the new page is served.
for (const type of ["beforeunload", "pagehide"]) addEventListener(type, () => void saveAll());
