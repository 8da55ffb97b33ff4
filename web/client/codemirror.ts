// The entry point of a bundle of its own, which make builds and which is not committed.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorSelection, EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  GutterMarker,
  gutterLineClass,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Mark, Surface } from "./surface";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--code-key)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: [tags.labelName, tags.typeName, tags.special(tags.string)], color: "var(--code-anchor)" },
  { tag: tags.meta, color: "var(--code-anchor)", fontWeight: "700" },
  { tag: tags.comment, color: "var(--soft)", fontStyle: "italic" },
  { tag: tags.punctuation, color: "var(--soft)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "inherit", scrollbarWidth: "thin" },
  ".cm-content": { padding: "0.55rem 0", caretColor: "var(--ink) !important" },
  ".cm-line": { padding: "0 0.6rem 0 0.4rem" },
  ".cm-gutters": { border: "0", background: "var(--code-bg)", color: "var(--soft)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.2rem", padding: "0 0.4rem" },
  ".cm-activeLine": { background: "none" },
  "&.cm-focused .cm-activeLine:not(.bad, .waiting)": { background: "color-mix(in srgb, var(--act) 7%, transparent)" },
  ".cm-placeholder": { color: "var(--soft)", whiteSpace: "pre-wrap" },
  ".cm-specialChar": { color: "var(--wait)" },
  ".bad": { background: "var(--bad-bg)" },
  ".waiting": { background: "var(--wait-bg)" },
  ".cm-gutterElement.bad": { background: "var(--bad)", color: "var(--card)", fontWeight: "700" },
  ".cm-gutterElement.waiting": { color: "var(--wait)", fontWeight: "700" },
  ".cm-searchMatch": { background: "color-mix(in srgb, var(--act) 25%, transparent)" },
  ".cm-searchMatch-selected": { outline: "1px solid var(--act)" },
  ".cm-panels": { borderColor: "var(--line)", background: "var(--well)", color: "inherit" },
  ".cm-panel.cm-search label": { display: "none" },
  ".cm-panel.cm-search [name=close]": { color: "inherit" },
  ".cm-button, .cm-textfield": {
    border: "1px solid var(--line)",
    borderRadius: "0.4rem",
    background: "var(--card)",
    color: "inherit",
    fontSize: "inherit",
  },
});

const setMarks = StateEffect.define<Mark[]>();

/** A mark follows its line, and goes once that line is edited. */
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { changes, effects, startState, state }) {
    const wanted = effects.find((effect) => effect.is(setMarks))?.value as Mark[] | undefined;
    if (!wanted) {
      const untouched = (from: number) => !changes.touchesRange(from, startState.doc.lineAt(from).to);
      return shown.update({ filter: untouched }).map(changes);
    }
    const lines = [...new Map(wanted.map((mark) => [Math.min(mark.line, state.doc.lines), mark]))];
    const decorate = ({ tone, message }: Mark) => Decoration.line({ class: tone, attributes: { title: message } });
    return Decoration.set(
      lines.map(([line, mark]) => decorate(mark).range(state.doc.line(line).from)),
      true,
    );
  },
  provide: (field) => [
    EditorView.decorations.from(field),
    gutterLineClass.from(field, (lines) => {
      const numbers = [];
      for (const at = lines.iter(); at.value; at.next()) numbers.push(new Tone(at.value.spec.class).range(at.from));
      return RangeSet.of(numbers);
    }),
  ],
});

class Tone extends GutterMarker {
  constructor(override readonly elementClass: string) {
    super();
  }
}

/** Takes the place of a text area, and its name and placeholder. phrases translate the panel for searching. */
export function codeMirror(area: HTMLTextAreaElement, phrases: Record<string, string>, edited: () => void): Surface {
  const extensions = [
    yaml(),
    syntaxHighlighting(colours),
    theme,
    marks,
    lineNumbers(),
    history(),
    search(),
    bracketMatching(),
    highlightActiveLine(),
    highlightSpecialChars({ addSpecialChars: /[\u00a0\u2060]/ }),
    indentUnit.of("  "),
    placeholder(area.placeholder),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
    EditorState.phrases.of(phrases),
    EditorView.contentAttributes.of({ id: area.id, "aria-label": area.ariaLabel ?? "" }),
    EditorView.updateListener.of((update) => update.docChanged && edited()),
  ];
  const stateOf = (doc: string) => EditorState.create({ doc, extensions });

  // In a shadow root CodeMirror adopts its style sheets; in the document it would need inline ones to be allowed.
  const host = document.createElement("div");
  const root = host.attachShadow({ mode: "open" });
  area.parentElement?.replaceChildren(host);
  const view = new EditorView({ root, parent: root, state: stateOf(area.value) });

  return {
    text: () => view.state.doc.toString(),
    show(text) {
      view.setState(stateOf(text));
      view.scrollDOM.scrollTo(0, 0);
    },
    replace: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    mark: (wanted) => view.dispatch({ effects: setMarks.of(wanted) }),
    cursor: () => view.state.selection.main.head,
    reveal: () =>
      view.dispatch({ effects: EditorView.scrollIntoView(view.state.selection.main.head, { yMargin: 24 }) }),
    select(from, to) {
      const effects = EditorView.scrollIntoView(from, { y: "center" });
      view.dispatch({ selection: EditorSelection.single(to, from), effects });
    },
    focus: () => view.focus(),
  };
}
