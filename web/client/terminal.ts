import { say } from "./config";
import { Console } from "./console";
import { create, element } from "./dom";
import { startKubeconfig } from "./kubeconfig";
import { remember } from "./recall";

const mostTabs = 5;

const tabs = new Map<Console, HTMLElement>();
let current: Console;
let echoed: string[] = [];

export function startTerminal(): void {
  element("terminal-add").addEventListener("click", () => {
    add();
    current.open();
  });
  element("terminal-size").addEventListener("click", () => {
    element("terminal-size").ariaPressed = String(element("dock").classList.toggle("tall"));
    current.open();
  });
  startKubeconfig();
  add();
}

/** A terminal connects only once it is looked at. */
export function showTerminal(shown: boolean): void {
  element("terminals").hidden = !shown;
  element("terminal-tools").hidden = !shown;
  if (shown) current.open();
}

/** Runs a command in a terminal that is free, or in a new one. */
export function runCommand(line: string): void {
  const free = [current, ...tabs.keys()].find((shell) => shell.idle);
  if (free) show(free);
  else if (tabs.size < mostTabs) add();
  current.enter(line);
}

/** What a click would have been in kubectl. The key tells one step from the next. */
export interface Echo {
  key: string;
  line: string;
}

/** Shows those that the frame before did not have. */
export function echoCommands(echoes: Echo[], news: boolean): void {
  for (const { key, line } of echoes) {
    if (!news || echoed.includes(key)) continue;
    [current, ...tabs.keys()].find((shell) => shell.idle)?.echoClick(line);
    remember(line);
  }
  echoed = echoes.map((echo) => echo.key);
}

function add(): void {
  const shell = new Console(label, shareNamespace);
  const [name, close] = [create("button", "", "name"), create("button", "×", "close")];
  const tab = create("span", "", "terminal-tab");
  name.addEventListener("click", () => {
    show(shell);
    shell.open();
  });
  close.ariaLabel = say("terminal.close");
  close.addEventListener("click", () => remove(shell));
  tab.append(name, close);
  tabs.set(shell, tab);
  element("terminal-tabs").append(tab);
  element("terminals").append(shell.root);
  show(shell);
}

function remove(shell: Console): void {
  shell.close();
  tabs.get(shell)?.remove();
  tabs.delete(shell);
  show(tabs.has(current) ? current : ([...tabs.keys()].at(-1) as Console));
  current.open();
}

function show(shell: Console): void {
  current = shell;
  for (const [each, tab] of tabs) {
    each.root.hidden = each !== shell;
    tab.classList.toggle("current", each === shell);
  }
  element<HTMLButtonElement>("terminal-add").disabled = tabs.size >= mostTabs;
  label();
}

function label(): void {
  for (const [i, [shell, tab]] of [...tabs].entries()) {
    const name = tab.firstElementChild as HTMLElement;
    name.textContent = String(i + 1);
    name.ariaLabel = say("terminal.name", { number: i + 1 });
    name.ariaCurrent = String(shell === current);
    name.dataset.tip = shell.command || name.ariaLabel;
    tab.classList.toggle("busy", !shell.idle);
  }
}

/** The tabs share one kubeconfig, as the windows of a real terminal do. */
function shareNamespace(name: string): void {
  for (const shell of tabs.keys()) shell.useNamespace(name);
}
