import { callLab, type Problem, type Refusal } from "./api";
import { config, say } from "./config";
import { create, element } from "./dom";
import { fetchFiles, files, flushFiles, writeFile } from "./files";
import { select } from "./panels";

interface Applied {
  lines?: string[];
  warnings?: { object: { kind: string; name: string }; field?: string }[];
}

export { flushFiles };

const ownFile = "mine.yaml";

let current = ownFile;
let numbering = 0;
/** Ends the editing of a text that is not one of the files. */
let finish: ((text?: string) => void) | undefined;

const area = () => element<HTMLTextAreaElement>("yaml");

export function startEditor(): void {
  element("add").addEventListener("click", reveal);
  element("apply").addEventListener("click", apply);
  element("once-save").addEventListener("click", () => finish?.(area().value));
  element("once-cancel").addEventListener("click", () => finish?.());
  new MutationObserver(() => element("editor").hidden && finish?.()).observe(element("editor"), {
    attributeFilter: ["hidden"],
  });
  area().addEventListener("input", edited);
  area().addEventListener("scroll", () => element("gutter").scrollTo(0, area().scrollTop));
  area().addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element(finish ? "once-save" : "apply").click();
  });
  for (const [kind, text] of Object.entries(config.examples)) {
    const name = `${kind.toLowerCase()}.yaml`;
    element("examples").append(button(kind, () => open(name, text)));
  }
  open(ownFile);
}

/** Fetches the lab's files again, and keeps typing that is not saved yet. */
export async function refreshFiles(): Promise<void> {
  await fetchFiles();
  if (finish) return;
  if ((files.get(current) ?? "") === area().value) listFiles();
  else open(current);
}

/** Opens a text that is not one of the files. Resolves to the saved text, or to undefined if it is not saved. */
export function editOnce(title: string, text: string, signal: AbortSignal): Promise<string | undefined> {
  if (signal.aborted) return Promise.resolve(undefined);
  finish?.();
  return new Promise((resolve) => {
    const abort = () => finish?.();
    signal.addEventListener("abort", abort);
    finish = (saved) => {
      finish = undefined;
      signal.removeEventListener("abort", abort);
      element("editor").hidden = true;
      element("editor").classList.remove("once");
      open(current);
      resolve(saved);
    };
    element("once-title").textContent = title;
    element("editor").classList.add("once");
    show(text);
    reveal();
  });
}

function reveal(): void {
  select("");
  element("editor").hidden = false;
  area().focus();
}

function button(label: string, act: () => void, className = ""): HTMLButtonElement {
  const made = create("button", label, className);
  made.addEventListener("click", act);
  return made;
}

/** Shows a file. One that is missing or empty begins as the given text. */
function open(name: string, text = ""): void {
  current = name;
  if (text && !files.get(name)) writeFile(name, text);
  listFiles();
  show(files.get(name) ?? "");
}

function show(text: string): void {
  area().value = text;
  element("results").replaceChildren();
  numberLines([]);
}

function listFiles(): void {
  element("files").replaceChildren(
    ...[...new Set([...files.keys(), current])].map((file) =>
      Object.assign(
        button(file, () => open(file)),
        { ariaPressed: String(file === current) },
      ),
    ),
  );
}

function edited(): void {
  if (!finish) writeFile(current, area().value);
  cancelAnimationFrame(numbering);
  numbering = requestAnimationFrame(() => numberLines([]));
}

async function apply(): Promise<void> {
  edited();
  await flushFiles();
  const results = element("results");
  try {
    const applied = await callLab<Applied>(`apply?file=${encodeURIComponent(current)}`, { body: area().value });
    const warnings = (applied.warnings ?? []).map(({ object, field }) =>
      field ? say("unsimulatedField", { object: object.name, field }) : say("unsimulatedKind", { kind: object.kind }),
    );
    results.replaceChildren(
      ...[...new Set(warnings)].map((warning) => create("p", warning, "warning")),
      create("p", (applied.lines ?? []).join("\n"), "applied"),
    );
  } catch (error) {
    const { problems } = error as Refusal;
    results.replaceChildren(...problems.map(describe), create("p", say("refused"), "soft"));
    numberLines(problems.map((problem) => problem.line ?? 0));
  }
}

function describe({ line, message }: Problem): HTMLElement {
  const paragraph = create("p", message, "problem");
  if (line) paragraph.prepend(button(say("line", { line }), () => goToLine(line), "link"));
  return paragraph;
}

function goToLine(line: number): void {
  const lines = area().value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area().focus();
  area().setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area().scrollTop = (area().scrollHeight * (line - 1)) / lines.length - area().clientHeight / 2;
}

function numberLines(faulty: number[]): void {
  cancelAnimationFrame(numbering);
  const pieces: (string | HTMLElement)[] = [""];
  for (const [i] of area().value.split("\n").entries()) {
    if (faulty.includes(i + 1)) pieces.push(create("mark", String(i + 1)), "\n");
    else pieces[pieces.length - 1] += `${i + 1}\n`;
  }
  element("gutter").replaceChildren(...pieces);
  element("gutter").scrollTo(0, area().scrollTop);
}
