// A cell of the chapter or of a solution: its editor, its controls and its output.

import { button, capitalise, element } from "./dom.js";
import { makeEditor } from "./editor.js";
import { Output } from "./output.js";

export class Cell {
  #beforeRestore = null;
  #isLoading = false;

  /** `actions` has `run`, `complete` and `edited`, each of which takes the cell. */
  constructor(box, index, place, actions) {
    Object.assign(this, { box, index, place, actions, name: place.name, source: place.book });
  }

  get isEdited() {
    return this.source !== this.place.book;
  }

  /** Whether a run of `later` runs this cell first. Answers and solutions never see each other. */
  isSeenBy(later) {
    return this.place.kind === "chapter" || this.place.kind === later.place.kind;
  }

  /** Describe the cell to the server, as a step on the way to `target`. */
  stepTo(target) {
    const { kind, exercise } = this.place;
    return {
      cell: this.index,
      source: this.source,
      is_edited: this.isEdited,
      is_optional: kind !== "chapter" && exercise !== target.place.exercise,
    };
  }

  /** Put the editor in place of the book's code. `bookBasis` is as `Output` has it. */
  mount(bookBasis, options = {}) {
    const run = () => this.actions.run(this);
    const runButton = this.makeButton("Run", run, "live-run");
    this.restoreButton = this.makeButton("Restore", () => this.#restoreOrUndo());
    this.saving = element("span", { className: "live-saving" });
    this.controls = element("div", { className: "live-controls" }, runButton);
    this.controls.append(this.restoreButton, this.saving);
    const frame = element("div", { className: "live-editor" });
    this.box.querySelector(".cell_input").replaceChildren(frame, this.controls);
    this.editor = makeEditor(
      frame,
      { value: this.source, screenReaderLabel: capitalise(this.name), ...options },
      { run, complete: () => this.actions.complete(this), leave: () => runButton.focus() },
    );
    this.editor.on("change", () => this.#noteChange());
    const outputs =
      this.box.querySelector(".cell_output") ??
      this.box.appendChild(element("div", { className: "cell_output" }));
    const refresh = () => {
      outputs.tabIndex = -1;
      outputs.focus({ preventScroll: true }); // since the button is about to go
      this.refresh();
    };
    this.output = new Output(outputs, this.name, bookBasis, refresh);
    this.#labelRestore();
  }

  makeButton(text, action, className = "") {
    return button(text, action, { className, ariaLabel: `${text} ${this.name}` });
  }

  refresh() {
    return this.actions.run(this);
  }

  read() {
    return this.editor.getValue();
  }

  write(text) {
    this.editor.setValue(text);
  }

  /** Show saved text, and tell whether that changed anything. */
  load(text) {
    if (text === this.source) return false;
    this.#isLoading = true;
    this.write(text);
    this.#isLoading = false;
    if (this.isEdited) this.unfold();
    return true;
  }

  restore() {
    if (!this.isEdited) return;
    const text = this.source;
    this.write(this.place.book);
    this.#beforeRestore = text;
    this.#labelRestore();
  }

  showSaving(text) {
    this.saving.textContent = text;
  }

  unfold() {
    this.box.closest(".toggle-hidden")?.querySelector(".admonition-title").click();
    this.box.querySelector(".cell_input").closest("details")?.setAttribute("open", "");
  }

  #noteChange() {
    this.source = this.read();
    this.#beforeRestore = null;
    this.#labelRestore();
    this.actions.edited(this, { isSaved: this.#isLoading });
  }

  #restoreOrUndo() {
    if (this.#beforeRestore === null) this.restore();
    else this.write(this.#beforeRestore);
  }

  #labelRestore() {
    const canUndo = this.#beforeRestore !== null;
    const text = canUndo ? "Undo restore" : "Restore";
    Object.assign(this.restoreButton, {
      textContent: text,
      ariaLabel: `${text}${canUndo ? " of" : ""} ${this.name}`,
      hidden: !this.isEdited && !canUndo,
    });
  }
}
