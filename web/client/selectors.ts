import { closest } from "./dom";
import { pointAt, select } from "./panels";
import { commandTarget, send } from "./socket";

/** How long the pointer must rest, so that merely crossing the page lights nothing. */
const delay = 180;

let pointed = "";
let pointing: number | undefined;

/**
 * Labels and selectors. Pointing at or focusing anything with data-selects="TARGET" lights the Pods that this object
 * selects. The server says which those are.
 */
export function startSelectors(): void {
  document.addEventListener("pointerover", (event) => point(closest(event, "[data-selects]")));
  document.documentElement.addEventListener("pointerleave", () => point(null));
  document.addEventListener("focusin", (event) => {
    if (closest(event, ":focus-visible")) point(closest(event, "[data-selects]"));
  });
  document.addEventListener("focusout", () => point(document.querySelector("[data-selects]:hover")));
  document.addEventListener("input", (event) => {
    const typed = closest<HTMLInputElement>(event, "#selector");
    if (typed) select(`selector:${typed.value}`);
  });
  document.addEventListener("change", (event) => {
    const choice = closest<HTMLSelectElement>(event, "#namespace");
    if (choice) send({ do: "namespace", namespace: choice.value });
  });
  document.addEventListener("submit", setLabel);
}

function point(at: HTMLElement | null): void {
  const target = at?.dataset.selects ?? "";
  if (target === pointed) return;
  pointed = target;
  clearTimeout(pointing);
  pointing = setTimeout(() => pointAt(target), delay);
}

function setLabel(event: SubmitEvent): void {
  const form = closest<HTMLFormElement>(event, "[data-label]");
  if (!form) return;
  const text = String(new FormData(form).get("value")).trim();
  const [key = "", ...value] = form.dataset.label ? [form.dataset.label, text] : text.split("=");
  const patch = { metadata: { labels: { [key.trim()]: value.join("=").trim() } } };
  commandTarget(event, { patch });
}
