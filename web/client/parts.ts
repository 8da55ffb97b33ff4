import { parse } from "./dom";
import { keepingFocus } from "./focus";
import { morph } from "./morph";

export interface Part {
  id: string;
  html: string;
}

/** How many elements of a large cluster are drawn at one go. */
const portion = 90;

/** The parts that are yet to be drawn, the longest waiting first. */
const waiting = new Map<string, string>();
/** Set when the latest call had no room for any part that can wait. The next makes some. */
let passedOver = false;

export function holdParts(parts: Part[]): void {
  for (const { id, html } of parts) waiting.set(id, html);
}

export function hasParts(): boolean {
  return waiting.size > 0;
}

/** Draws the parts that wait. In a large cluster it leaves some for the next call. */
export function drawParts(): void {
  if (!hasParts()) return;
  keepingFocus(() => {
    let room = portion;
    for (const [id, html] of waiting) if (!canWait(id)) room -= draw(id, html);
    // Cards must come together, or a Pod could not fly to one.
    if (!document.querySelector('#nodes[data-density="dots"]')) room = Number.POSITIVE_INFINITY;
    if (passedOver) room = Math.max(room, 1);
    passedOver = room <= 0;
    for (const [id, html] of waiting) {
      if (room <= 0) break;
      room -= draw(id, html);
    }
  });
}

function canWait(id: string): boolean {
  return id === "step" || id.startsWith("node-");
}

/** Returns how many elements the part has. */
function draw(id: string, html: string): number {
  waiting.delete(id);
  const shown = document.getElementById(id);
  const wanted = parse(html).firstElementChild;
  const size = wanted?.getElementsByTagName("*").length ?? 0;
  if (shown && wanted) morph(shown, wanted);
  return size;
}
