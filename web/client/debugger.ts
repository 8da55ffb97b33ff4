import { closest } from "./dom";
import { send } from "./socket";

/** The forms of the breakpoints' panel each add one. */
export function startDebugger(): void {
  document.addEventListener("submit", (event) => {
    const form = closest<HTMLFormElement>(event, "[data-breakpoint]");
    if (!form) return;
    const value = String(new FormData(form).get("value")).trim();
    send({ do: "break", breakpoint: { [form.dataset.breakpoint ?? ""]: value } });
    if (form.querySelector("input")) form.reset();
  });
}
