import { callLab, type Problem, type Refusal } from "./api";
import { config, say } from "./config";
import { create, element } from "./dom";
import { select } from "./panels";
import { toastError } from "./toast";

interface Applied {
  lines?: string[];
  warnings?: { object: { kind: string; name: string }; field?: string }[];
}

const ownFile = "mine.yaml";
const saveDelay = 400;
/** Browsers let a request outlive its page only if it is small. */
const largestParting = 16_000;

const files = new Map(Object.entries({ [ownFile]: "", ...config.files }));
let current = ownFile;
let numbering = 0;
let saving: number | undefined;

const area = () => element<HTMLTextAreaElement>("yaml");

export function startEditor(): void {
  element("add").addEventListener("click", () => {
    select("");
    element("editor").hidden = false;
    area().focus();
  });
  element("apply").addEventListener("click", apply);
  area().addEventListener("input", edited);
  area().addEventListener("scroll", () => element("gutter").scrollTo(0, area().scrollTop));
  area().addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void apply();
  });
  addEventListener("pagehide", save);
  for (const [kind, text] of Object.entries(config.examples)) {
    const name = `${kind.toLowerCase()}.yaml`;
    element("examples").append(button(kind, () => open(name, text)));
  }
  open(ownFile);
}

function button(label: string, act: () => void, className = ""): HTMLButtonElement {
  const made = create("button", label, className);
  made.addEventListener("click", act);
  return made;
}

/** Shows a file. One that is missing or empty begins as the given text. */
function open(name: string, text = ""): void {
  void save();
  current = name;
  area().value = files.get(name) || text;
  files.set(name, area().value);
  element("files").replaceChildren(
    ...[...files.keys()].map((file) =>
      Object.assign(
        button(file, () => open(file)),
        { ariaPressed: String(file === name) },
      ),
    ),
  );
  element("results").replaceChildren();
  numberLines([]);
}

function edited(): void {
  files.set(current, area().value);
  cancelAnimationFrame(numbering);
  numbering = requestAnimationFrame(() => numberLines([]));
  clearTimeout(saving);
  saving = setTimeout(save, saveDelay);
}

async function save(): Promise<void> {
  if (saving === undefined) return;
  clearTimeout(saving);
  saving = undefined;
  const body = files.get(current) ?? "";
  const init = { method: "PUT", body, keepalive: body.length < largestParting };
  await callLab(`files/${encodeURIComponent(current)}`, init).catch(toastError);
}

async function apply(): Promise<void> {
  edited();
  await save();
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
