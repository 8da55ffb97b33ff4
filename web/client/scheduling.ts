import { all, closest, element, parse } from "./dom";
import { fetchPanel } from "./panels";
import { commandTarget, send } from "./socket";

const margin = 8;
const zoneLabel = "topology.kubernetes.io/zone";

let latestCell: HTMLElement | undefined;

/** The scheduler's table and settings, and the forms that change a node. */
export function startScheduling(): void {
  document.addEventListener("click", (event) => {
    const cell = closest(event, "[data-cell]");
    const table = closest(event, "[data-table]");
    if (cell) void showWorking(cell);
    else if (table) void showWholeTable(table.dataset.table ?? "");
  });
  document.addEventListener("keydown", closeWorkingFirst, true);
  document.addEventListener("input", findNodes);
  document.addEventListener("change", setWeight);
  document.addEventListener("submit", editNode);
  element("working").addEventListener("beforetoggle", () => {
    for (const open of all("[data-cell].open")) open.classList.remove("open");
  });
}

/** Closes the working of a cell that a frame has taken away or given another meaning. */
export function refreshWorking(): void {
  const working = element("working");
  if (!latestCell?.isConnected || latestCell.dataset.cell !== working.dataset.of) working.togglePopover(false);
}

async function showWorking(cell: HTMLElement): Promise<void> {
  latestCell = cell;
  const name = cell.dataset.cell ?? "";
  const html = await fetchPanel(name);
  if (html === undefined || cell !== latestCell) return;
  const working = element("working");
  working.togglePopover(false);
  // Outside an open dialog it could not be scrolled or read aloud.
  const dialog = cell.closest("dialog");
  (dialog ?? document.body).append(working);
  working.dataset.of = name;
  working.replaceChildren(parse(html));
  working.showPopover();
  cell.classList.add("open");
  // Beside the table if there is room, so that other cells can be compared; otherwise beside the cell.
  const box = cell.getBoundingClientRect();
  const edge = dialog ? box.left : (cell.closest("table")?.getBoundingClientRect().left ?? box.left) - 2 * margin;
  const left = edge - working.offsetWidth - margin;
  const within = (at: number, room: number) => `${Math.max(margin, Math.min(at, room - margin))}px`;
  working.style.left = within(left < margin ? box.right + margin : left, innerWidth - working.offsetWidth);
  working.style.top = within(box.top - 3 * margin, innerHeight - working.offsetHeight);
}

function closeWorkingFirst(event: KeyboardEvent): void {
  if (event.key === "Escape" && element("working").matches(":popover-open")) event.stopPropagation();
}

async function showWholeTable(name: string): Promise<void> {
  const html = await fetchPanel(name);
  if (html === undefined) return;
  const dialog = element<HTMLDialogElement>("whole-table");
  document.body.append(element("working"));
  dialog.replaceChildren(parse(html));
  dialog.showModal();
}

function findNodes(event: Event): void {
  const wanted = closest<HTMLInputElement>(event, "#table-search")?.value.trim().toLowerCase();
  if (wanted === undefined) return;
  for (const row of all<HTMLTableRowElement>("#whole-table tbody tr")) {
    const text = `${row.firstElementChild?.textContent} ${row.lastElementChild?.textContent}`;
    row.hidden = !text.toLowerCase().includes(wanted);
  }
}

function setWeight(event: Event): void {
  const input = closest<HTMLInputElement>(event, "#settings input");
  if (!input?.reportValidity()) return;
  const settings = JSON.parse(element("settings").dataset.settings ?? "{}");
  const weights = { ...settings.weights, [input.name]: Number(input.value) };
  send({ do: "command", command: { scheduler: { ...settings, weights } } });
}

function editNode(event: SubmitEvent): void {
  const form = closest<HTMLFormElement>(event, "[data-edit]");
  if (!form) return;
  const fields = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));
  commandTarget(event, changeOf(form, fields));
}

function changeOf(form: HTMLFormElement, fields: Record<string, string>): object {
  const [key = "", ...rest] = (fields.value ?? "").split("=");
  const value = rest.join("=");
  switch (form.dataset.edit) {
    case "size":
      return { resize: fields };
    case "zone":
      return { patch: { metadata: { labels: { [zoneLabel]: fields.value || null } } } };
    case "label":
      return { patch: { metadata: { labels: { [key]: value } } } };
    default: {
      const present: { key: string; effect: string }[] = JSON.parse(form.dataset.taints ?? "[]");
      const others = present.filter((taint) => taint.key !== key || taint.effect !== fields.effect);
      return { patch: { spec: { taints: [...others, { key, value, effect: fields.effect }] } } };
    }
  }
}
