import { all, element } from "./dom";
import { type Area, cardColumns, dotGrid } from "./grid";

/** The server picks a density by the number of Pods. Only the browser knows the room that is left for them. */
const densities = ["roomy", "cards", "rows"];

const manyNodes = 12;
/** A change of shape restyles every node, so with many it may be left to a refresh of its own. */
let putOff = false;

export function isFittingPutOff(): boolean {
  return putOff;
}

export function startFitting(): void {
  // Fitting changes the sizes of what is observed, which an observer itself may not do.
  const resizing = new ResizeObserver(() => requestAnimationFrame(() => fitPicture()));
  resizing.observe(element("picture"));
}

/** Folds and shrinks the parts of the picture until none needs scrolling, as far as that can be had. */
export function fitPicture(mayPutOff = false): void {
  putOff = false;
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
  if (element("legend").classList.toggle("with-dots", nodes.dataset.density === "dots"))
    fitDots(area, narrow, rem, mayPutOff);
  else if (narrow && area.width < 45) fitCards(area, "rows");
  else fitCards(area, docked ? "cards" : undefined);
}

function fitDots(area: Area, narrow: boolean, rem: number, mayPutOff: boolean): void {
  // A node that has not been drawn yet has its place all the same.
  const nodes = all('#nodes > [id^="node-"]');
  const crowds = nodes.map((node) => node.querySelector(".pods")?.childElementCount ?? 0);
  const grid = dotGrid(area, crowds);
  const picture = element("picture");
  const reshapes = picture.matches(".tiled") !== grid.tiles || picture.matches(".bare") !== grid.bare;
  putOff = mayPutOff && reshapes && nodes.length > manyNodes;
  if (putOff) return;
  picture.classList.toggle("tiled", grid.tiles);
  picture.classList.toggle("bare", grid.bare);
  // At a fraction of a pixel, some dots would come out oval.
  resizeDots(nodes, crowds, `${Math.floor(grid.dot * rem)}px`);
  setTracks(grid.columns, grid.rows.map((row) => `minmax(${row}rem, ${narrow ? "auto" : "1fr"})`).join(" "));
}

let refit: number | undefined;

/** Each dot that changes its size is painted anew, so a large cluster does it in a wave. */
function resizeDots(nodes: HTMLElement[], crowds: number[], size: string): void {
  const elementsOfANode = 6;
  let room = 110;
  clearTimeout(refit);
  for (const [i, { style }] of nodes.entries()) {
    const present = style.getPropertyValue("--dot-size");
    if (present === size || (present !== "" && room <= 0)) continue;
    style.setProperty("--dot-size", size);
    room -= (crowds[i] ?? 0) + elementsOfANode;
  }
  if (room <= 0) refit = setTimeout(fitPicture, 30);
}

/** Not by variables, whose every change would restyle every Pod. */
function setTracks(columns: number, rows: string): void {
  const { style } = element("nodes");
  style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
  style.gridTemplateRows = rows;
}

/** With a limit to their density, the Pods get the room of the bars too. */
function fitCards(area: Area, limit?: string): void {
  const picture = element("picture");
  const lists = all("#nodes .pods");
  setTracks(cardColumns(area, lists.length), "");
  picture.classList.remove("tiled");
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
