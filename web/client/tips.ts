import { closest, element } from "./dom";

const delay = 450;
const margin = 8;
const explained = '[data-tip]:not([data-tip=""])';

let subject: HTMLElement | null = null;
let showing: number | undefined;

/** Explains whatever has a data-tip, on hover or on focus from the keyboard. */
export function startTips(): void {
  document.addEventListener("pointerover", (event) => point(closest(event, explained)));
  document.addEventListener("focusin", (event) => point(closest(event, `${explained}:focus-visible`)));
  for (const type of ["pointerdown", "focusout", "keydown", "scroll"]) {
    document.addEventListener(type, hide, true);
  }
}

/** Follows a frame, which may have changed or removed what is being explained. */
export function refreshTip(): void {
  if (!element("tip").hidden) show();
}

function point(at: HTMLElement | null): void {
  if (at === subject) return;
  hide();
  subject = at;
  if (at) showing = setTimeout(show, delay);
}

function hide(): void {
  clearTimeout(showing);
  element("tip").hidden = true;
}

function show(): void {
  const tip = element("tip");
  tip.hidden = !subject?.isConnected || !subject.dataset.tip;
  if (!subject || tip.hidden) return;
  // A modal dialog lies over everything that is not in it.
  const layer = subject.closest("dialog") ?? document.body;
  if (tip.parentElement !== layer) layer.append(tip);
  tip.textContent = subject.dataset.tip ?? "";
  const box = subject.getBoundingClientRect();
  const left = box.left + box.width / 2 - tip.offsetWidth / 2;
  const fitsBelow = box.bottom + tip.offsetHeight + 2 * margin < innerHeight;
  tip.style.left = `${Math.max(margin, Math.min(left, innerWidth - tip.offsetWidth - margin))}px`;
  tip.style.top = `${fitsBelow ? box.bottom + margin : box.top - tip.offsetHeight - margin}px`;
}
