import { all, element } from "./dom";

/** The server picks a density by the number of Pods. Only the browser knows the height that is left for them. */
const tighter: Record<string, string> = { roomy: "cards", cards: "rows" };

export function startSqueezing(): void {
  new ResizeObserver(squeezePods).observe(element("nodes"));
}

/** Draws the Pods of all nodes smaller until the fullest node needs no scrolling, if that can be had. */
export function squeezePods(): void {
  const lists = all("#nodes .pods");
  let density = element("nodes").dataset.density;
  while (density) {
    for (const list of lists) if (list.dataset.density !== density) list.dataset.density = density;
    density = tighter[density];
    if (density && lists.every((list) => list.scrollHeight <= list.clientHeight + 1)) return;
  }
}
