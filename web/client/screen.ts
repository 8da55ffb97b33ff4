import { showPointing } from "./class";
import { showTime } from "./clock";
import { watching } from "./config";
import { parse } from "./dom";
import { withFlights } from "./flight";
import { showLesson } from "./lesson";
import { morph } from "./morph";
import { refreshPanels } from "./panels";
import { refreshWorking } from "./scheduling";
import { scrubOn } from "./scrubber";
import { squeezePods } from "./squeeze";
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
  parts?: { id: string; html: string }[];
  motion: Motion;
}

export function showFrame(frame: Frame): void {
  withFlights(!frame.full, () => {
    for (const part of frame.parts ?? []) {
      const shown = document.getElementById(part.id);
      const wanted = parse(part.html).firstElementChild;
      if (shown && wanted) morph(shown, wanted);
    }
    if (frame.parts) squeezePods();
  });
  showTime(frame.now, frame.end);
  showMotion(frame.motion, frame.parts !== undefined);
  drawTraffic();
  if (!watching) echoCommands(frame.motion.echoes ?? [], !frame.full);
  showLesson();
  showPointing();
  refreshPanels();
  refreshWorking();
  refreshTip();
  scrubOn();
  document.body.dataset.frame = String(frame.number);
}
