import { say } from "./config";
import { all, element } from "./dom";

/** The timeline is never shorter, so that the first steps do not fling its knob to the end. */
const shortestTimeline = 10_000;

let present = 0;

export function clockText(time: number): string {
  const seconds = Math.floor(time / 1000);
  const two = (n: number) => String(Math.floor(n)).padStart(2, "0");
  const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}:` : "";
  return `${hours}${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
}

/** Shows the simulated time on the clock, the timeline and every running timer. */
export function showTime(now: number, end: number): void {
  const clock = element("clock");
  clock.textContent = clockText(now);
  clock.dataset.millis = String(now % 1000).padStart(3, "0");

  const length = Math.max(end, shortestTimeline);
  const scrubber = element<HTMLInputElement>("scrubber");
  if (!scrubber.matches(":active")) {
    scrubber.max = String(length);
    scrubber.value = String(now);
  }
  scrubber.ariaValueText = clockText(now);
  const timeline = element("timeline").style;
  timeline.setProperty("--now", String(now));
  timeline.setProperty("--end", String(end));
  timeline.setProperty("--length", scrubber.max);

  present = now;
  showTimers();
}

/** Counts down every timer on the page, those of a panel that has just come too. */
export function showTimers(): void {
  for (const timer of all(".timer")) {
    const due = Number(timer.dataset.due);
    const left = Math.max(due - present, 0);
    timer.style.setProperty("--left", String(left / Math.max(due - Number(timer.dataset.from), 1)));
    const seconds = timer.querySelector(".seconds");
    if (seconds) seconds.textContent = say("seconds", { count: Math.ceil(left / 1000) });
  }
}

export function isPlaying(): boolean {
  return element("play").dataset.do === "pause";
}
