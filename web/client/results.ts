import { callLab, type Problem, type Reading, type Refusal, wordsOf } from "./api";
import { code, goToLine, loadCodeMirror } from "./code";
import { say } from "./config";
import { all, button, create, element } from "./dom";
import { keptNamespace } from "./recall";
import type { Mark } from "./surface";

interface Applied extends Reading {
  lines?: string[];
  warnings?: { object: { kind: string; name: string }; field?: string; message?: string }[];
}

const mostProblems = 50;

/** Counts what has been shown, so that an answer that comes late is not shown against another text. */
let turn = 0;

export function showResults(...results: HTMLElement[]): void {
  turn++;
  element("results").replaceChildren(...results);
  element("results").scrollTop = 0;
}

/** An offer holds only for the text that it was made for. */
export function withdrawOffers(): void {
  for (const offer of all("#results .offer")) offer.remove();
}

export function offer(text: string, label: string, act: () => void): HTMLElement {
  const paragraph = create("p", "", "offer");
  paragraph.append(create("span", text), button(label, act));
  return paragraph;
}

/** Shows why something could not be done to a file. */
export function showRefusal(file: string, { problems }: Refusal): void {
  const where = (line?: number) => (line ? `${file} · ${say("line", { line })}` : file);
  element("results").append(...problems.map((p) => create("p", `${where(p.line)} · ${wordsOf(p)}`, "problem")));
}

/** Applies the editor's text, after creating any namespaces that the viewer has asked for. */
export async function apply(file: string, namespaces: string[] = []): Promise<void> {
  const body = code.text();
  const mine = ++turn;
  const lines: string[] = [];
  let applied: Applied | undefined;
  let refusal: Refusal | undefined;
  try {
    if (namespaces.length > 0) lines.push(...(await createNamespaces(namespaces)));
    applied = await callLab<Applied>(`apply?${new URLSearchParams({ file, namespace: keptNamespace() })}`, { body });
    lines.push(...(applied.lines ?? []));
  } catch (error) {
    refusal = error as Refusal;
  }
  await loadCodeMirror();
  if (mine !== turn) return;
  const problems = refusal?.problems.slice(0, mostProblems) ?? [];
  const { notes = [], repaired } = applied ?? refusal?.body ?? {};
  showResults(
    ...offerNamespaces(file, refusal?.problems ?? []),
    ...problems.map((problem) => describe(problem, "problem")),
    ...(lines.length > 0 ? [create("p", lines.join("\n"), "applied")] : []),
    ...(refusal && lines.length === 0 ? [create("p", say("refused"), "soft")] : []),
    ...notes.map((note) => describe(note, "warning")),
    ...(repaired ? [offer(say("repair.why"), say("repair"), () => repair(repaired))] : []),
    ...warningsOf(applied).map((warning) => create("p", warning, "warning")),
  );
  if (code.text() !== body) {
    withdrawOffers();
    return;
  }
  code.mark([...marksOf(notes, "waiting"), ...marksOf(problems, "bad")]);
  if (problems[0]?.line) goToLine(problems[0].line);
}

async function createNamespaces(names: string[]): Promise<string[]> {
  const objects = names.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } }));
  return (await callLab<Applied>("commands", { body: JSON.stringify({ apply: objects }) })).lines ?? [];
}

function offerNamespaces(file: string, problems: Problem[]): HTMLElement[] {
  const missing = problems.filter((problem) => problem.code === "namespace-missing");
  const names = [...new Set(missing.map((problem) => problem.values?.namespace ?? ""))];
  if (names.length === 0) return [];
  const commands = names.map((name) => `kubectl create namespace ${name}`).join("\n");
  const made = offer(commands, say("createNamespace"), () => apply(file, names));
  made.classList.add("command");
  return [made];
}

function repair(text: string): void {
  code.replace(text);
  code.focus();
  showResults(create("p", say("repair.done"), "soft"));
}

function warningsOf(applied?: Applied): string[] {
  const warnings = (applied?.warnings ?? []).map(({ object, field, message }) => {
    if (message) return `${object.name}: ${message}`;
    return field
      ? say("unsimulatedField", { object: object.name, field })
      : say("unsimulatedKind", { kind: object.kind });
  });
  return [...new Set(warnings)];
}

export function marksOf(problems: Problem[], tone: Mark["tone"]): Mark[] {
  return problems.flatMap((problem) => (problem.line ? [{ line: problem.line, tone, message: wordsOf(problem) }] : []));
}

export function describe(problem: Problem, className: string, go: (line: number) => void = goToLine): HTMLElement {
  const { line } = problem;
  const paragraph = create("p", wordsOf(problem), className);
  if (line) paragraph.prepend(button(say("line", { line }), () => go(line), "link"));
  return paragraph;
}
