import { showPointing } from "./class";
import { isPlaying, showTime } from "./clock";
import { watching } from "./config";
import { element } from "./dom";
import { fitPicture } from "./fit";
import { withFlights } from "./flight";
import { showLesson } from "./lesson";
import { markPicture, refreshPanels } from "./panels";
import { drawParts, hasParts, holdParts, type Part } from "./parts";
import { refreshWorking } from "./scheduling";
import { scrubOn } from "./scrubber";
import { speak } from "./speech";
import { echoCommands } from "./terminal";
import { refreshTip } from "./tips";
import { drawTraffic } from "./traffic";
import { type Motion, showMotion } from "./wires";

export interface Frame {
  number: number;
  full?: boolean;
  /** Simulated milliseconds. */
  now: number;
  end: number;
  parts?: Part[];
  motion: Motion;
}

/** The latest frame, and what those that have not been drawn yet ask for. */
let latest: Frame;
let news: { full: boolean } | undefined;
/** Set from a drawing until the screen has shown it. */
let resting = false;

/** Draws once for each refresh of the screen at most, so that a slow device skips frames and never falls behind. */
export function showFrame(frame: Frame): void {
  latest = frame;
  news = { full: Boolean(news?.full || frame.full) };
  holdParts(frame.parts ?? []);
  if (!watching) echoCommands(frame.motion.echoes ?? [], !frame.full);
  if (!resting) draw();
}

function draw(): void {
  resting = news !== undefined || hasParts();
  if (!resting) return;
  requestAnimationFrame(() => setTimeout(draw));
  const asked = news;
  const changed = hasParts();
  news = undefined;
  withFlights(changed && !asked?.full, () => {
    drawParts();
    // All that writes comes before all that measures, so that the page is laid out once.
    showTime(latest.now, latest.end);
    element("dock").classList.toggle("paused", !isPlaying());
    markPicture();
    showPointing();
    showLesson();
    if (changed) fitPicture();
  });
  if (asked) {
    showMotion(latest.motion, changed);
    refreshPanels();
    refreshWorking();
    speak();
    scrubOn();
  }
  drawTraffic();
  refreshTip();
  if (!hasParts()) document.body.dataset.frame = String(latest.number);
}
