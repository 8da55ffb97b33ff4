import { call, callLab, Refusal, type RefusalBody, socketAt } from "./api";
import { config, say } from "./config";
import { all, closest, element, markTargets, parse } from "./dom";
import { goToNew } from "./door";
import { keepingFocus } from "./focus";
import { morph } from "./morph";
import { send } from "./socket";
import { toast, toastError } from "./toast";
import { abandon, onWake } from "./wake";

interface News {
  view: string;
  html: string;
  pointing: string;
}

const retry = 1000;

let socket: WebSocket | undefined;
let pointing = "";

/** Wires the button that starts a class, and in a class everything else. */
export function startClass(): void {
  document.addEventListener("click", (event) => {
    if (!closest(event, "[data-start-class]")) return;
    callLab<{ code: string }>("class").then(({ code }) => location.assign(`/c/${code}#desk`), toastError);
  });
  if (!config.class) return;
  // The scenario menu and Start over would lead out of the class.
  document.addEventListener("click", onClick, true);
  document.addEventListener("submit", onSubmit);
  if (config.class.role === "projector") document.addEventListener("keydown", onClickerKey, true);
  if (location.hash === "#desk") element<HTMLDialogElement>("desk-dialog").showModal();
  history.replaceState(null, "", location.pathname + location.search);
  connect(config.class.code);
  onWake(() => abandon(socket));
}

function connect(code: string): void {
  const query = new URLSearchParams(location.search);
  query.set("lang", config.language);
  socket = socketAt(`/c/${code}/live?${query}`);
  socket.onmessage = (event: MessageEvent<string>) => {
    const news: News | RefusalBody = JSON.parse(event.data);
    if ("error" in news) toastError(new Refusal(news));
    else if (news.view !== config.class?.view) location.reload();
    else show(news);
  };
  socket.onclose = () => setTimeout(() => connect(code), retry * (1 + Math.random()));
}

function show(news: News): void {
  document.body.dataset.news = String(Number(document.body.dataset.news ?? 0) + 1);
  keepingFocus(() => {
    for (const part of [...parse(news.html).children]) morph(element(part.id), part);
  });
  pointing = news.pointing;
  showPointing();
}

/** Outlines what the teacher has opened. */
export function showPointing(): void {
  markTargets("shown-by-teacher", [pointing]);
}

export function pointForClass(target: string): void {
  if (config.class?.role === "teacher") act({ do: "point", target });
}

function act(action: Record<string, unknown>): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(action));
  else if (action.do !== "point") toast(say("offline"));
}

function onClick(event: MouseEvent): void {
  const control = closest(
    event,
    "[data-class], [data-replay], [data-scenario], #start-over, #open-desk, #private-link",
  );
  if (!control) return;
  event.stopPropagation();
  const { class: action, confirm: question, replay, scenario } = control.dataset;
  if (action) {
    if (!question || confirm(question)) act(JSON.parse(action));
  } else if (replay) goToNew({ copy: replay }).catch(toastError);
  else if (scenario) act({ do: "show", text: scenario });
  else if (control.id === "start-over") act({ do: "again" });
  else if (control.id === "open-desk") element<HTMLDialogElement>("desk-dialog").showModal();
  else if (control.id === "private-link") showPrivateLink().catch(toastError);
}

async function showPrivateLink(): Promise<void> {
  const { link } = await call<{ link: string }>(`/c/${config.class?.code}/key`, {});
  for (const hidden of all(".private [hidden]")) hidden.hidden = false;
  Object.assign(element<HTMLInputElement>("link-private"), { value: link }).select();
}

function onSubmit(event: SubmitEvent): void {
  const form = closest<HTMLFormElement>(event, "[data-class-form]");
  if (!form) return;
  const { fault, ...fields } = Object.fromEntries(new FormData(form));
  const [text, target] = String(fault).split(" ");
  act({ do: form.dataset.classForm, ...fields, ...(fault ? { text, target } : {}) });
}

/** A clicker's forward key does what comes next: the question, the lesson's next part, or a step. */
function onClickerKey(event: KeyboardEvent): void {
  const buttons: Record<string, string[]> = {
    PageDown: ["#class-buttons .primary", '#lesson-main[data-send*="beat"]', "#forward"],
    PageUp: ["#back"],
    b: ["#play"],
    ".": ["#play"],
  };
  const key = { ArrowRight: "PageDown", ArrowLeft: "PageUp" }[event.key] ?? event.key;
  const button = buttons[key]?.flatMap((selector) => all(selector))[0];
  if (!button) return;
  event.preventDefault();
  event.stopPropagation();
  if (button.dataset.do) send({ do: button.dataset.do });
  else button.click();
}
