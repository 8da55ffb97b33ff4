import { showPointing } from "./class";
import { isPlaying, showTime } from "./clock";
import { watching } from "./config";
import { element } from "./dom";
import { fitPicture, isFittingPutOff } from "./fit";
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
/** Set when taking a frame in has been work enough for one refresh. */
let winded = false;
const manyCharacters = 80_000;

/** Draws once for each refresh of the screen at most, so that a slow device skips frames and never falls behind. */
export function showFrame(frame: Frame): void {
  latest = frame;
  news = { full: Boolean(news?.full || frame.full) };
  holdParts(frame.parts ?? []);
  const size = frame.parts?.reduce((sum, part) => sum + part.html.length, 0) ?? 0;
  winded ||= !resting && !frame.full && size > manyCharacters;
  if (!watching) echoCommands(frame.motion.echoes ?? [], !frame.full);
  if (!resting) draw();
}

function draw(): void {
  const refits = isFittingPutOff();
  const changed = hasParts() || refits;
  resting = news !== undefined || changed;
  if (!resting) return;
  requestAnimationFrame(() => setTimeout(draw));
  if (winded) {
    winded = false;
    return;
  }
  const asked = news;
  news = undefined;
  withFlights(changed && !asked?.full, () => {
    if (!refits) drawParts();
    // All that writes comes before all that measures, so that the page is laid out once.
    showTime(latest.now, latest.end);
    element("dock").classList.toggle("paused", !isPlaying());
    markPicture();
    showPointing();
    showLesson();
    if (changed) fitPicture(!refits && !asked?.full);
  });
  const whole = !hasParts() && !isFittingPutOff();
  if (asked || whole) showMotion(latest.motion, changed);
  if (asked) {
    refreshPanels();
    speak();
    scrubOn();
  }
  refreshWorking();
  drawTraffic();
  refreshTip();
  if (whole) document.body.dataset.frame = String(latest.number);
}
