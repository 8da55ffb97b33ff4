import { config } from "./config";

const historyKey = "kubestep-history";
const namespaceKey = `kubestep-namespace-${config.lab}`;
const mostCommands = 200;
const longestCommand = 10_000;

/** A browser may refuse to store anything; the terminal then remembers only until the page closes. */
export function read(key: string): string | null {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Returns whether the value is kept. */
export function write(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

let history: string[] = JSON.parse(read(historyKey) ?? "[]");

export function commandHistory(): readonly string[] {
  return history;
}

export function remember(command: string): void {
  if (command === "" || command === history.at(-1) || command.length > longestCommand) return;
  history = [...history, command].slice(-mostCommands);
  write(historyKey, JSON.stringify(history));
}

export function keptNamespace(): string {
  return read(namespaceKey) ?? "default";
}

export function keepNamespace(name: string): void {
  write(namespaceKey, name);
}
