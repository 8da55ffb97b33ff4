import { all, closest, element, isShown } from "./dom";
import { focusOn } from "./focus";
import { closeSide, openTab } from "./panels";

/** What ↓ and ↑ walk over. */
const things = ".picture :is(.title[data-select]:enabled, .dot)";

/** ui/keys.templ lists these. */
const actions: Record<string, () => void> = {
  ArrowRight: () => element("forward").click(),
  ArrowLeft: () => element("back").click(),
  " ": () => element("play").click(),
  s: () => element("skip").click(),
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
  n: () => focusOn(all(".node .title")[0]),
  "/": () => pressIfShown("#find"),
  t: () => all('[data-tab="terminal"]').some(isShown) && openTab("terminal"),
  a: () => pressIfShown("#add"),
  l: () => focusOn(all(".side :is(.beat, .details)").find(isShown) ?? element("side")),
  m: () => pressIfShown("#scenario"),
  "?": showKeys,
};

export function startKeys(): void {
  document.addEventListener("keydown", onKey);
  element("open-keys").addEventListener("click", showKeys);
}

function onKey(event: KeyboardEvent): void {
  // Some layouts need AltGr for brackets, which Windows reports as Ctrl and Alt.
  const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (modified || event.isComposing || document.querySelector("dialog[open], :popover-open")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape") {
    if (closest(event, ".console")) focusOn(element("stage"));
    else closeSide();
    return;
  }
  const action = actions[key] ?? walkOf(event);
  if (!action || closest(event, ownersOf(key))) return;
  event.preventDefault();
  action();
}

/** The elements that have their own use for a key. */
function ownersOf(key: string): string {
  const fields = 'input:not([type="range"], [type="checkbox"]), textarea, select';
  if (key === " ") return `${fields}, [type="checkbox"], button, summary`;
  return key.startsWith("Arrow") ? `${fields}, input, pre, .yaml` : fields;
}

function walkOf(event: KeyboardEvent): (() => void) | undefined {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const from = closest(event, ".picture, .picture *");
  if (!direction || !from) return undefined;
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = all(things).filter((thing) => from.compareDocumentPosition(thing) & side);
  return () => focusOn((direction > 0 ? beyond : beyond.reverse()).find(isShown));
}

function showKeys(): void {
  element<HTMLDialogElement>("keys-dialog").showModal();
}

function pressIfShown(selector: string): void {
  all(selector).find(isShown)?.click();
}

function changeSpeed(by: number): void {
  const speed = element<HTMLSelectElement>("speed");
  if (!speed.options[speed.selectedIndex + by]) return;
  speed.selectedIndex += by;
  speed.dispatchEvent(new Event("change", { bubbles: true }));
}
