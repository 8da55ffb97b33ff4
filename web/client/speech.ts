import { isPlaying } from "./clock";
import { element } from "./dom";

/** The least time between two sentences during play, in which a screen reader can finish one. */
const breath = 6000;
/** A key that is held down should bring only its last sentence. */
const settling = 150;

let spokenAt = 0;
let due: number | undefined;

/** Hands the sentence at the top to screen readers: each one when stepping, and the latest now and then during play. */
export function speak(): void {
  clearTimeout(due);
  if (!isPlaying()) due = setTimeout(utter, settling);
  else if (performance.now() - spokenAt >= breath) utter();
  else due = setTimeout(utter, spokenAt + breath - performance.now());
}

function utter(): void {
  const sentence = [...element("say").children].map((part) => part.textContent.trim()).join(": ");
  if (element("spoken").textContent === sentence) return;
  element("spoken").textContent = sentence;
  spokenAt = performance.now();
}
