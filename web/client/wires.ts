import { isPlaying } from "./clock";
import { all, element, isShown, prefersStillness } from "./dom";
import type { Echo } from "./terminal";

/** How a step travels: from its actor, through the API server if it wrote, to those it woke. All are element ids. */
export interface Motion {
  key: string;
  echoes?: Echo[];
  from?: string;
  wrote?: boolean;
  to?: string[];
}

const svg = "http://www.w3.org/2000/svg";
const legTime = 380;

let shownAt = 0;
let current: Motion = { key: "" };
/** Each card's wire, drawn from the API server outwards. */
const wires = new Map<string, SVGPathElement>();

export function startWires(): void {
  new ResizeObserver(draw).observe(element("picture"));
}

export function showMotion(motion: Motion, layoutChanged: boolean): void {
  const isNew = motion.key !== current.key;
  current = motion;
  if (layoutChanged || isNew) draw();
  if (isNew) revealLit();
  if (!isNew || prefersStillness()) return;
  // Steps that come faster than one can travel would only flicker.
  const hurried = isPlaying() && performance.now() - shownAt < legTime;
  shownAt = performance.now();
  if (hurried) return;
  element("say").animate({ opacity: [0.25, 1], translate: ["0 0.25rem", "0 0"] }, 220);
  if (!motion.wrote) return;
  const inward = wireOf(motion.from);
  if (inward) pulse(inward, "reverse", 0);
  for (const wire of new Set(motion.to?.map(wireOf))) {
    if (wire) pulse(wire, "normal", inward ? legTime : 0);
  }
}

/** Scrolls each list that has more than fits to what the step touched. The page itself stays where it is. */
function revealLit(): void {
  for (const list of all(`.workloads, .pods:not([data-density="dots"]), .nodes, .services`)) {
    const lit = [...list.querySelectorAll(".lit")].find(isShown)?.getBoundingClientRect();
    if (!lit) continue;
    const shown = list.getBoundingClientRect();
    list.scrollTop += Math.min(lit.top - shown.top, Math.max(lit.bottom - shown.bottom, 0));
  }
}

function wireOf(actor: string | undefined): SVGPathElement | undefined {
  return wires.get(document.getElementById(actor ?? "")?.closest(".card")?.id ?? "");
}

function draw(): void {
  const canvas = element<SVGSVGElement>("wires");
  const origin = canvas.getBoundingClientRect();
  const boxOf = (card: Element) => {
    const box = card.getBoundingClientRect();
    return new DOMRect(box.x - origin.x, box.y - origin.y, box.width, box.height);
  };
  const earlier = [...wires.values()];
  wires.clear();
  const add = (card: Element, shape: string) => {
    const wire = document.createElementNS(svg, "path");
    wire.setAttribute("d", shape);
    wire.classList.toggle("cut", card.matches(".off, .cut") || element("api").matches(".off"));
    wires.set(card.id, wire);
  };

  const api = boxOf(element("api"));
  const level = api.top + api.height / 2;
  add(element("controllers"), `M${api.left} ${level}H${boxOf(element("controllers")).right}`);
  add(element("scheduler"), `M${api.right} ${level}H${boxOf(element("scheduler")).left}`);
  const nodes = all(".node");
  const x = api.left + api.width / 2;
  const y = boxOf(element("nodes")).top;
  const middle = (api.bottom + y) / 2;
  for (const node of nodes) {
    if (node.offsetTop !== nodes[0]?.offsetTop) break;
    const box = boxOf(node);
    const end = box.left + box.width / 2;
    const bend = Math.sign(end - x) * Math.min(Math.abs(end - x) / 2, y - middle);
    add(
      node,
      `M${x} ${api.bottom}Q${x} ${middle} ${x + bend} ${middle}H${end - bend}Q${end} ${middle} ${end} ${y + 3}`,
    );
  }

  // Only now, as measuring after each change would cost a layout each time.
  for (const wire of earlier) wire.remove();
  canvas.prepend(...wires.values());
  if (!current.wrote) return;
  const highlight = (actor: string | undefined, role: string) => {
    const wire = wireOf(actor);
    wire?.classList.add(role);
    if (wire) canvas.append(wire);
  };
  for (const woken of current.to ?? []) highlight(woken, "woke");
  highlight(current.from, "wrote");
}

function pulse(wire: SVGPathElement, direction: PlaybackDirection, delay: number): void {
  const samples = 24;
  const length = wire.getTotalLength();
  const path = Array.from({ length: samples + 1 }, (_, i) => {
    const point = wire.getPointAtLength((length * i) / samples);
    return { transform: `translate(${point.x}px, ${point.y}px)`, opacity: 1 };
  });
  const dot = document.createElementNS(svg, "circle");
  dot.setAttribute("r", "6");
  element("wires").append(dot);
  dot.animate(path, { duration: legTime, delay, direction, easing: "ease-in-out" }).onfinish = () => dot.remove();
}
