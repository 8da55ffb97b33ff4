import { call, type Refusal } from "./api";
import { config, say } from "./config";
import { closest, element } from "./dom";
import { toast, toastError } from "./toast";

type Source = {
  scenario?: string;
  seed?: number;
  link?: string;
  file?: string;
  fileName?: string;
  copy?: string;
  restart?: string;
};

export async function createLab(source: Source): Promise<string> {
  const lab = await call<{ id: string }>("/api/labs", { body: JSON.stringify(source) });
  return `/labs/${lab.id}`;
}

export async function goToNew(source: Source): Promise<void> {
  location.assign(await createLab(source));
}

/** Makes the lab of an embedded view, which stays in this page and is known to nothing else. */
export async function openEmbedded(): Promise<void> {
  const body = JSON.stringify({ link: config.embed, embedded: true });
  try {
    const { id, token } = await call<{ id: string; token: string }>("/api/labs", { body });
    Object.assign(config, { lab: id, token });
  } catch (error) {
    showFailure(error as Refusal);
  }
}

function showFailure(refusal: Refusal): void {
  if (document.getElementById("door")) {
    element("door-title").textContent = say("cannotOpen");
    element("door-problem").textContent = refusal.message;
    element("door-fresh").hidden = false;
  } else {
    toast(refusal.message, true);
  }
}

/** The address of a script's lab carries its token, and gives the lab to the first browser that comes. */
async function claim(lab: string, token: string): Promise<boolean> {
  const init = { headers: { Authorization: `Bearer ${token}` } };
  const reply = await call<{ claimed: boolean }>(`/api/labs/${lab}/claim`, init).catch(() => undefined);
  return reply?.claimed ?? false;
}

/** Opens what the address names: a link, someone's lab, or the first scenario. */
export async function openFromAddress(): Promise<void> {
  // Correcting a long link changes only the fragment, which loads no page.
  addEventListener("hashchange", () => location.reload());
  const lab = /^\/labs\/([^/]+)/.exec(location.pathname)?.[1];
  try {
    if (lab === undefined) {
      location.replace(await createLab(location.pathname === "/" ? {} : { link: location.href }));
    } else if (location.hash !== "" && (await claim(lab, location.hash.slice(1)))) {
      location.reload();
    } else {
      location.replace(await createLab({ copy: lab }));
    }
  } catch (error) {
    showFailure(error as Refusal);
  }
}

/** Wires the buttons that lead to a new lab. */
export function startOpeners(): void {
  document.addEventListener("click", (event) => {
    const button = closest(event, "[data-scenario], #start-over");
    if (!button) return;
    const scenario = button.dataset.scenario;
    const seed = button.dataset.seed ? Number(button.dataset.seed) : undefined;
    if (config.embed) location.reload();
    else goToNew(scenario ? { scenario, seed } : { restart: config.lab }).catch(toastError);
  });
}
