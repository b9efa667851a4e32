// What stands under a cell: the book's output or that of a run, and a mark if it is out of date.
// An output's `basis` is all the code that led to it.

import { button, element } from "./dom.js";

export class Output {
  #live = element("div", { className: "live-output" });
  #liveBasis = null;
  isOutdated = false;

  constructor(box, name, bookBasis, refresh) {
    Object.assign(this, { box, name, bookBasis });
    this.stored = [...box.querySelectorAll(":scope > :not(figure), figure > :not(figcaption)")];
    this.alt = box.querySelector("img")?.alt;
    this.mark = element(
      "p",
      { className: "live-mark", hidden: true },
      "Out of date: the code has changed. ",
      button("Refresh", refresh, { ariaLabel: `Refresh the output of ${name}` }),
    );
    (box.querySelector("figure") ?? box).prepend(this.#live);
    box.prepend(this.mark);
  }

  /** Begin the output of a run. With no basis, it is the book's again. */
  begin(basis) {
    this.#liveBasis = basis;
    this.#live.replaceChildren();
    this.stored.forEach((node) => node.classList.toggle("live-replaced", basis !== null));
  }

  /** Replace the pieces from `start` on. They are HTML from the reader's own kernel. */
  show(start, pieces) {
    [...this.#live.children].slice(start).forEach((piece) => piece.remove());
    for (const innerHTML of pieces) {
      const piece = this.#live.appendChild(element("div", { innerHTML }));
      const alt = this.alt || `A figure from ${this.name}`;
      piece.querySelectorAll("img:not([alt])").forEach((image) => (image.alt = alt));
      const content = piece.firstElementChild;
      if (content?.matches("pre, .output")) {
        const { scrollWidth, clientWidth, scrollHeight, clientHeight } = content;
        if (scrollWidth > clientWidth || scrollHeight > clientHeight) content.tabIndex = 0;
        content.scrollTop = scrollHeight;
      }
    }
  }

  append(node) {
    this.#live.append(node);
  }

  /** Compare with the code as it now stands. */
  update(basis) {
    if (this.#liveBasis && this.#liveBasis !== basis && basis === this.bookBasis) this.begin(null);
    const hasContent = this.stored.length > 0 || this.#live.childElementCount > 0;
    this.isOutdated = hasContent && (this.#liveBasis ?? this.bookBasis) !== basis;
    this.box.classList.toggle("live-outdated", this.isOutdated);
    this.mark.hidden = !this.isOutdated;
  }
}
