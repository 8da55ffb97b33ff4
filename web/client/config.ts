import { element } from "./dom";

interface Config {
  /** Empty on the page that opens a lab. */
  lab: string;
  /** The link that an embedded view shows. Such a view has no cookie, and drives its lab by token. */
  embed?: string;
  token?: string;
  /** Set on the page of a class. */
  class?: { code: string; role: string; view: string };
  language: string;
  words: Record<string, string>;
  files?: Record<string, string>;
  examples: Record<string, string>;
  /** The address of its bundle, if the program was built with one. */
  codeMirror?: string;
}

export const config: Config = JSON.parse(element("config").textContent);

/** A message in the viewer's language, or "" if there is none. */
export function say(key: string, values: Record<string, string | number> = {}): string {
  return (config.words[key] ?? "").replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}

/** Whether the page shows a lab that is another's. */
export const watching = ["following", "looking", "projecting"].includes(config.class?.role ?? "");
