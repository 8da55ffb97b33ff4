import { element } from "./dom";
import { send } from "./socket";

/** How long to wait for the frame of a seek, in case none comes. */
const patience = 500;

let awaited: number | undefined;
let moved = false;

/** One seek is under way at a time, so that a slow lab shows where the knob is and not where it has been. */
export function startScrubber(): void {
  element("scrubber").addEventListener("input", () => {
    moved = true;
    if (awaited === undefined) scrubOn();
  });
}

export function scrubOn(): void {
  clearTimeout(awaited);
  awaited = undefined;
  if (!moved) return;
  moved = false;
  send({ do: "seek", to: `${element<HTMLInputElement>("scrubber").value}ms` });
  awaited = setTimeout(scrubOn, patience);
}
