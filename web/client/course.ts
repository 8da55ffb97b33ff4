import { say } from "./config";
import { all, closest, element } from "./dom";
import { goToNew } from "./door";
import { readProgress } from "./progress";
import { toastError } from "./toast";

export function startCourse(): void {
  // Coming back by the browser's Back button runs no script anew.
  addEventListener("pageshow", showProgress);
  document.addEventListener("click", (event) => {
    const card = closest(event, "[data-study]");
    if (card) study(card).catch(toastError);
  });
}

function showProgress(): void {
  const progress = readProgress();
  for (const card of all(".course-card")) {
    const { outcome, lab } = progress.get(card.dataset.study ?? "") ?? {};
    card.dataset.standing = outcome ?? (lab ? "begun" : "");
    card.ariaDescription = say(`course.${card.dataset.standing}`);
  }
  const lessons = all("#lessons .course-card");
  const left = lessons.filter((card) => card.dataset.standing !== "finished");
  const next =
    left.find((card) => card.dataset.standing === "begun") ??
    left[0] ??
    all('#challenges .course-card:not([data-standing="solved"])')[0] ??
    lessons[0];
  const [done, count] = [lessons.length - left.length, lessons.length];
  const goOn = element("go-on");
  goOn.dataset.study = next?.dataset.study;
  goOn.toggleAttribute("data-varies", next?.hasAttribute("data-varies") ?? false);
  const title = next?.querySelector("strong")?.textContent ?? "";
  goOn.textContent = say(progress.size === 0 ? "course.begin" : "course.goOn", { title });
  const [bar, words] = element("how-far").children;
  Object.assign(bar ?? {}, { max: count, value: done });
  words?.replaceChildren(say("course.done", { done, count }));
}

/** Goes back to the lab in which it is under way, if the server still has that. */
async function study(card: HTMLElement): Promise<void> {
  const scenario = card.dataset.study ?? "";
  const lab = readProgress().get(scenario)?.lab;
  if (lab && (await fetch(`/api/labs/${encodeURIComponent(lab)}`)).ok) {
    location.assign(`/labs/${encodeURIComponent(lab)}`);
  } else {
    const seed = card.hasAttribute("data-varies") ? Math.floor(Math.random() * 1e6) : undefined;
    await goToNew({ scenario, seed });
  }
}
