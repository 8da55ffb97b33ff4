/** A gap this long between two ticks means that the computer has slept. */
const sleep = 20_000;

/** Calls back when the network returns or the computer wakes. A socket may be dead by then, and take a minute to say so. */
export function onWake(wake: () => void): void {
  let ticked = Date.now();
  addEventListener("online", wake);
  setInterval(() => {
    if (document.hidden) return;
    if (Date.now() - ticked > sleep) wake();
    ticked = Date.now();
  }, 2000);
}

/** Gives an open socket up at once, without waiting for the other side. */
export function abandon(socket: WebSocket | undefined): void {
  if (socket?.readyState !== WebSocket.OPEN) return;
  const closed = socket.onclose;
  Object.assign(socket, { onclose: null, onmessage: null }).close();
  closed?.call(socket, new CloseEvent("close"));
}
