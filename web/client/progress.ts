import { readJSON, write } from "./stored";

/** What this browser has made of a scenario of the course: how it ended, if it has, and the lab in which it is under way. */
interface Standing {
  outcome?: string;
  lab?: string;
}

const key = "kubestep-progress";

export function readProgress(): Map<string, Standing> {
  return new Map(Object.entries(readJSON<Record<string, Standing>>(key, {})));
}

/** A challenge that has been solved stays so, whatever becomes of the next try. */
export function noteProgress(name: string, lab: string, outcome: string): void {
  const progress = readProgress();
  const before = progress.get(name)?.outcome;
  progress.set(name, outcome === "" ? { outcome: before, lab } : { outcome: before === "solved" ? before : outcome });
  write(key, JSON.stringify(Object.fromEntries(progress)));
}
