import { startClass } from "./class";
import { config, watching } from "./config";
import { startCourse } from "./course";
import { startDebugger } from "./debugger";
import { openEmbedded, openFromAddress, startOpeners } from "./door";
import { startDraft } from "./draft";
import { startEditor } from "./editor";
import { startFitting } from "./fit";
import { startInput } from "./input";
import { startJoining } from "./join";
import { startKeys } from "./keys";
import { startLanes } from "./lanes";
import { startPanels } from "./panels";
import { startScheduling } from "./scheduling";
import { showFrame } from "./screen";
import { startScrubber } from "./scrubber";
import { startSelectors } from "./selectors";
import { startSettings } from "./settings";
import { startSharing } from "./share";
import { startShelf } from "./shelf";
import { connect } from "./socket";
import { startTerminal } from "./terminal";
import { startTips } from "./tips";
import { startTraffic } from "./traffic";
import { startWires } from "./wires";

startOpeners();
if (config.embed) await openEmbedded();
if (document.getElementById("course")) {
  startCourse();
} else if (document.getElementById("join")) {
  startJoining();
} else if (config.lab === "") {
  if (!config.embed) void openFromAddress();
} else {
  // The address bar should hold nothing that cannot go on a projector.
  if (!config.embed && !config.class) history.replaceState(null, "", location.pathname);
  startInput();
  startPanels();
  startScheduling();
  startSelectors();
  startFitting();
  startKeys();
  startSettings();
  if (!watching) {
    startEditor();
    startTerminal();
    startSharing();
    startShelf();
    startDraft();
  }
  startClass();
  startTips();
  startWires();
  startDebugger();
  startLanes();
  startScrubber();
  startTraffic();
  connect(showFrame);
}
