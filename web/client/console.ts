import { openSocket } from "./api";
import { say } from "./config";
import { create, element } from "./dom";
import { editOnce, flushFiles, refreshFiles } from "./editor";
import { CommandLine } from "./line";
import { keepNamespace, keptNamespace, remember } from "./recall";
import { Scrollback } from "./scrollback";

interface ShellEvent {
  type: string;
  text?: string;
  name?: string;
  choices?: string[];
}

type Keystroke = { do: "interrupt" | "end" | "edited" | "type" | "complete" | "namespace"; text?: string | undefined };

const containerPrompt = /(?<=^|\n)(?:\S[^\n]{0,80})?[#$>] $/;

/** One terminal: its connection to a shell on the server, its output and its command line. */
export class Console {
  readonly root = element<HTMLTemplateElement>("console").content.firstElementChild?.cloneNode(true) as HTMLElement;
  /** What is running, or "". */
  command = "";

  private readonly output = new Scrollback(this.root, this.part("output"));
  private readonly line = new CommandLine(this.part<HTMLTextAreaElement>("line"), {
    enter: (text) => this.enter(text),
    complete: (text) => this.send({ do: "complete", text }),
    interrupt: (text) => this.interrupt(text),
    end: () => this.send({ do: "end" }),
    clear: () => this.output.clear(),
  });
  private socket: WebSocket | undefined;
  /** Keystrokes leave in order, each after the connection is open and the editor's typing is saved. */
  private sent: Promise<unknown> = Promise.resolve();
  private editing = new AbortController();
  private namespace = keptNamespace();

  constructor(
    private readonly changed: () => void,
    private readonly switched: (namespace: string) => void,
  ) {
    this.root.addEventListener("click", (event) => this.onClick(event));
    this.ask("prompt");
  }

  get idle(): boolean {
    return this.command === "";
  }

  open(): void {
    this.connect();
    this.line.focus();
  }

  close(): void {
    this.socket?.close();
    this.root.remove();
  }

  echoClick(line: string): void {
    this.output.printCommand("$", line, say("terminal.clicked"));
  }

  useNamespace(name: string): void {
    if (name === this.namespace) return;
    this.namespace = name;
    if (this.socket) this.send({ do: "namespace", text: name });
    if (this.root.dataset.state === "prompt") this.ask("prompt");
  }

  private part<E extends HTMLElement = HTMLElement>(name: string): E {
    return this.root.querySelector(`.${name}`) as E;
  }

  private connect(): void {
    if (this.socket) return;
    const socket = openSocket("terminal", { namespace: this.namespace });
    this.socket = socket;
    this.sent = new Promise((ready) => {
      socket.addEventListener("open", ready);
      socket.addEventListener("close", ready);
    });
    socket.addEventListener("message", (event: MessageEvent<string>) => this.take(JSON.parse(event.data)));
    socket.addEventListener("close", () => {
      this.socket = undefined;
      const unread = [...this.part("queued").children].map((typed) => typed.textContent).join("\n");
      if (!this.idle || unread) this.output.note(say("terminal.lost"));
      if (unread) this.line.restore(unread);
      this.part("queued").replaceChildren();
      this.finish();
    });
  }

  private send(key: Keystroke): void {
    this.connect();
    this.sent = this.sent
      .then(() => (key.do === "type" ? flushFiles() : undefined))
      .then(() => this.socket?.readyState === WebSocket.OPEN && this.socket.send(JSON.stringify(key)));
  }

  enter(text: string): void {
    this.part("queued").append(create("div", text));
    this.output.follow();
    this.send({ do: "type", text });
  }

  private interrupt(typed: string): void {
    this.part("queued").replaceChildren();
    this.output.printCommand(this.part("prompt").textContent, `${typed}^C`);
    this.send({ do: "interrupt" });
  }

  private onClick(event: MouseEvent): void {
    const pressed = (event.target as Element).closest("button");
    if (pressed?.matches(".stop")) this.interrupt("");
    if (pressed?.matches(".example")) this.enter(pressed.textContent);
    if (getSelection()?.isCollapsed) this.line.focus();
  }

  private take({ type, text = "", name = "", choices = [] }: ShellEvent): void {
    switch (type) {
      case "prompt":
        if (!this.idle && name !== this.namespace) this.switchTo(name);
        this.finish();
        break;
      case "started":
        this.command = text || " ";
        remember(text);
        this.output.beginCommand();
        this.ask("running");
        this.changed();
        break;
      case "more":
        this.ask(type);
        break;
      case "waiting":
      case "running":
        if (!this.idle && this.root.dataset.state !== type) this.ask(type);
        break;
      case "echo":
        this.part("queued").firstElementChild?.remove();
        this.output.printCommand(this.part("prompt").textContent, text.replace(/\n$/, ""));
        if (!this.idle) this.part("prompt").textContent = "";
        break;
      case "out":
      case "err":
        this.print(text, type);
        break;
      case "note":
        this.output.note(say(`terminal.${text}`));
        break;
      case "clear":
        this.output.clear();
        break;
      case "redraw":
        this.output.redraw(text);
        break;
      case "edit":
        void this.edit(name, text);
        break;
      case "files":
        void refreshFiles();
        break;
      case "completions":
        if (this.line.complete(text, name, choices)) this.output.listChoices(choices);
        break;
    }
  }

  /** A container's prompt goes where this terminal's own would be. */
  private print(text: string, stream: "out" | "err"): void {
    const prompt = stream === "out" ? containerPrompt.exec(text)?.[0] : undefined;
    this.output.print(prompt ? text.slice(0, -prompt.length) : text, stream);
    if (prompt) this.part("prompt").textContent = prompt.trimEnd();
  }

  private switchTo(name: string): void {
    this.namespace = name;
    keepNamespace(name);
    this.switched(name);
  }

  private finish(): void {
    this.command = "";
    this.editing.abort();
    this.ask("prompt");
    this.changed();
  }

  private ask(state: "prompt" | "more" | "running" | "waiting" | "editing"): void {
    const place = this.namespace === "default" ? "" : `(${this.namespace}) `;
    this.output.keepingEnd(() => {
      this.root.dataset.state = state;
      this.part("prompt").textContent = state === "prompt" ? `${place}$` : state === "more" ? ">" : "";
    });
  }

  private async edit(title: string, text: string): Promise<void> {
    this.editing = new AbortController();
    const { signal } = this.editing;
    this.ask("editing");
    const edited = await editOnce(title, text, signal);
    if (signal.aborted) return;
    this.ask("running");
    this.send({ do: "edited", text: edited });
    this.line.focus();
  }
}
