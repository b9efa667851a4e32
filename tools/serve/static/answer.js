// The cell in which the reader answers an exercise, and the verdicts of its checks.

import { Cell } from "./cell.js";
import { button, element } from "./dom.js";

const SIGNS = { right: "✓", wrong: "✗", open: "○" };
const LINE_OF_CODE =
  /^(import \w|from \S+ import |(def|class) \w+[(:]|(for|while|if) .*:$|[\w.]+\(|[\w, ]+ = )/m;

export class Answer extends Cell {
  #wasChecked = false;

  /** An exercise that gives no starting code may be answered in words. */
  constructor(box, index, place, actions, { mayBeProse }) {
    const cell = element("div", { className: "cell" }, element("div", { className: "cell_input" }));
    box.prepend(cell);
    super(cell, index, place, actions);
    this.mayBeProse = mayBeProse;
    this.checks = JSON.parse(box.dataset.checks);
    this.hint = box.querySelector(".hint");
  }

  get #isProse() {
    return this.mayBeProse && !LINE_OF_CODE.test(this.source);
  }

  isSeenBy(later) {
    return super.isSeenBy(later) && this.isEdited && !this.#isProse;
  }

  stepTo(target) {
    return { ...super.stepTo(target), may_be_prose: this.mayBeProse };
  }

  mount() {
    const placeholder = "Your answer, in words or in code";
    super.mount("", this.mayBeProse ? { value: "", mode: null, placeholder } : {});
    if (this.checks.length) {
      this.controls.firstChild.after(this.makeButton("Check", () => this.#check(), "live-run"));
    }
    this.editor.on("change", () => {
      const mode = this.#isProse ? null : "python";
      if (mode !== this.editor.getOption("mode")) this.editor.setOption("mode", mode);
    });
  }

  // An empty editor stands for the empty starting code.
  read() {
    return super.read() || (this.mayBeProse ? this.place.book : "");
  }

  write(text) {
    super.write(this.mayBeProse && text === this.place.book ? "" : text);
  }

  refresh() {
    return this.#wasChecked ? this.#check() : super.refresh();
  }

  showVerdicts(verdicts) {
    const items = verdicts.map(({ expression, verdict, words }) =>
      element(
        "li",
        { className: `live-${verdict}` },
        element("span", { ariaHidden: "true" }, SIGNS[verdict]),
        element("span", {}, element("code", {}, expression), ` ${words}`),
      ),
    );
    const box = element("div", { className: "live-verdicts" }, element("ul", {}, ...items));
    if (!this.hint.open && verdicts.some(({ verdict }) => verdict !== "right")) {
      const offer = button("Show the hint", () => {
        this.hint.open = true;
        this.hint.querySelector("summary").focus();
        offer.remove();
      });
      box.append(offer);
    }
    this.output.append(box);
  }

  #check() {
    this.#wasChecked = true;
    return this.actions.run(this, { checks: this.checks });
  }
}
