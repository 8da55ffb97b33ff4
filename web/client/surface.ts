import { create } from "./dom";

/** A line to be pointed out. */
export interface Mark {
  line: number;
  tone: "bad" | "waiting";
  message: string;
}

/** What is typed into: CodeMirror, or a text area. */
export interface Surface {
  text(): string;
  /** Shows another text, with a history of its own. */
  show(text: string): void;
  /** Changes the text as typing would, so that it can be undone. */
  replace(text: string): void;
  mark(marks: Mark[]): void;
  cursor(): number;
  /** Scrolls no more than it takes to show the cursor, if it can. */
  reveal?(): void;
  select(from: number, to: number): void;
  focus(): void;
}

/** The surface of a program that was built without CodeMirror, and of any other until that has loaded. */
export function textArea(area: HTMLTextAreaElement, gutter: HTMLElement, edited: () => void): Surface {
  let numbering = 0;

  function mark(marks: Mark[]): void {
    cancelAnimationFrame(numbering);
    const tones = new Map(marks.map(({ line, tone }) => [line, tone]));
    const pieces: (string | HTMLElement)[] = [""];
    for (const [i] of area.value.split("\n").entries()) {
      const tone = tones.get(i + 1);
      if (tone) pieces.push(create("mark", String(i + 1), tone), "\n");
      else pieces[pieces.length - 1] += `${i + 1}\n`;
    }
    gutter.replaceChildren(...pieces);
    gutter.scrollTo(0, area.scrollTop);
  }

  // Unlike setting the value, this keeps the browser's history of undo.
  const type = (text: string) => document.execCommand("insertText", false, text);

  area.addEventListener("scroll", () => gutter.scrollTo(0, area.scrollTop));
  area.addEventListener("input", () => {
    cancelAnimationFrame(numbering);
    numbering = requestAnimationFrame(() => mark([]));
    edited();
  });
  area.addEventListener("keydown", (event) => {
    if (event.isComposing || event.shiftKey) return;
    if (event.key === "Tab" && area.selectionStart === area.selectionEnd) type("  ");
    else if (event.key === "Enter") type(`\n${indentationAt(area.value, area.selectionStart)}`);
    else return;
    event.preventDefault();
  });

  return {
    text: () => area.value,
    show(text) {
      area.value = text;
      area.setSelectionRange(0, 0);
      area.scrollTo(0, 0);
      mark([]);
    },
    replace(text) {
      area.focus();
      area.select();
      type(text);
    },
    mark,
    cursor: () => area.selectionStart,
    select(from, to) {
      area.setSelectionRange(from, to);
      const linesAbove = area.value.slice(0, from).split("\n").length - 1;
      area.scrollTop = linesAbove * Number.parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 2;
    },
    focus: () => area.focus(),
  };
}

function indentationAt(text: string, position: number): string {
  const line = text.slice(0, position).split("\n").at(-1) ?? "";
  return " ".repeat(/^ *(- +)?/.exec(line)?.[0].length ?? 0);
}
