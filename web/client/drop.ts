import { element } from "./dom";

/** Takes files that are dropped anywhere on the page, or picked. */
export function startDropping(take: (files: File[]) => void): void {
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    element("drop").hidden = event.type === "drop" || (event.type === "dragleave" && event.target === element("drop"));
    if (event.type === "drop") take([...event.dataTransfer.files]);
  };
  for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, true);

  const picker = element<HTMLInputElement>("file-picker");
  picker.addEventListener("change", () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  });
}
