/** Makes an element like another while keeping what it can, and with it focus, scrolling and what is being typed. */
export function morph(shown: Element, wanted: Element): void {
  if (wanted.hasAttribute("data-slot") || shown.isEqualNode(wanted)) return;
  if (shown.tagName !== wanted.tagName) {
    shown.replaceWith(wanted);
    return;
  }
  const newValue = wanted.getAttribute("value");
  if (shown instanceof HTMLInputElement && newValue !== shown.getAttribute("value")) shown.value = newValue ?? "";
  if (shown instanceof HTMLOptionElement && shown.defaultSelected !== wanted.hasAttribute("selected")) {
    shown.selected = wanted.hasAttribute("selected");
  }
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !isTheViewers(shown, name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (name !== "open" && shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  morphChildren(shown, wanted);
}

/** A region that has been given the focus would lose it with its tabindex. The nodes' style is how they were fitted. */
function isTheViewers(shown: Element, attribute: string): boolean {
  if (attribute === "tabindex") return shown === document.activeElement;
  return attribute === "open" || (attribute === "style" && shown.matches(".nodes, .node"));
}

/** Pairs children by id where they have one, and otherwise by place. */
export function morphChildren(shown: Element, wanted: ParentNode): void {
  const wantedIDs = new Set([...wanted.children].map(idOf));
  const byID = new Map<string, Element>();
  for (const child of [...shown.children]) {
    if (child.id === "") continue;
    if (wantedIDs.has(child.id)) byID.set(child.id, child);
    else child.remove();
  }
  let next = shown.firstChild;
  for (const child of [...wanted.childNodes]) {
    const alike = next?.nodeName === child.nodeName && idOf(next) === "" ? next : undefined;
    const twin = idOf(child) === "" ? alike : byID.get(idOf(child));
    if (twin === next && next) next = next.nextSibling;
    else shown.insertBefore(twin ?? child, next);
    if (twin instanceof Element) morph(twin, child as Element);
    else if (twin && twin.nodeValue !== child.nodeValue) twin.nodeValue = child.nodeValue;
  }
  while (next) {
    const surplus = next;
    next = next.nextSibling;
    surplus.remove();
  }
}

function idOf(node: Node): string {
  return node instanceof Element ? node.id : "";
}
