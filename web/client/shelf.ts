import { call, Refusal } from "./api";
import { clockText } from "./clock";
import { config, say } from "./config";
import { closest, create, element } from "./dom";
import { goToNew } from "./door";
import { toastError } from "./toast";

interface Kept {
  id: string;
  name: string;
  now: number;
  commands: number;
  /** Seconds since it was last used. */
  idle: number;
}

/** That of UTF-16 text that would just fit in a request. */
const largestFile = 16 << 20;

const menuIsOpen = () => element("scenarios").matches(":popover-open");

/** The menu of scenarios, and in it My labs. */
export function startShelf(): void {
  if (config.embed) return;
  const menu = element("scenarios");
  menu.addEventListener("toggle", () => menuIsOpen() && attempt(list));
  for (const type of ["pointerover", "focusin"]) menu.addEventListener(type, describe);
  element("open-link").addEventListener("submit", () => {
    attempt(() => goToNew({ link: element<HTMLInputElement>("pasted-link").value }));
  });
  const picker = element<HTMLInputElement>("scenario-picker");
  element("open-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    const file = picker.files?.[0];
    if (file) attempt(async () => goToNew({ file: await textOf(file), fileName: file.name }));
    picker.value = "";
  });
}

/** Opens a dropped file as a lab if it is a scenario, or was dropped on the menu. Resolves to whether it was taken. */
export async function takeScenario(files: File[]): Promise<boolean> {
  const [file] = files;
  if (config.embed || !file || files.length > 1) return false;
  if (!menuIsOpen() && !looksLikeScenario(await textOf(file).catch(() => ""))) return false;
  attempt(async () => goToNew({ file: await textOf(file), fileName: file.name }));
  return true;
}

/** Other files have a version too, so it takes a second field of the format, and none of a manifest's. */
function looksLikeScenario(text: string): boolean {
  let keys = [...text.matchAll(/^(\w+):/gm)].map((found) => found[1]);
  try {
    keys = Object.keys(JSON.parse(text));
  } catch {
    // It is YAML.
  }
  const has = (...names: string[]) => names.some((name) => keys.includes(name));
  return has("version") && has("nodes", "commands", "seed", "lesson") && !has("kind", "apiVersion");
}

async function textOf(file: File): Promise<string> {
  if (file.size > largestFile) throw new Refusal({ error: say("shelf.tooLarge") });
  const data = await file.arrayBuffer().catch(() => Promise.reject(new Refusal({ error: say("unreadable") })));
  const mark = new Uint8Array(data)[0];
  return new TextDecoder(mark === 0xff ? "utf-16le" : mark === 0xfe ? "utf-16be" : "utf-8").decode(data);
}

/** The menu lies over the toast, so while it is open it shows a refusal itself. */
function attempt(act: () => Promise<void>): void {
  const problem = element("shelf-problem");
  problem.hidden = true;
  act().catch((error: Error) => {
    if (menuIsOpen()) Object.assign(problem, { textContent: error.message, hidden: false });
    else toastError(error);
  });
}

function describe(event: Event): void {
  const choice = closest(event, "[data-scenario]");
  if (!choice) return;
  const about = element(`about-${choice.dataset.scenario}`).cloneNode(true);
  element("scenario-about").replaceChildren(create("strong", choice.textContent), ...about.childNodes);
}

async function list(): Promise<void> {
  const { labs } = await call<{ labs: Kept[] }>(`/api/labs?lang=${config.language}`, { method: "GET" });
  for (const lab of labs) lab.name ||= say("shelf.untitled");
  element("labs").replaceChildren(...labs.map(rowOf));
  const current = labs.find((lab) => lab.id === config.lab);
  if (current) element("lab-title").textContent = current.name;
}

function rowOf(lab: Kept): HTMLElement {
  const row = element<HTMLTemplateElement>("shelf-row").content.firstElementChild?.cloneNode(true) as HTMLElement;
  const part = <E extends HTMLElement>(selector: string) => row.querySelector(selector) as E;
  const [field, isCurrent] = [part<HTMLInputElement>(".new-name"), lab.id === config.lab];
  const enter = (state: string, focus: string) => {
    row.className = state;
    part(focus).focus();
  };
  row.dataset.lab = lab.id;
  Object.assign(part("a"), { href: `/labs/${lab.id}`, ariaCurrent: String(isCurrent) });
  part("strong").textContent = lab.name;
  const commands =
    lab.commands > 0 && say(lab.commands === 1 ? "shelf.command" : "shelf.commands", { count: lab.commands });
  part("small").textContent = [clockText(lab.now), commands, isCurrent ? say("shelf.current") : ago(lab.idle)]
    .filter(Boolean)
    .join(" · ");

  part(".rename").addEventListener("click", () => {
    field.value = lab.name;
    enter("renaming", ".new-name");
    field.select();
  });
  field.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") field.value = lab.name;
    enter("", ".rename");
  });
  field.addEventListener("blur", () => {
    row.className = "";
    if (field.value !== lab.name) attempt(() => rename(lab, field.value, part("strong")));
  });
  part(".delete").addEventListener("click", () => enter("deleting", ".keep"));
  part(".keep").addEventListener("click", () => enter("", ".delete"));
  part(".confirm").addEventListener("click", () => attempt(() => remove(lab, row)));
  return row;
}

async function rename(lab: Kept, wanted: string, label: HTMLElement): Promise<void> {
  const body = JSON.stringify({ name: wanted });
  const { name } = await call<{ name: string }>(`/api/labs/${lab.id}`, { method: "PATCH", body });
  if (name === "") return list(); // it has its scenario's title again
  lab.name = name;
  label.textContent = name;
  if (lab.id === config.lab) element("lab-title").textContent = name;
}

async function remove(lab: Kept, row: HTMLElement): Promise<void> {
  await call(`/api/labs/${lab.id}`, { method: "DELETE" });
  if (lab.id === config.lab) return location.replace("/");
  (row.nextElementSibling ?? row.previousElementSibling)?.querySelector("a")?.focus();
  row.remove();
}

function ago(seconds: number): string {
  const format = new Intl.RelativeTimeFormat(config.language, { numeric: "auto", style: "short" });
  for (const [unit, length] of [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ] as const) {
    if (seconds >= length) return format.format(-Math.floor(seconds / length), unit);
  }
  return say("shelf.justNow");
}
