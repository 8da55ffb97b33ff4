import { showPointing } from "./class";
import { showTime, showTimers } from "./clock";
import { watching } from "./config";
import { fitPicture } from "./fit";
import { withFlights } from "./flight";
import { showLesson } from "./lesson";
import { markPicture, refreshPanels } from "./panels";
import { drawParts, type Part } from "./parts";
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

let continuing = 0;

export function showFrame(frame: Frame): void {
  let left = false;
  cancelAnimationFrame(continuing);
  withFlights(!frame.full, () => {
    left = drawParts(frame.parts ?? []).left;
    // Before anything is measured, so that the page is laid out once.
    showTime(frame.now, frame.end);
    markParts();
    if (frame.parts) fitPicture();
  });
  showMotion(frame.motion, frame.parts !== undefined);
  if (!watching) echoCommands(frame.motion.echoes ?? [], !frame.full);
  refreshPanels();
  refreshWorking();
  speak();
  scrubOn();
  finish(frame, left);
}

/** Draws the nodes that are left, a portion for each refresh of the screen. */
function finish(frame: Frame, left: boolean): void {
  if (left) {
    continuing = requestAnimationFrame(() => {
      const drawn = drawParts([]);
      showTimers();
      markParts();
      fitPicture();
      finish(frame, drawn.left);
    });
    return;
  }
  drawTraffic();
  refreshTip();
  document.body.dataset.frame = String(frame.number);
}

/** Puts back the marks that are the browser's own, which drawing a part takes off. */
function markParts(): void {
  showLesson();
  showPointing();
  markPicture();
}
