import { callLab, type Problem, type Refusal, wordsOf } from "./api";
import { clockText } from "./clock";
import { goToLine, keepKeys, upgrade } from "./code";
import { config, say } from "./config";
import { all, closest, create, element, linkToYAML, parse } from "./dom";
import { createLab } from "./door";
import { flushFiles } from "./files";
import { showLesson } from "./lesson";
import { morphChildren } from "./morph";
import { withBeat, withSituation } from "./outline";
import { select } from "./panels";
import { describe, marksOf } from "./results";
import { shareDraft } from "./share";
import { read, write } from "./stored";
import { type Surface, textArea } from "./surface";
import { toastError } from "./toast";

interface Preview {
  html?: string;
  beatLines?: number[];
  fileName?: string;
  problems?: Problem[];
}

const textKey = `kubestep-draft-${config.lab}`;
/** Holds the cursor's line while the draft is open. */
const lineKey = `kubestep-draft-line-${config.lab}`;
const pause = 180;

let surface: Surface;
let upgrading: Promise<void> | undefined;
let waiting: number | undefined;
/** Counts the previews, so that a slow answer does not replace a later one. */
let asked = 0;
let beatLines: number[] = [];
let fileName = "lesson.kubestep.yaml";
/** The text that the results are about. */
let judged: string | undefined;

export function startDraft(): void {
  if (config.embed) return;
  surface = textArea(element<HTMLTextAreaElement>("draft-yaml"), element("draft-gutter"), edited);
  keepKeys(element("draft-code"), () => element("draft-test"));
  const actions: Record<string, () => unknown> = {
    "begin-draft": begin,
    "draft-close": close,
    "draft-retake": retake,
    "draft-test": test,
    "draft-try": () => whenSound(tryOut),
    "draft-download": download,
    "draft-share": () => whenSound(shareDraft),
  };
  const onClick = (button: HTMLElement, act: () => unknown) =>
    button.addEventListener("click", () => Promise.resolve().then(act).catch(toastError));
  for (const [id, act] of Object.entries(actions)) onClick(element(id), act);
  for (const button of all("[data-snippet]")) onClick(button, () => addBeat(button.dataset.snippet ?? ""));
  for (const type of ["keyup", "click"]) element("draft-code").addEventListener(type, previewSoon);
  element("preview").addEventListener("click", (event) => {
    const line = beatLines[Number(closest(event, "[data-beat]")?.dataset.beat)];
    if (line) go(line);
  });
  // Another tab of this lab must not write an older text over the newer one.
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== textKey || newValue === null || element("draft").hidden) return;
    surface.show(newValue);
    previewSoon();
  });
  if (read(lineKey)) open(read(textKey) ?? "", Number(read(lineKey))).catch(toastError);
}

const cursorLine = () => surface.text().slice(0, surface.cursor()).split("\n").length;
const lastLine = (text: string) => text.trimEnd().split("\n").length;

async function begin(): Promise<void> {
  element("scenarios").hidePopover();
  const kept = read(textKey) || surface.text();
  if (kept.trim()) {
    await open(kept, lastLine(kept));
    return addNote(create("p", say("draft.earlier"), "soft"));
  }
  const { text, note } = await takeMoment();
  await open(text, lastLine(text));
  keep();
  addNote(note);
}

function addNote(note: HTMLElement): void {
  element("draft-results").append(note);
  surface.reveal?.();
}

async function takeMoment(): Promise<{ text: string; note: HTMLElement }> {
  await flushFiles();
  const { text, same, opens } = await callLab<{ text: string; same: boolean; opens: number }>(
    `draft?lang=${config.language}`,
  );
  const note = same
    ? create("p", say("draft.same", { clock: clockText(opens) }), "applied")
    : create("p", say("draft.differs"), "warning");
  return { text, note };
}

async function retake(): Promise<void> {
  const { text, note } = await takeMoment();
  surface.replace(withSituation(surface.text(), text));
  goToLine(lastLine(surface.text()), surface);
  await preview();
  addNote(note);
}

