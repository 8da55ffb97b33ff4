import { all, element } from "./dom";

/** Lights the Pods that the server has named: for what is being pointed at, or else for a typed selector. */
export function markMatches(): void {
  const source =
    document.querySelector<HTMLElement>("#pointed:not([hidden]) [data-matches]") ??
    document.querySelector<HTMLElement>("#details:not([hidden]) [data-matches]");
  const ids = new Set(source?.dataset.matches?.split(" "));
  element("picture").classList.toggle("selecting", source !== null);
  for (const pod of all(source ? ".picture .pod" : ".matched")) pod.classList.toggle("matched", ids.has(pod.id));
}
