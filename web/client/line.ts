import { commandHistory } from "./recall";

interface Actions {
  enter(text: string): void;
  complete(text: string): void;
  interrupt(typed: string): void;
  end(): void;
  clear(): void;
}

const mostRows = 12;

/** The line that is being typed, with a shell's keys. */
export class CommandLine {
  /** How far back in the history the line is, and what was typed before going there. */
  private depth = 0;
  private draft = "";

  constructor(
    private readonly area: HTMLTextAreaElement,
    private readonly actions: Actions,
  ) {
    area.addEventListener("input", () => this.fit());
    area.addEventListener("keydown", (event) => {
      if (!event.isComposing && !event.metaKey && !event.altKey && this.onKey(event)) event.preventDefault();
    });
  }

  focus(): void {
    this.area.focus({ preventScroll: true });
  }

  /** Gives back text that never reached the shell. */
  restore(text: string): void {
    this.set([text, this.area.value].filter(Boolean).join("\n"));
  }

  /** Fills in as much of a word as all choices share. It reports whether they are worth listing instead. */
  complete(asked: string, word: string, choices: string[]): boolean {
    if (asked !== this.beforeCaret() || choices.length === 0) return false;
    let shared = choices[0] ?? "";
    while (!choices.every((choice) => choice.startsWith(shared))) shared = shared.slice(0, -1);
    this.area.setRangeText(shared.slice(word.length), asked.length, asked.length, "end");
    return choices.length > 1 && shared === word;
  }

  private beforeCaret(): string {
    return this.area.value.slice(0, this.area.selectionStart);
  }

  /** Reports whether the key was taken. Tab on an empty line is not, so that the keyboard can leave. */
  private onKey(event: KeyboardEvent): boolean {
    const { value, selectionStart, selectionEnd } = this.area;
    const key = `${event.ctrlKey ? "^" : ""}${event.key}`;
    if (event.shiftKey) return false;
    if (key === "Enter") this.actions.enter(this.take().replace(/\n$/, ""));
    else if (key === "Tab" && value !== "") this.actions.complete(this.beforeCaret());
    else if (key === "ArrowUp" && !this.beforeCaret().includes("\n")) this.recall(1);
    else if (key === "ArrowDown" && !value.slice(selectionEnd).includes("\n")) this.recall(-1);
    else if (key === "^c" && selectionStart === selectionEnd && !getSelection()?.toString())
      this.actions.interrupt(this.take());
    else if (key === "^d" && value === "") this.actions.end();
    else if (key === "^l") this.actions.clear();
    else if (key === "^u") this.set(value.slice(selectionEnd));
    else return false;
    return true;
  }

  private take(): string {
    const text = this.area.value;
    this.depth = 0;
    this.set("");
    return text;
  }

  private recall(further: number): void {
    const history = commandHistory();
    if (this.depth === 0) this.draft = this.area.value;
    this.depth = Math.min(Math.max(this.depth + further, 0), history.length);
    this.set(history[history.length - this.depth] ?? this.draft);
  }

  private set(text: string): void {
    this.area.value = text;
    this.fit();
  }

  private fit(): void {
    this.area.rows = 1;
    const rowHeight = this.area.clientHeight || 1;
    this.area.rows = Math.min(Math.max(Math.round(this.area.scrollHeight / rowHeight), 1), mostRows);
    if (document.activeElement === this.area) this.area.scrollIntoView({ block: "nearest" });
  }
}
