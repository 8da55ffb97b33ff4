import { config } from "./config";
import { closest, create, element } from "./dom";
import { showLanes } from "./panels";

/** A Pod's life and the experiment open in a dialog, which makes way when it leads to a moment. */
export function startLanes(): void {
  const dialog = element<HTMLDialogElement>("lanes-dialog");
  let shown = "";
  const show = (query: string) => {
    shown = query;
    showLanes(`lanes:${query}`);
  };
  document.addEventListener("click", (event) => {
    const data = closest(event, "[data-lanes], [data-export], #lanes [data-seek]")?.dataset;
    if (data?.export) download(data.export);
    else if (data?.seek) dialog.close();
    else if (data) {
      show(data.lanes ?? "");
      dialog.showModal();
    }
  });
  dialog.addEventListener("input", (event) => {
    const query = new URLSearchParams(shown);
    query.set("search", closest<HTMLInputElement>(event, "#lanes-search")?.value ?? "");
    show(String(query));
  });
  dialog.addEventListener("close", () => {
    if (!dialog.open) showLanes("");
  });
}

function download(query: string): void {
  const href = `/api/labs/${config.lab}/record?${query}&lang=${config.language}`;
  Object.assign(create("a", ""), { href, download: "" }).click();
}
