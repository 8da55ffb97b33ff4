import { callLab, openSocket, Refusal, type RefusalBody } from "./api";
import { config, say, watching } from "./config";
import { closest } from "./dom";
import type { Frame } from "./screen";
import { hideToast, toast, toastError } from "./toast";
import { abandon, onWake } from "./wake";

type Message =
  | { do: string }
  | { do: "seek" | "skip"; to: string }
  | { do: "speed"; speed: number }
  | { do: "namespace"; namespace: string }
  | { do: "break"; breakpoint: Record<string, string> }
  | { do: "branch"; branch: number; to: string }
  | { do: "command"; command: unknown };

const firstRetry = 200;
const longestRetry = 3000;

let socket: WebSocket | undefined;

onWake(() => abandon(socket));

export function send(message: Message): void {
  // A teacher who only looks into a learner's lab must not move it by a key.
  if (socket?.readyState !== WebSocket.OPEN || (watching && config.class?.role !== "following")) return;
  // The refusal of an earlier command would be taken for this one's.
  if (message.do === "command") hideToast();
  socket.send(JSON.stringify(message));
}

/** Gives a command to the object in whose details an event has happened. */
export function commandTarget(event: Event, command: object): void {
  send({ do: "command", command: { target: closest(event, "[data-target]")?.dataset.target, ...command } });
}

/** Keeps a connection to the lab. Each new one begins with a full frame, so nothing is missed. */
export function connect(show: (frame: Frame) => void, retry = firstRetry): void {
  const opened = openSocket("live", { lang: config.language });
  let expected: number | undefined;
  socket = opened;
  opened.onmessage = (event: MessageEvent<string>) => {
    const message: Frame | RefusalBody = JSON.parse(event.data);
    if ("error" in message) return toastError(new Refusal(message));
    if (message.full) showConnection();
    else if (message.number !== expected) return opened.close();
    expected = message.number + 1;
    show(message);
  };
  opened.onclose = () => reconnectAfter(expected === undefined ? 2 * retry : firstRetry, show);
}

/** A WebSocket does not tell why it is refused, so a request first asks whether the lab is still there. */
function reconnectAfter(wanted: number, show: (frame: Frame) => void): void {
  const wait = Math.min(wanted, longestRetry);
  if (wait > firstRetry) showConnection(say("offline"));
  const refused = (refusal: Refusal) => {
    if (!refusal.body.code?.startsWith("lab-")) reconnectAfter(2 * wait, show);
    else if (config.embed) location.reload();
    else showConnection(refusal.message);
  };
  setTimeout(() => callLab("", { method: "GET" }).then(() => connect(show, wait), refused), wait);
}

/** While something is wrong with the connection, the page says what, and looks as stale as it is. */
function showConnection(problem?: string): void {
  document.body.classList.toggle("offline", problem !== undefined);
  if (problem === undefined) hideToast();
  else toast(problem, true);
}
