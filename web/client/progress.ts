/** What this browser has made of a scenario of the course: how it ended, if it has, and the lab in which it is under way. */
export interface Standing {
  outcome?: string;
  lab?: string;
}

const key = "kubestep-progress";

export function readProgress(): Map<string, Standing> {
  try {
    return new Map(Object.entries(JSON.parse(localStorage.getItem(key) ?? "{}")));
  } catch {
    return new Map(); // storage may be switched off
  }
}

/** A challenge that has been solved stays so, whatever becomes of the next try. */
export function noteProgress(name: string, lab: string, outcome: string): void {
  const progress = readProgress();
  const before = progress.get(name)?.outcome;
  progress.set(name, outcome === "" ? { outcome: before, lab } : { outcome: before === "solved" ? before : outcome });
  try {
    localStorage.setItem(key, JSON.stringify(Object.fromEntries(progress)));
  } catch {
    // The lab itself is on the server, and only the tick is lost.
  }
}
