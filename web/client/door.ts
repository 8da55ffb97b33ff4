import { call, type Refusal } from "./api";
import { config, say } from "./config";
import { closest, element } from "./dom";
import { toastError } from "./toast";

type Source = { scenario?: string; link?: string; copy?: string; restart?: string };

async function createLab(source: Source): Promise<string> {
  const lab = await call<{ id: string }>("/api/labs", { body: JSON.stringify(source) });
  return `/labs/${lab.id}`;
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
    element("door-title").textContent = say("cannotOpen");
    element("door-problem").textContent = (error as Refusal).message;
    element("door-fresh").hidden = false;
  }
}

/** Wires the buttons that lead to a new lab. */
export function startOpeners(): void {
  document.addEventListener("click", (event) => {
    const button = closest(event, "[data-scenario], #start-over");
    if (!button) return;
    const scenario = button.dataset.scenario;
    createLab(scenario ? { scenario } : { restart: config.lab }).then((path) => location.assign(path), toastError);
  });
}
