import { config } from "./config";
import { openFromAddress, startOpeners } from "./door";
import { startEditor } from "./editor";
import { startInput } from "./input";
import { startPanels } from "./panels";
import { startScheduling } from "./scheduling";
import { showFrame } from "./screen";
import { startSelectors } from "./selectors";
import { startSettings } from "./settings";
import { startSharing } from "./share";
import { connect } from "./socket";
import { startSqueezing } from "./squeeze";
import { startTerminal } from "./terminal";
import { startTips } from "./tips";
import { startTraffic } from "./traffic";
import { startWires } from "./wires";

startOpeners();
if (config.lab === "") {
  void openFromAddress();
} else {
  // The address bar should hold nothing that cannot go on a projector.
  history.replaceState(null, "", location.pathname);
  startInput();
  startPanels();
  startScheduling();
  startSelectors();
  startSqueezing();
  startSettings();
  startEditor();
  startTerminal();
  startSharing();
  startTips();
  startWires();
  startTraffic();
  connect(showFrame);
}
