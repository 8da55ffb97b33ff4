import { parse } from "./dom";
import { keepingFocus } from "./focus";
import { morph } from "./morph";

export interface Part {
  id: string;
  html: string;
}

/** How many characters of nodes' HTML are drawn at one go: about seventy-five dots. */
const portion = 24_000;

/** The parts that are yet to be drawn, the longest waiting first. */
const waiting = new Map<string, string>();

export function holdParts(parts: Part[]): void {
  for (const { id, html } of parts) waiting.set(id, html);
}

export function hasParts(): boolean {
  return waiting.size > 0;
}

/** Draws the parts that wait. Of a large cluster's nodes it leaves some for the next call. */
export function drawParts(): void {
  if (!hasParts()) return;
  keepingFocus(() => {
    for (const [id, html] of waiting) if (!id.startsWith("node-")) draw(id, html);
    // Cards must come together, or a Pod could not fly to one.
    let room = document.querySelector('#nodes[data-density="dots"]') ? portion : Number.POSITIVE_INFINITY;
    for (const [id, html] of waiting) {
      if (room <= 0) break;
      room -= html.length;
      draw(id, html);
    }
  });
}

function draw(id: string, html: string): void {
  waiting.delete(id);
  const shown = document.getElementById(id);
  const wanted = parse(html).firstElementChild;
  if (shown && wanted) morph(shown, wanted);
}
