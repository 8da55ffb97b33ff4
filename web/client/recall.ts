import { config } from "./config";
import { read, readJSON, write } from "./stored";

const historyKey = "kubestep-history";
const namespaceKey = `kubestep-namespace-${config.lab}`;
const mostCommands = 200;
const longestCommand = 10_000;

let history = readJSON<string[]>(historyKey, []);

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
