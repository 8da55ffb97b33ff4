import type { codeMirror } from "./codemirror";
import { config, say } from "./config";
import { element } from "./dom";
import { type Surface, textArea } from "./surface";

const searchPhrases = ["Find", "Replace", "next", "previous", "all", "replace", "replace all", "close"];

/** The editor's surface. It changes once, when CodeMirror has loaded. */
export let code: Surface;
let onEdit: () => void;
let loading: Promise<void> | undefined;

/** Starts with the text area. submit is the button that Ctrl+Enter presses, and that Escape moves to. */
export function startCode(edited: () => void, submit: () => HTMLElement): void {
  onEdit = edited;
  code = textArea(element<HTMLTextAreaElement>("yaml"), element("gutter"), edited);
  keepKeys(element("code"), submit);
}

/** Keeps the keys that are pressed in a surface's box from the page. */
export function keepKeys(box: HTMLElement, submit: () => HTMLElement): void {
  const onShortcut = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    submit().click();
  };
  box.addEventListener("keydown", onShortcut, true);
  box.addEventListener("keydown", (event) => {
    // Typing is none of the page's business. As Tab indents, Escape is the keyboard's way out.
    event.stopPropagation();
    if (event.key === "Escape" && !event.defaultPrevented && !event.isComposing) submit().focus();
  });
}

/** Puts CodeMirror in the text area's place, if the program has it and it loads. */
export function loadCodeMirror(): Promise<void> {
  loading ??= upgrade(element<HTMLTextAreaElement>("yaml"), onEdit, (better) => {
    code = better;
  });
  return loading;
}

/** The same for any text area. take is given the new surface. */
export async function upgrade(
  area: HTMLTextAreaElement,
  edited: () => void,
  take: (better: Surface) => void,
): Promise<void> {
  if (!config.codeMirror) return;
  const bundle: { codeMirror: typeof codeMirror } | undefined = await import(config.codeMirror).catch(() => undefined);
  if (!bundle) return;
  const { selectionStart, selectionEnd } = area;
  const focused = document.activeElement === area;
  const phrases = Object.fromEntries(searchPhrases.map((phrase) => [phrase, say(`search.${phrase}`)]));
  const better = bundle.codeMirror(area, phrases, edited);
  take(better);
  better.select(selectionStart, selectionEnd);
  if (focused) better.focus();
}

/** Scrolls to a line, and puts the cursor at the start of its text. */
export function goToLine(line: number, surface = code): void {
  const lines = surface.text().split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  const at = Math.min(start + Math.max(lines[line - 1]?.search(/\S/) ?? 0, 0), surface.text().length);
  surface.select(at, at);
  surface.focus();
}
