import { element } from "./dom";

const shownFor = 7000;
let hiding: number | undefined;

/** Shows a message for a while, or until it is hidden if it is to stay. */
export function toast(text: string, stay = false): void {
  const box = element("toast");
  box.textContent = text;
  box.hidden = false;
  clearTimeout(hiding);
  if (!stay) hiding = setTimeout(hideToast, shownFor);
}

export function toastError(error: Error): void {
  toast(error.message);
}

export function hideToast(): void {
  element("toast").hidden = true;
}
