import { config } from "./config";
import { element, markTargets, prefersStillness } from "./dom";
import { noteProgress } from "./progress";

let shownBefore = "";
let noted: string | undefined;

/** Points at what the beat is about, and keeps its latest part in view. */
export function showLesson(): void {
  const lesson = element("lesson");
  const preview = document.querySelector<HTMLElement>("#draft:not([hidden]) [data-points]");
  markTargets("pointed-at", JSON.parse((preview ?? lesson).dataset.points || "[]"));
  element("legend").classList.toggle("with-lesson", !lesson.hidden);
  const { name = "", outcome = "" } = lesson.dataset;
  if (name !== "" && outcome !== noted && !config.embed && (!config.class || config.class.role === "working"))
    noteProgress(name, config.lab, outcome);
  noted = outcome;
  const beat = lesson.querySelector(".beat");
  const shown = `${beat?.id} ${beat?.childElementCount} ${lesson.querySelector("#explanation") !== null}`;
  if (beat && shown !== shownBefore && shownBefore.startsWith(`${beat.id} `)) {
    const latest = beat.querySelector<HTMLElement>("#explanation") ?? (beat.lastElementChild as HTMLElement);
    beat.scrollTo({ top: latest.offsetTop, behavior: prefersStillness() ? "instant" : "smooth" });
  }
  shownBefore = shown;
}