async function open(text: string, line: number): Promise<void> {
  select("");
  element("draft").hidden = false;
  surface.show(text);
  judged = undefined;
  goToLine(line, surface);
  upgrading ??= upgrade(element<HTMLTextAreaElement>("draft-yaml"), edited, (better) => {
    surface = better;
  });
  await upgrading;
  await preview();
}

function close(): void {
  clearTimeout(waiting);
  element("draft").hidden = true;
  write(lineKey, "");
  showLesson();
}

function keep(): void {
  if (!write(textKey, surface.text())) toastError(new Error(say("draft.unkept")));
}

function edited(): void {
  keep();
  previewSoon();
}

function go(line: number): void {
  goToLine(line, surface);
  previewSoon();
}

function previewSoon(): void {
  clearTimeout(waiting);
  waiting = setTimeout(preview, pause);
}

/** Shows the beat at the cursor. While the text cannot be read, the last one that could stays, dimmed. */
async function preview(): Promise<Preview> {
  clearTimeout(waiting);
  const [turn, body, line] = [++asked, surface.text(), cursorLine()];
  if (!element("draft").hidden) write(lineKey, String(line));
  const reply = await callLab<Preview>(`draft/preview?line=${line}&lang=${config.language}`, { body }).catch(
    ({ problems }: Refusal): Preview => ({ problems }),
  );
  if (turn !== asked || body !== surface.text()) return reply;
  beatLines = reply.beatLines ?? beatLines;
  fileName = reply.fileName ?? fileName;
  element("preview").classList.toggle("stale", !reply.html);
  if (reply.html) showBeat(reply.html);
  if (body !== judged) showProblems(body, reply.problems ?? []);
  return reply;
}

function showBeat(html: string): void {
  const wanted = parse(html);
  const last = wanted.querySelector("#explanation, .tipped, #goals, #lesson-actions") !== null;
  // The ids are those of the lab's own lesson, and so are the messages.
  for (const part of wanted.querySelectorAll("*")) for (const name of ["id", "data-send"]) part.removeAttribute(name);
  morphChildren(element("preview"), wanted);
  const beat = element("preview").querySelector(".beat");
  beat?.scrollTo(0, last ? beat.scrollHeight : 0);
  showLesson();
}

function showProblems(text: string, problems: Problem[], ...notes: HTMLElement[]): void {
  judged = text;
  // Several variants may share a flaw.
  const told = new Map(
    problems.map((problem) => [`${problem.line} ${wordsOf(problem)}`, describe(problem, "problem", go)]),
  );
  element("draft-results").replaceChildren(...notes, ...told.values());
  if (problems.length > 0) surface.reveal?.();
  surface.mark(marksOf(problems, "bad"));
}

async function addBeat(snippet: string): Promise<void> {
  const before = surface.text();
  const { beatLines } = await preview();
  const [text, line] = withBeat(
    surface.text(),
    snippet,
    before === surface.text() ? (beatLines ?? []) : [],
    cursorLine(),
  );
  surface.replace(text);
  go(line + 1);
}

async function test(): Promise<void> {
  const [body, button] = [surface.text(), element<HTMLButtonElement>("draft-test")];
  showProblems(body, [], create("p", say("draft.testing"), "soft"));
  button.disabled = true;
  const { problems = [] } = await callLab<Preview>("draft/rehearse", { body }).catch((refusal: Refusal) => refusal);
  button.disabled = false;
  if (body !== surface.text()) return;
  if (problems.length === 0) return showProblems(body, [], create("p", say("draft.passed"), "applied"));
  showProblems(body, problems);
  if (problems[0]?.line) go(problems[0].line);
}

async function whenSound(act: (text: string) => Promise<void>): Promise<void> {
  const { problems } = await preview();
  if (problems) showProblems(surface.text(), problems, create("p", say("draft.mendFirst"), "soft"));
  else await act(surface.text());
}

async function tryOut(file: string): Promise<void> {
  const address = await createLab({ file });
  if (!window.open(address)) location.assign(address);
}

function download(): void {
  const link = Object.assign(create("a", ""), { download: fileName });
  linkToYAML(link, surface.text());
  link.click();
  URL.revokeObjectURL(link.href);
}
