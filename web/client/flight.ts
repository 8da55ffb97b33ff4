import { element, prefersStillness } from "./dom";

/** With more Pods than this, measuring them all costs more than the motion gives. */
const mostPods = 60;
const flight = { duration: 550, easing: "cubic-bezier(.45, 0, .2, 1)" };

/** Runs an update of the page. A Pod that it adds appears, and one that it moves to another card flies there. */
export function withFlights(moving: boolean, update: () => void): void {
  // The list is live: after the update it has the new Pods.
  const pods = element("picture").getElementsByClassName("pod") as HTMLCollectionOf<HTMLElement>;
  if (!moving || pods.length > mostPods || prefersStillness()) {
    update();
    return;
  }
  const before = new Map(
    [...pods].map((pod) => [pod.id, { box: pod.getBoundingClientRect(), card: pod.closest(".card") }]),
  );
  update();
  if (pods.length > mostPods) return;
  for (const pod of [...pods]) {
    const was = before.get(pod.id);
    if (!was) pod.animate({ opacity: [0, 1], scale: [0.85, 1] }, { ...flight, duration: 350 });
    else if (was.card !== pod.closest(".card")) fly(pod, was.box);
  }
}

/** A stand-in makes the flight, as the cards clip what leaves them. */
function fly(pod: HTMLElement, from: DOMRect): void {
  const to = pod.getBoundingClientRect();
  const standIn = pod.cloneNode(true) as HTMLElement;
  standIn.removeAttribute("id");
  standIn.classList.add("flying");
  standIn.inert = true;
  document.body.append(standIn);
  const place = (box: DOMRect) => ({
    left: `${box.left}px`,
    top: `${box.top}px`,
    width: `${box.width}px`,
    height: `${box.height}px`,
  });
  pod.animate({ opacity: [0, 0] }, flight);
  standIn.animate([place(from), place(to)], flight).onfinish = () => standIn.remove();
}
