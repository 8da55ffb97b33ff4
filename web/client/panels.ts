import { credentials } from "./api";
import { chartPanel, showChartCursor, startCharts } from "./chart";
import { pointForClass } from "./class";
import { showTimers } from "./clock";
import { config, watching } from "./config";
import { all, closest, element, markTargets, parse } from "./dom";
import { focusOn, keepingFocus, notePlace } from "./focus";
import { markMatches } from "./matches";
import { morphChildren } from "./morph";
import { runCommand, showTerminal } from "./terminal";

/** The least time between two requests for one panel. */
const pause = 150;

/** A region that the server renders on request, and that follows the lab while it is open. */
class Panel {
  name = "";
  /** Set to move the focus here once it has loaded. */
  wantsFocus = false;
  private busy = false;
  private outdated = false;

  constructor(private readonly id: string) {}

  show(name: string): void {
    this.name = name;
    if (name === "") {
      element(this.id).hidden = true;
      element(this.id).replaceChildren();
    }
    markMatches();
    void this.refresh();
  }

  async refresh(): Promise<void> {
    this.outdated = true;
    if (this.busy) return;
    this.busy = true;
    while (this.outdated && this.name !== "") {
      this.outdated = false;
      await this.load(this.name);
      await new Promise((resume) => setTimeout(resume, pause));
    }
    this.busy = false;
  }

  private async load(name: string): Promise<void> {
    const html = await fetchPanel(name);
    if (html === undefined || name !== this.name) return;
    const region = element(this.id);
    const shownBefore = region.hidden ? undefined : region.firstElementChild;
    keepingFocus(() => morphChildren(region, parse(html)));
    region.hidden = false;
    const field = region.querySelector<HTMLElement>("[data-focus]");
    if (this.wantsFocus || (field && region.firstElementChild !== shownBefore)) focusOn(field ?? region);
    this.wantsFocus = false;
    markMatches();
    showTimers();
    showChartCursor();
    foldLegend();
  }
}

export function fetchPanel(name: string): Promise<string | undefined> {
  const query = new URLSearchParams({ name, lang: config.language });
  return fetch(`/labs/${config.lab}/panel?${query}`, { headers: credentials() })
    .then((response) => (response.ok ? response.text() : undefined))
    .catch(() => undefined); // the socket reports a lost connection
}

const details = new Panel("details");
const dock = new Panel("dock-panel");
const pointed = new Panel("pointed");
const comparison = new Panel("comparison");
const lanes = new Panel("lanes");
let compared = "";
let tab = "";
let legendAskedFor = false;
let returnToOpener: (() => void) | undefined;

export function startPanels(): void {
  for (const button of all("[data-tab]")) {
    button.addEventListener("click", () => openTab(button.dataset.tab === tab ? "" : (button.dataset.tab ?? "")));
  }
  element("legend").addEventListener("click", () => {
    legendAskedFor = true;
  });
  document.addEventListener("input", (event) => {
    const filter = closest<HTMLFormElement>(event, "#step-filter");
    if (!filter) return;
    const query = new URLSearchParams();
    for (const [name, value] of new FormData(filter)) query.set(name, String(value));
    dock.show(`steps:${query}`);
  });
  element("compare-dialog").addEventListener("close", () => comparison.show(""));
  startCharts(() => (comparison.name === "" ? openTab(tab) : compare(compared)));
}

/** Sets the present branch beside another. */
export function compare(panel: string): void {
  // The page has room for one chart.
  if (tab === "charts") openTab("");
  compared = panel;
  comparison.show(chartPanel(panel));
  element<HTMLDialogElement>("compare-dialog").showModal();
}

/** Fills the dialog of lanes, or with "" empties it. */
export function showLanes(panel: string): void {
  lanes.show(panel);
}

export function openTab(name: string): void {
  tab = name;
  for (const button of all("[data-tab]")) button.ariaExpanded = String(button.dataset.tab === tab);
  element("stage").classList.toggle("docked", tab !== "");
  element("chart-size").hidden = tab !== "charts";
  if (!watching) showTerminal(tab === "terminal");
  if (tab === "terminal") dock.show("");
  else if (tab === "charts") dock.show(chartPanel("charts"));
  else dock.show(tab);
  // On a narrow page the dock may be out of sight.
  if (tab !== "") element("dock").scrollIntoView({ block: "nearest" });
}

export function runInTerminal(line: string): void {
  openTab("terminal");
  runCommand(line);
}

/** Opens the details of a target, or with "" closes whatever the side panel has open. */
export function select(target: string): void {
  element("editor").hidden = true;
  details.show(target);
  pointForClass(target);
  element("side").scrollTop = 0;
  markPicture();
}

/** Opens details for a click or a key. The keyboard's focus follows, and comes back when they close. */
export function inspect(target: string, byKeyboard: boolean): void {
  if (!element("side").contains(document.activeElement)) returnToOpener = notePlace();
  details.wantsFocus = byKeyboard;
  select(target);
}

export function closeSide(): void {
  const hadFocus = document.activeElement?.closest("#details, #editor");
  select("");
  if (hadFocus?.id === "editor") focusOn(element("add"));
  else if (hadFocus) returnToOpener?.();
}

/** Lights the Pods that a target selects, or with "" stops. */
export function pointAt(target: string): void {
  pointed.show(target && `selects:${target}`);
}

export function refreshPanels(): void {
  void pointed.refresh();
  void details.refresh();
  void dock.refresh();
  void lanes.refresh();
  foldLegend();
}

/** The legend gives way once the side panel needs the room, unless the viewer has asked for it. */
function foldLegend(): void {
  const side = element("side");
  if (!legendAskedFor && side.scrollHeight > side.clientHeight) element<HTMLDetailsElement>("legend").open = false;
}

export function markPicture(): void {
  markMatches();
  markTargets("selected", [details.name]);
}
