import { callLab, Refusal, type RefusalBody } from "./api";
import { clockText } from "./clock";
import { config, say } from "./config";
import { all, create, element, linkToYAML, parse } from "./dom";
import { flushFiles } from "./files";
import { toastError } from "./toast";

interface Offer {
  short: string;
  long: string;
  embed: string;
  /** Simulated milliseconds. */
  opens: number;
  qr: string;
  snippet: string;
  file: string;
  fileName: string;
  secrets?: string[];
  loopback: boolean;
  days: number;
  problem?: RefusalBody;
}

const mostSecretsNamed = 6;

/** Counts the requests, so that a slow answer does not replace a later one. */
let asked = 0;

export function startSharing(): void {
  if (config.embed) return;
  element("share").addEventListener("click", () => open().catch(toastError));
  element("share-at").addEventListener("change", () => load().catch(showProblem));
  for (const button of all("[data-copy]")) button.addEventListener("click", () => copy(button));
  const qr = element("qr");
  const enlarge = (large: boolean) => Object.assign(qr, { ariaPressed: String(large) });
  qr.addEventListener("click", () => enlarge(qr.ariaPressed !== "true"));
  element("share-dialog").addEventListener("close", () => enlarge(false));
}

const choice = (state: string) => element("share-at").querySelector(`input${state}`) as HTMLInputElement;

async function open(): Promise<void> {
  choice('[value="now"]').checked = true;
  await flushFiles();
  await load();
  element<HTMLDialogElement>("share-dialog").showModal();
  element<HTMLInputElement>("link-short").select();
}

async function load(): Promise<void> {
  const [turn, at] = [++asked, choice(":checked").value];
  const offer = await callLab<Offer>(`share?${new URLSearchParams({ at, lang: config.language })}`);
  if (turn !== asked) return;
  element("share-dialog").dataset.at = at;
  if (at === "now") element("share-clock").textContent = clockText(offer.opens);
  showOffer(offer);
}

/** Opens the dialog for the text of a scenario, in place of the lab. */
export async function shareDraft(body: string): Promise<void> {
  showOffer(await callLab<Offer>(`draft/share?lang=${config.language}`, { body }));
  element("share-dialog").dataset.at = "draft";
  element<HTMLDialogElement>("share-dialog").showModal();
  element<HTMLInputElement>("link-short").select();
}

function showOffer(offer: Offer): void {
  showLinks(offer);
  showFile(offer);
  showSecrets(offer.secrets ?? []);
  element("loopback").hidden = !offer.loopback;
  element("share-problem").hidden = !offer.problem;
  if (offer.problem) element("share-problem").textContent = new Refusal(offer.problem).message + say("share.fileOnly");
}

/** The links that are shown are still those of the earlier choice, so that is chosen again. */
function showProblem(error: Error): void {
  choice(`[value="${element("share-dialog").dataset.at}"]`).checked = true;
  Object.assign(element("share-problem"), { textContent: error.message, hidden: false });
}

function showLinks(offer: Offer): void {
  const fields = { "link-short": offer.short, "link-long": offer.long, "link-embed": offer.snippet };
  for (const [id, value] of Object.entries(fields)) {
    element<HTMLInputElement>(id).value = value;
    for (const button of all<HTMLButtonElement>(`[data-copy="${id}"]`)) button.disabled = value === "";
  }
  element("qr").hidden = offer.qr === "";
  element("qr-code").replaceChildren(parse(offer.qr));
  element("qr-address").textContent = offer.short.replace(/^http:\/\//, "");
  const date = new Date(Date.now() + offer.days * 86_400_000).toLocaleDateString(config.language, {
    dateStyle: "long",
  });
  element("link-life").textContent = offer.short && say(offer.days > 0 ? "share.expires" : "share.lasts", { date });
  Object.assign(element("embed-preview"), { href: `${offer.embed}?lang=${config.language}`, hidden: !offer.embed });
}

function showFile(offer: Offer): void {
  const link = element<HTMLAnchorElement>("share-file");
  linkToYAML(link, offer.file);
  link.download = offer.fileName;
  element("file-title").textContent = offer.fileName;
}

function showSecrets(names: string[]): void {
  element("secrets").classList.toggle("grave", names.length > 0);
  const more = names.length > mostSecretsNamed ? `+${names.length - mostSecretsNamed}` : "";
  element("secret-names").replaceChildren(
    ...names.slice(0, mostSecretsNamed).map((name) => create("code", name)),
    more,
  );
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
