// The saved work that has no cell to go into, shown under the page's title.

import { button, count, element } from "./dom.js";
import { reporting, say } from "./panel.js";

export class LeftOvers {
  entries = [];
  #box = element("section", { className: "live-left-overs", hidden: true, tabIndex: -1 });

  constructor(after, onDelete) {
    this.onDelete = onDelete;
    this.#box.ariaLabel = "Work that has no cell";
    after.after(this.#box);
  }

  show(entries) {
    const known = this.entries.map((entry) => entry.id);
    const nNew = entries.filter((entry) => !known.includes(entry.id)).length;
    if (!nNew && entries.length === known.length) return;
    this.entries = entries;
    this.#box.hidden = !entries.length;
    this.#box.replaceChildren(
      element("p", {}, element("strong", {}, "Work that has no cell.")),
      element("p", {}, "It stays here, and in your download, until you delete it."),
      ...entries.map((entry) => this.#item(entry)),
    );
    if (nNew) {
      const offer = button("Show", () => this.#box.focus(), { ariaLabel: "Show that work" });
      const what = `${count(nNew, "piece")} of your work`;
      say(`There is no cell for ${what}. It is kept under the title.`, { isProblem: true, offer });
    }
  }

  #item(entry) {
    const { name, question, book } = entry.place;
    const why = entry.is_aside
      ? "A later version, from another tab, has taken the cell."
      : "The book has changed since.";
    const copy = reporting(async () => {
      await navigator.clipboard.writeText(entry.text);
      say("Copied.");
    });
    const remove = () => confirm("Delete this work for good?") && this.onDelete([entry]);
    return element(
      "div",
      { className: "live-left-over" },
      element("p", {}, `This was ${name}. ${why}`),
      element("pre", {}, entry.text),
      element(
        "details",
        {},
        element("summary", {}, "What the book had there"),
        element("pre", {}, question || book),
      ),
      element(
        "div",
        { className: "live-controls" },
        button("Copy", copy, { ariaLabel: `Copy what was ${name}` }),
        button("Delete", remove, { ariaLabel: `Delete what was ${name}` }),
      ),
    );
  }
}
