import { create } from "./dom";

/** In characters. Older output is dropped. */
const longestScrollback = 300_000;
/** Longer pieces are not searched for words to colour. */
const longestColoured = 20_000;

const tones: [string, RegExp][] = [
  ["good", /^(Running|Ready|Completed|Complete|Active|Bound)$/],
  ["waiting", /^(Pending|ContainerCreating|PodInitializing|Terminating|SchedulingGated|Warning)$/],
  ["bad", /^(\w*BackOff|Err[A-Z]\w+|Error|Failed\w*|NotReady|OOMKilled|Evicted|OutOf\w+|Unhealthy)$/],
];

/** A word of a table: one with two spaces or a line's edge on each side. */
const cell = /((?<=^| {2})[A-Z]\w+(?= {2}|$))/m;

/** What a terminal has printed. Everything goes in as text. */
export class Scrollback {
  private size = 0;
  /** What the running command has drawn over itself. */
  private drawing: HTMLElement | undefined;

  constructor(
    private readonly scroller: HTMLElement,
    private readonly log: HTMLElement,
  ) {}

  follow(): void {
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  /** Makes a change, and stays at the end unless the reader has scrolled away from it. */
  keepingEnd(change: () => void): void {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    change();
    if (scrollHeight - scrollTop - clientHeight < clientHeight / 4) this.follow();
  }

  beginCommand(): void {
    this.drawing = undefined;
  }

  print(text: string, stream: "out" | "err"): void {
    const kind = stream === "err" && /^(Warning|Defaulted|No resources)/.test(text) ? "aside" : stream;
    const piece = create("span", "", kind);
    piece.append(...(stream === "out" ? coloured(text) : [text]));
    this.append(piece);
  }

  printCommand(prompt: string, text: string, remark = ""): void {
    const line = create("div", "", remark ? "typed clicked" : "typed");
    line.append(
      create("span", prompt && `${prompt} `, "sign"),
      text,
      create("span", remark && `  # ${remark}`, "remark"),
    );
    this.append(line);
  }

  note(text: string): void {
    this.append(create("div", text, "note"));
  }

  listChoices(choices: string[]): void {
    this.append(create("div", choices.map((choice) => choice.trim()).join("   "), "choices-listed"));
    this.follow();
  }

  redraw(text: string): void {
    const drawing = create("div", "", "out");
    drawing.append(...coloured(text));
    if (this.drawing?.isConnected) this.drop(this.drawing);
    this.drawing = drawing;
    this.append(drawing);
  }

  clear(): void {
    this.log.replaceChildren();
    this.size = 0;
  }

  private drop(piece: Element): void {
    this.size -= piece.textContent.length;
    piece.remove();
  }

  private append(piece: HTMLElement): void {
    this.keepingEnd(() => {
      this.log.append(piece);
      this.size += piece.textContent.length;
      while (this.size > longestScrollback && this.log.firstElementChild !== piece)
        this.drop(this.log.firstElementChild as Element);
    });
  }
}

function coloured(text: string): (string | HTMLElement)[] {
  if (text.length > longestColoured) return [text];
  return text.split(cell).map((part, i) => {
    const tone = i % 2 === 1 && tones.find(([, words]) => words.test(part))?.[0];
    if (!tone) return part;
    const word = create("span", part);
    word.dataset.tone = tone;
    return word;
  });
}
