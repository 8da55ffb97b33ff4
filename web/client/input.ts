import { closest } from "./dom";
import { closeSide, compare, inspect, openTab, runInTerminal } from "./panels";
import { commandTarget, send } from "./socket";

export function startInput(): void {
  document.addEventListener("click", onClick);
  document.addEventListener("submit", onSubmit);
  document.addEventListener("change", (event) => {
    const speed = closest<HTMLSelectElement>(event, "#speed");
    if (speed) send({ do: "speed", speed: Number(speed.value) });
  });
}

function onClick(event: MouseEvent): void {
  const control = closest(
    event,
    "[data-do], [data-command], [data-seek], [data-due], [data-select], [data-close], [data-run], [data-send], [data-compare], [data-open-tab]",
  );
  const data = control?.dataset;
  if (!data) return;
  if (data.do) send({ do: data.do });
  else if (data.command) send({ do: "command", command: JSON.parse(data.command) });
  else if (data.send) send(JSON.parse(data.send));
  else if (data.compare) compare(data.compare);
  else if (data.openTab) openTab(data.openTab);
  else if (data.run) runInTerminal(data.run);
  else if (data.seek) send({ do: "seek", to: data.seek });
  else if (data.due) send({ do: "skip", to: `${data.due}ms` });
  else if (control.closest("dialog")) control.closest("dialog")?.close();
  // A click that no pointer made is the keyboard's.
  else if (data.select) inspect(data.select, event.detail === 0);
  else closeSide();
}

/** The forms of the details panel each patch one field. */
function onSubmit(event: SubmitEvent): void {
  event.preventDefault();
  const form = closest<HTMLFormElement>(event, "[data-scale], [data-container]");
  if (!form) return;
  const value = String(new FormData(form).get("value")).trim();
  const name = form.dataset.container;
  const spec = name ? { template: { spec: { containers: [{ name, image: value }] } } } : { replicas: Number(value) };
  commandTarget(event, { patch: { spec } });
}
