import { all, element } from "./dom";
import { type Area, cardColumns, dotGrid } from "./grid";

/** The server picks a density by the number of Pods. Only the browser knows the room that is left for them. */
const densities = ["roomy", "cards", "rows"];

export function startFitting(): void {
  // Fitting changes the sizes of what is observed, which an observer itself may not do.
  const resizing = new ResizeObserver(() => requestAnimationFrame(fitPicture));
  resizing.observe(element("picture"));
}

/** Folds and shrinks the parts of the picture until none needs scrolling, as far as that can be had. */
export function fitPicture(): void {
  const picture = element("picture");
  const [workloads] = all(".workloads");
  if (!workloads) return;
  // A narrow page scrolls as a whole, and is drawn small so that it has little to scroll.
  const narrow = getComputedStyle(picture).getPropertyValue("--narrow") !== "";
  const docked = element("stage").classList.contains("docked");
  const frame = `${picture.clientWidth} ${picture.clientHeight}`;

  ifChanged("workloads", `${frame} ${all(".workload .line").length} ${all(".foldable").length}`, () => {
    picture.classList.remove("folded");
    picture.classList.toggle("folded", overflows(workloads));
  });
  const services = element("services");
  ifChanged("services", `${frame} ${all(".service :is(.title, .spark, .pips > *)").length}`, () => {
    picture.classList.toggle("slim-services", docked);
    if (!docked) picture.classList.toggle("slim-services", wraps(services));
  });

  const nodes = element("nodes");
  const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  const area = { width: nodes.clientWidth / rem, height: (narrow ? innerHeight * 0.6 : nodes.clientHeight) / rem };
  if (element("legend").classList.toggle("with-dots", nodes.dataset.density === "dots")) fitDots(area, narrow);
  else if (narrow && area.width < 45) fitCards(area, "rows");
  else fitCards(area, docked ? "cards" : undefined);
}

function fitDots(area: Area, narrow: boolean): void {
  // A node that has not been drawn yet has its place all the same.
  const crowds = all('#nodes > [id^="node-"]').map((node) => node.querySelector(".pods")?.childElementCount ?? 0);
  const grid = dotGrid(area, crowds);
  const picture = element("picture");
  picture.classList.toggle("tiled", grid.tiles);
  picture.classList.toggle("bare", grid.bare);
  picture.style.setProperty("--columns", String(grid.columns));
  picture.style.setProperty("--dot", `${grid.dot}rem`);
  // Not a variable, whose every change would restyle every dot.
  element("nodes").style.gridTemplateRows = grid.rows
    .map((row) => `minmax(${row}rem, ${narrow ? "auto" : "1fr"})`)
    .join(" ");
}

/** With a limit to their density, the Pods get the room of the bars too. */
function fitCards(area: Area, limit?: string): void {
  const picture = element("picture");
  const lists = all("#nodes .pods");
  picture.style.setProperty("--columns", String(cardColumns(area, lists.length)));
  picture.classList.remove("tiled");
  element("nodes").style.gridTemplateRows = "";
  picture.classList.toggle("bare", limit !== undefined);
  const first = Math.max(
    ...[element("nodes").dataset.density, limit].map((density) => densities.indexOf(density ?? "")),
  );
  for (const density of densities.slice(first)) {
    for (const list of lists) if (list.dataset.density !== density) list.dataset.density = density;
    if (!lists.some(overflows)) return;
  }
  picture.classList.add("bare");
}

const seen = new Map<string, string>();

/** Trying a fit costs a layout, so it is tried again only when what it depends on has changed. */
function ifChanged(name: string, state: string, fit: () => void): void {
  if (seen.get(name) !== state) fit();
  seen.set(name, state);
}

function overflows(list: Element): boolean {
  return list.scrollHeight > list.clientHeight + 1;
}

function wraps(row: Element): boolean {
  return new Set([...row.children].map((child) => child.getBoundingClientRect().top)).size > 1;
}
