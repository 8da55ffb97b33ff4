import { parse } from "./dom";
import { keepingFocus } from "./focus";
import { morph } from "./morph";

export interface Part {
  id: string;
  html: string;
}

/** How many characters of nodes' HTML are drawn at one go: about a hundred and fifty dots. */
const portion = 48_000;

/** The nodes that are yet to be drawn, the longest waiting first. */
const waiting = new Map<string, string>();

/** Draws parts of the page. Of a large cluster's nodes it draws some, and reports that others are left for the next call. */
export function drawParts(parts: Part[]): { left: boolean } {
  keepingFocus(() => {
    for (const { id, html } of parts) {
      if (id.startsWith("node-")) waiting.set(id, html);
      else draw(id, html);
    }
    // Cards must come together, or a Pod could not fly to one.
    let room = document.querySelector('#nodes[data-density="dots"]') ? portion : Number.POSITIVE_INFINITY;
    for (const [id, html] of waiting) {
      if (room <= 0) break;
      waiting.delete(id);
      room -= html.length;
      draw(id, html);
    }
  });
  return { left: waiting.size > 0 };
}

function draw(id: string, html: string): void {
  const shown = document.getElementById(id);
  const wanted = parse(html).firstElementChild;
  if (shown && wanted) morph(shown, wanted);
}
