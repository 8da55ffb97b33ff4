import { element } from "./dom";
import { takeScenario } from "./shelf";

/** Takes files that are dropped anywhere on the page, or picked. A dropped scenario opens as a lab instead. */
export function startDropping(take: (files: File[]) => void): void {
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    element("drop").hidden = event.type === "drop" || (event.type === "dragleave" && event.target === element("drop"));
    const files = [...event.dataTransfer.files];
    if (event.type === "drop") void takeScenario(files).then((taken) => taken || take(files));
  };
  for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, true);

  const picker = element<HTMLInputElement>("file-picker");
  picker.addEventListener("change", () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  });
}
