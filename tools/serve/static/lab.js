// Buttons that open the reader's copy of a notebook in JupyterLab.

import { button } from "./dom.js";
import { reporting } from "./panel.js";
import { request } from "./server.js";

/** `prepare` is awaited before the copy is made. */
export function labButton(notebook, prepare = () => {}) {
  let isOpening = false;
  const openCopy = async () => {
    await prepare();
    const { address } = await (await request(`/copy/${notebook}`, {})).json();
    if (!open(address)) location.assign(address); // The browser allows no new tab.
  };
  const onclick = reporting(async (event) => {
    if (isOpening || event.detail > 1) return;
    isOpening = true;
    await openCopy().finally(() => (isOpening = false));
  });
  return button("Open in JupyterLab", onclick, { className: "live-lab" });
}

export function addAssignmentButtons() {
  for (const link of document.querySelectorAll('a.download[href$=".ipynb"]')) {
    const lab = labButton(link.pathname.replace(/^\/book\//, ""));
    lab.ariaLabel = `Open in JupyterLab: ${link.textContent}`;
    link.after(" ", lab);
  }
}
