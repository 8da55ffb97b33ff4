// Changes to a draft's text that leave the rest of it as it was typed.

/** The fields that say what the cluster is when the scenario opens. */
const situation = /^(seed|nodes|images|files|commands|start|allPhases):/;

const fieldsOf = (text: string) => text.split(/^(?=\w+:)/m);

/** Gives a draft the cluster of a fresh one. */
export function withSituation(draft: string, fresh: string): string {
  const fields = fieldsOf(draft.replace(/\n*$/, "\n"));
  const kept = fields.filter((field) => !situation.test(field));
  const at = fields.findIndex((field) => situation.test(field) || field.startsWith("lesson:"));
  kept.splice(at < 0 ? kept.length : at, 0, ...fieldsOf(fresh).filter((field) => situation.test(field)));
  return kept.join("");
}

/**
 * Puts a beat after the one at the cursor, or at the end if the beats are not known. beatLines has the first line of each,
 * and then the line past them or 0. Returns the text, and the line on which the new beat begins.
 */
export function withBeat(draft: string, beat: string, beatLines: number[], cursor: number): [string, number] {
  const lines = draft.trimEnd().split("\n");
  if (!/^lesson:/m.test(draft)) lines.push("lesson:", "  beats:");
  const [first = 0, ...later] = beatLines;
  const next = cursor < first ? later.at(-1) : (later.find((line) => line > cursor) ?? later.at(-1));
  const at = next ? next - 1 : lines.length;
  const margin = /^ *(?=-)/.exec(lines[first - 1] ?? "")?.[0] ?? "  ";
  lines.splice(at, 0, beat.trimEnd().replace(/^/gm, margin));
  return [`${lines.join("\n")}\n`, at + 1];
}
