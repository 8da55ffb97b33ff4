import { all, closest, element } from "./dom";
import { commandTarget } from "./socket";

/** The way of some of a card's requests: to the Pod with the id or, without one, nowhere. */
interface Line {
  id: string;
  colour: number;
  failing: boolean;
  density: number;
}

const svg = "http://www.w3.org/2000/svg";

/** Each line is kept for as long as it lasts, so that its dots do not jump. */
let drawn = new Map<string, SVGGElement>();

export function startTraffic(): void {
  const picture = element("picture");
  const resizing = new ResizeObserver(drawTraffic);
  resizing.observe(picture);
  picture.addEventListener("scroll", drawTraffic, true);
  picture.addEventListener("transitionend", drawTraffic);
  document.addEventListener("submit", order);
}

function order(event: SubmitEvent): void {
  const form = closest<HTMLFormElement>(event, "#traffic");
  if (!form) return;
  const fields = new FormData(form);
  const text = (name: string) => String(fields.get(name) ?? "").trim();
  const once = event.submitter?.id === "traffic-once";
  const traffic = {
    rate: once ? 1 : Number(text("rate")),
    count: once ? 1 : 0,
    duration: text("duration").replace(/^[\d.]+$/, "$&s"),
    path: text("path"),
    host: text("host"),
    keepAlive: fields.has("keepAlive"),
    from: form.dataset.fromPod,
  };
  commandTarget(event, { traffic });
}

/** Draws a line from each card that has traffic to each Pod that gets some. */
export function drawTraffic(): void {
  const canvas = element<SVGSVGElement>("flows");
  const cards = all("[data-lines]");
  element("legend").classList.toggle("with-requests", cards.length > 0);
  canvas.classList.toggle("moving", element("services").classList.contains("moving"));
  // All is measured before anything is drawn, as each turn from one to the other costs a layout.
  const origin = canvas.getBoundingClientRect();
  const ways = cards.flatMap((card, track) =>
    (JSON.parse(card.dataset.lines ?? "[]") as Line[]).map((line) => ({
      key: card.id + line.id,
      line,
      points: wayOf(card, line.id, track, origin),
    })),
  );
  const earlier = drawn;
  drawn = new Map();
  for (const { key, line, points } of ways) {
    if (!points) continue;
    const group = earlier.get(key) ?? canvas.appendChild(newLine(drawn.size));
    drawn.set(key, group);
    shape(group, line, points);
  }
  for (const [key, group] of earlier) if (!drawn.has(key)) group.remove();
}

function newLine(place: number): SVGGElement {
  const group = document.createElementNS(svg, "g");
  for (const part of ["way", "dots", "cross"]) {
    group.appendChild(document.createElementNS(svg, "path")).classList.add(part);
  }
  // Lines share their first stretch, so each one's dots are set off from the others'.
  group.style.setProperty("--phase", String((place * 0.382) % 1));
  return group;
}

function shape(group: SVGGElement, line: Line, points: DOMPoint[]): void {
  group.dataset.colour = String(line.colour);
  group.dataset.density = String(line.density);
  group.classList.toggle("failing", line.failing);
  const [way, dots, cross] = group.children;
  const end = points.at(-1);
  for (const path of [way, dots]) path?.setAttribute("d", rounded(points));
  cross?.setAttribute("d", `M${end?.x} ${end?.y}m-4 -4l8 8m0 -8l-8 8`);
}

/** Up from the card, along the gap below the nodes, and up the margin of the Pod's node. */
function wayOf(card: Element, id: string, track: number, origin: DOMRect): DOMPoint[] | undefined {
  const at = (x: number, y: number) => new DOMPoint(x - origin.x, y - origin.y);
  const from = card.getBoundingClientRect();
  const area = element("nodes").getBoundingClientRect();
  const row = element("services").getBoundingClientRect();
  if (from.width === 0) return undefined;
  const start = at(
    Math.min(Math.max(from.left + Math.min(from.width / 2, 40), row.left), row.right - 60),
    Math.min(Math.max(from.top, row.top), row.bottom),
  );
  const level = (area.bottom + row.top) / 2 + (track % 2) * 3;
  if (id === "") return [start, at(start.x + origin.x, level), at(start.x + origin.x + 60, level)];
  const pod = document.getElementById(id);
  const node = pod?.closest(".node")?.getBoundingClientRect();
  const list = pod?.parentElement?.getBoundingClientRect();
  if (!pod || !node || !list || list.bottom < area.top || list.top > area.bottom) return undefined;
  const isDot = pod.matches(".dot");
  // A line to a dot stands for the node's, and would cross the others.
  const to = isDot ? new DOMRect(node.left + 1, list.top, 0, 2 * pod.offsetHeight) : pod.getBoundingClientRect();
  const margin = isDot ? node.left - 3 : node.left + 4 + (track % 2) * 3;
  const y = Math.min(Math.max(to.top + to.height / 2, list.top, area.top), list.bottom, area.bottom);
  return [start, at(start.x + origin.x, level), at(margin, level), at(margin, y), at(to.left, y)];
}

function rounded(points: DOMPoint[]): string {
  const radius = 7;
  const toward = (from: DOMPoint, to: DOMPoint) => {
    const part = Math.min(radius / Math.hypot(to.x - from.x, to.y - from.y), 0.5);
    return `${from.x + (to.x - from.x) * part} ${from.y + (to.y - from.y) * part}`;
  };
  const parts = points.map((point, i) => {
    const [before, next] = [points[i - 1], points[i + 1]];
    if (!before || !next) return `${before ? "L" : "M"}${point.x} ${point.y}`;
    return `L${toward(point, before)}Q${point.x} ${point.y} ${toward(point, next)}`;
  });
  return parts.join("");
}
