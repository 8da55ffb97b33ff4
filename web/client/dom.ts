/** An element that the page is known to have. */
export function element<E extends Element = HTMLElement>(id: string): E {
  const found: Element | null = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as E;
}

export function all<E extends Element = HTMLElement>(selector: string): E[] {
  return [...document.querySelectorAll<E>(selector)];
}

export function closest<E extends Element = HTMLElement>(event: Event, selector: string): E | null {
  return event.target instanceof Element ? event.target.closest<E>(selector) : null;
}

export function create<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  text: string,
  className = "",
): HTMLElementTagNameMap[K] {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Parses HTML that the server rendered. */
export function parse(html: string): DocumentFragment {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function prefersStillness(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

export function button(label: string, act: () => void, className = ""): HTMLButtonElement {
  const made = create("button", label, className);
  made.addEventListener("click", act);
  return made;
}

export function isShown(thing: Element): boolean {
  return thing.getClientRects().length > 0;
}

/** Gives a class to the things in the picture that stand for some targets, and takes it from all others. */
export function markTargets(className: string, targets: string[]): void {
  const selectors = targets.filter(Boolean).map((target) => `[data-select="${CSS.escape(target)}"]:not(.write)`);
  const things = selectors.length > 0 ? all(`.picture :is(${selectors.join()}):not(.node .chip)`) : [];
  const wanted = new Set(things.map((thing) => thing.closest(".chip, .pod, .workload .line, .card")));
  for (const thing of all(`.picture .${className}`)) if (!wanted.has(thing)) thing.classList.remove(className);
  for (const thing of wanted) thing?.classList.add(className);
}

/** Has a link lead to a text, in place of any that it led to. */
export function linkToYAML(link: HTMLAnchorElement, text: string): void {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
}
