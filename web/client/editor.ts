import type { Refusal } from "./api";
import { code, loadCodeMirror, startCode } from "./code";
import { config, say } from "./config";
import { all, button, element } from "./dom";
import { startDropping } from "./drop";
import { fetchFiles, files, flushFiles, freeName, removeFile, renameFile, uploadFile, writeFile } from "./files";
import { select } from "./panels";
import { apply, offer, showRefusal, showResults, withdrawOffers } from "./results";

export { flushFiles };

const ownFile = "mine.yaml";

/** The file that is shown. It does not exist until something is typed into it. */
let current = ownFile;
/** Ends the editing of a text that is not one of the files. */
let finish: ((text?: string) => void) | undefined;

export function startEditor(): void {
  startCode(edited, () => element(finish ? "once-save" : "apply"));
  startDropping(bring);
  const actions: Record<string, () => unknown> = {
    add: () => {
      reveal();
      return refreshFiles();
    },
    apply: () => Promise.all([flushFiles(), apply(current)]),
    "once-save": () => finish?.(code.text()),
    "once-cancel": () => finish?.(),
    "new-empty": () => begin(freeName(ownFile), ""),
    "new-upload": () => element("file-picker").click(),
    "file-rename": askForName,
    "file-delete": remove,
  };
  for (const [id, act] of Object.entries(actions)) element(id).addEventListener("click", act);
  for (const choice of all("[data-example]")) {
    choice.addEventListener("click", () => beginExample(choice.dataset.example ?? ""));
  }
  element("new-menu").addEventListener("click", () => element("new-menu").hidePopover(), true);
  element("file-name").addEventListener("keydown", onNameKey);
  element("file-name").addEventListener("blur", rename);
  // A stray click on the picture must not throw away what kubectl edit is waiting for.
  const editor = element("editor");
  new MutationObserver(() => finish && editor.hidden && reveal()).observe(editor, { attributeFilter: ["hidden"] });
  open(ownFile);
}

/** Fetches the lab's files again, and keeps typing that is not saved yet. */
export async function refreshFiles(): Promise<void> {
  await fetchFiles();
  if (finish || shownText() === code.text()) listFiles();
  else open(files.has(current) ? current : anyFile());
}

/** Opens a text that is not one of the files. Resolves to the saved text, or to undefined if it is not saved. */
export function editOnce(title: string, text: string, signal: AbortSignal): Promise<string | undefined> {
  if (signal.aborted) return Promise.resolve(undefined);
  finish?.();
  const editor = element("editor");
  const { hidden } = editor;
  const asker = document.activeElement;
  return new Promise((resolve) => {
    const abort = () => finish?.();
    signal.addEventListener("abort", abort);
    finish = (saved) => {
      finish = undefined;
      signal.removeEventListener("abort", abort);
      editor.hidden = hidden;
      editor.classList.remove("once");
      open(current);
      if (asker instanceof HTMLElement) asker.focus();
      resolve(saved);
    };
    element("once-title").textContent = title;
    editor.classList.add("once");
    code.show(text);
    showResults();
    reveal();
  });
}

function reveal(): void {
  select("");
  element("editor").hidden = false;
  code.focus();
  void loadCodeMirror();
}

const anyFile = () => [...files.keys()][0] ?? ownFile;

/** Both surfaces have only one kind of line ending. */
const shownText = () => (files.get(current) ?? "").replace(/\r\n?/g, "\n");

function edited(): void {
  withdrawOffers();
  if (finish) return;
  const isNew = !files.has(current);
  writeFile(current, code.text());
  if (isNew) listFiles();
}

function open(name: string): void {
  current = name;
  listFiles();
  if (finish) return;
  code.show(shownText());
  showResults();
}

function listFiles(): void {
  const tabs = [...new Set([...files.keys(), current])].sort().map((name) => {
    const tab = button(name, () => {
      if (name !== current) open(name);
      code.focus();
    });
    tab.ariaPressed = String(name === current);
    return tab;
  });
  element("files").replaceChildren(...tabs);
  element("files").querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  for (const id of ["file-rename", "file-delete"]) element<HTMLButtonElement>(id).disabled = !files.has(current);
}

function begin(name: string, text: string): void {
  writeFile(name, text);
  open(name);
  code.focus();
}

function beginExample(kind: string): void {
  const name = `${kind.toLowerCase()}.yaml`;
  const text = config.examples[kind] ?? "";
  begin(files.get(name) === text ? name : freeName(name), text);
}

async function bring(brought: File[]): Promise<void> {
  reveal();
  const refusals: [string, Refusal][] = [];
  for (const file of brought) await uploadFile(file).then(open, (refusal) => refusals.push([file.name, refusal]));
  if (refusals.length > 0) showResults();
  for (const [name, refusal] of refusals) showRefusal(name, refusal);
}

async function remove(): Promise<void> {
  const [name, text] = [current, code.text()];
  try {
    await removeFile(name);
    open(anyFile());
    showResults(offer(say("deleted", { name }), say("undo"), () => begin(freeName(name), text)));
  } catch (refusal) {
    showRefusal(name, refusal as Refusal);
  }
}

function askForName(): void {
  const field = element<HTMLInputElement>("file-name");
  field.value = current;
  field.dataset.file = current;
  field.hidden = false;
  field.focus();
  field.setSelectionRange(0, current.replace(/\.[^.]*$/, "").length);
}

function onNameKey(event: KeyboardEvent): void {
  if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.key === "Escape") element<HTMLInputElement>("file-name").value = "";
  code.focus();
}

async function rename(): Promise<void> {
  const field = element<HTMLInputElement>("file-name");
  const [from, to] = [field.dataset.file ?? "", field.value.trim()];
  field.hidden = true;
  if (to === "" || to === from) return;
  showResults();
  try {
    await renameFile(from, to, () => {
      if (current === from) current = to;
    });
  } catch (refusal) {
    showRefusal(to, refusal as Refusal);
  }
  listFiles();
}
