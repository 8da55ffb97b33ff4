import { closest } from "./dom";
import { commandTarget, send } from "./socket";

/** The forms of an autoscaler's bounds and of the chaos mode. */
export function startSettings(): void {
  document.addEventListener("submit", (event) => {
    const form = closest<HTMLFormElement>(event, "[data-bounds], #chaos");
    if (!form) return;
    const fields = new FormData(form);
    const text = (name: string) => String(fields.get(name));
    if (form.id === "chaos") {
      const faults = text("faults").split(",").filter(Boolean);
      const chaos = { every: text("every"), lasts: text("lasts"), faults, seed: Number(text("seed")) };
      send({ do: "command", command: { chaos } });
    } else {
      const spec = { minReplicas: Number(text("minReplicas")), maxReplicas: Number(text("maxReplicas")) };
      commandTarget(event, { patch: { spec } });
    }
  });
}
