import { call } from "./api";
import { element } from "./dom";

/** The form to join a class. The teacher's private link leads here too, with its key in the fragment. */
export function startJoining(): void {
  const form = element<HTMLFormElement>("join");
  const post = (route: string, body: unknown) => {
    const path = `/c/${encodeURIComponent(String(new FormData(form).get("code")).trim())}`;
    const done = () => {
      history.replaceState(null, "", path + location.search);
      location.reload();
    };
    const failed = (error: Error) => element("join-problem").replaceChildren(error.message);
    call(`${path}/${route}${location.search}`, { body: JSON.stringify(body) }).then(done, failed);
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    post("join", { name: new FormData(form).get("name") });
  });
  if (location.hash.length > 10) post("teach", { key: location.hash.slice(1) });
}
