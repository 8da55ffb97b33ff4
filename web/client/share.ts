import { callLab } from "./api";
import { say } from "./config";
import { all, element } from "./dom";
import { toastError } from "./toast";

export function startSharing(): void {
  element("share").addEventListener("click", () => share().catch(toastError));
  for (const button of all("[data-copy]")) button.addEventListener("click", () => copy(button));
}

async function share(): Promise<void> {
  const links = await callLab<{ short: string; long: string; loopback: boolean }>("links");
  element<HTMLInputElement>("link-short").value = links.short;
  element<HTMLInputElement>("link-long").value = links.long;
  element("loopback").hidden = !links.loopback;
  element<HTMLDialogElement>("share-dialog").showModal();
  element<HTMLInputElement>("link-short").select();
}

async function copy(button: HTMLElement): Promise<void> {
  const field = element<HTMLInputElement>(button.dataset.copy ?? "");
  field.select();
  // A room is served over plain HTTP, where the clipboard API is missing.
  if (isSecureContext) await navigator.clipboard.writeText(field.value);
  else document.execCommand("copy");
  const label = button.textContent;
  if (label === say("copied")) return;
  button.textContent = say("copied");
  setTimeout(() => Object.assign(button, { textContent: label }), 1500);
}
