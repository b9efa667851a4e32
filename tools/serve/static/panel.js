// The panel at the foot of the window: what is going on, and the controls of the whole page.

import { button, element } from "./dom.js";

const message = element("p", { className: "live-message", role: "status" });
const warning = element("p", { className: "live-warning", role: "alert" });
const controls = element("div", { className: "live-controls" });
const panel = element(
  "aside",
  { className: "live-panel", ariaLabel: "Live cells", hidden: true },
  warning,
  message,
  controls,
);
controls.append(button("Hide", () => (panel.hidden = true), { ariaLabel: "Hide this panel" }));
document.body.append(panel);

export function say(text, { isProblem = false, offer = "" } = {}) {
  panel.hidden = false;
  panel.classList.toggle("live-problem", isProblem);
  message.replaceChildren(text, " ", offer);
}

/** Show, above the messages, a problem that lasts. An empty text takes it away. */
export function warn(text, offer = "") {
  if ((warning.firstChild?.textContent ?? "") === text) return;
  warning.replaceChildren(...(text ? [text, " ", offer] : []));
  panel.hidden = !text && !message.textContent;
}

export function addControls(...buttons) {
  controls.prepend(...buttons);
}

/** Wrap an action so that its error is told to the reader. */
export function reporting(action) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      say(error.message, { isProblem: true });
    }
  };
}
