import { callLab } from "./api";
import { element, linkToYAML } from "./dom";
import { toastError } from "./toast";

export function startKubeconfig(): void {
  element("kubeconfig").addEventListener("click", () => offer().catch(toastError));
}

/** The file holds the lab's secret, so it is downloaded and never shown: the page may be on a projector. */
async function offer(): Promise<void> {
  const { kubeconfig } = await callLab<{ kubeconfig: string }>("kubeconfig");
  linkToYAML(element<HTMLAnchorElement>("kubeconfig-file"), kubeconfig);
  element<HTMLDialogElement>("kubeconfig-dialog").showModal();
}
