import { isShown } from "./dom";

/** Focuses anything, a region too. */
export function focusOn(thing: HTMLElement | null | undefined, options?: FocusOptions): void {
  if (thing && thing.tabIndex < 0) thing.tabIndex = -1;
  thing?.focus(options);
}

/**
 * Notes where the focus is, and returns a function that puts it back: on the same element, on its Pod if that is now
 * in another card, or else on the nearest region that is left. Never on another button, which the next key would press.
 */
export function notePlace(): () => void {
  const focused = document.activeElement;
  const around: string[] = [];
  for (let at = focused?.closest("[id]"); at; at = at.parentElement?.closest("[id]")) around.push(at.id);
  const usable = (thing: Element | null): thing is HTMLElement =>
    thing instanceof HTMLElement && isShown(thing) && !thing.matches(":disabled");
  return () => {
    const found = [focused, ...around.map((id) => document.getElementById(id))].find(usable);
    if (found === document.body) return;
    focusOn(found?.matches(".pod") ? (found.querySelector<HTMLElement>(".title") ?? found) : found, {
      preventScroll: true,
    });
  };
}

/** Runs an update of the page that may move, remove or disable whatever has the focus. */
export function keepingFocus(update: () => void): void {
  const focused = document.activeElement;
  const goBack = notePlace();
  update();
  if (document.activeElement !== focused || focused?.matches(":disabled")) goBack();
}
