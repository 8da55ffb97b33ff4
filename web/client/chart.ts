import { clockText } from "./clock";
import { all, closest, element } from "./dom";
import { send } from "./socket";

/** The target that the viewer has picked, by lane. */
const chosen = new Map<string, string>();
/** Where the pointer is across a chart's time, from 0 to 1. */
let pointed: number | undefined;

export function startCharts(reload: () => void): void {
  const size = element("chart-size");
  size.addEventListener("click", () => {
    size.ariaPressed = String(size.ariaPressed === "false");
  });
  for (const holder of [element("dock-panel"), element("comparison")]) {
    holder.addEventListener("pointermove", (event) => point(shareAt(event)));
    holder.addEventListener("pointerleave", () => point(undefined));
    holder.addEventListener("click", goToPoint);
  }
  document.addEventListener("change", (event) => {
    const choice = closest<HTMLSelectElement>(event, "[data-chart]");
    if (!choice) return;
    chosen.set(choice.dataset.chart ?? "", choice.value);
    reload();
  });
}

/** In a comparison each pane is a branch, to which a click leads too. */
function goToPoint(event: MouseEvent): void {
  const share = shareAt(event);
  if (share === undefined) return;
  const mark = closest(event, "[data-seek]")?.dataset.seek;
  const to = mark ?? `${timeAt(share)}ms`;
  const pane = all(".chart-pane").findIndex((shown) => shown.contains(event.target as Node));
  const branch = all("#comparison [data-branch]")[pane]?.dataset.branch;
  event.stopPropagation();
  send(branch ? { do: "branch", branch: Number(branch), to } : { do: "seek", to });
  closest<HTMLDialogElement>(event, "dialog")?.close();
}

export function chartPanel(name: string): string {
  return `${name}:${[...chosen.values()].join(",")}`;
}

/** Reads every trace at the pointer, or without one at the present. */
export function showChartCursor(): void {
  const chart = document.getElementById("chart");
  if (!chart) return;
  const time = pointed === undefined ? undefined : timeAt(pointed);
  chart.classList.toggle("has-cursor", time !== undefined);
  chart.style.setProperty("--pointed", String(time ?? 0));
  for (const cursor of all(".chart-cursor")) cursor.dataset.clock = clockText(time ?? 0);
  for (const value of all("#chart [data-readings]")) {
    value.textContent = time === undefined ? (value.dataset.now ?? "") : readingOf(value, time);
  }
}

function readingOf(value: HTMLElement, time: number): string {
  const readings: [number, string][] = JSON.parse(value.dataset.readings ?? "[]");
  const isKnown = time <= Number(value.closest<HTMLElement>("[data-end]")?.dataset.end);
  return (isKnown && readings.filter(([at]) => at <= time).at(-1)?.[1]) || "–";
}

function point(share: number | undefined): void {
  pointed = share;
  showChartCursor();
}

function shareAt(event: MouseEvent): number | undefined {
  const box = closest(event, ".chart-time")?.getBoundingClientRect();
  return box && Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
}

function timeAt(share: number): number {
  return Math.round(share * Number(element("chart").dataset.length));
}
