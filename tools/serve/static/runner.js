// Runs cells one at a time, and keeps track of which outputs are out of date.

import { Connection } from "./connection.js";
import { cursorOf, showCompletions } from "./editor.js";
import { say } from "./panel.js";
import { describe, isProblem } from "./reports.js";

export class Runner {
  #connection = new Connection();
  #queue = Promise.resolve();
  #waiting = new Set(); // The names of the jobs in the queue. Stopping empties it.
  #running = null; // The cell that was asked for, and its basis then.

  /** `onLost` is called when the server may have gone, and `onUpdate` with the outdated cells. */
  constructor(cells, { onLost, onUpdate }) {
    Object.assign(this, { cells, onLost, onUpdate });
  }

  /** Give all the code that a run of the cell runs. */
  basis(cell) {
    return JSON.stringify(this.#chain(cell).map((step) => step.source));
  }

  update() {
    this.cells.forEach((cell) => cell.output.update(this.basis(cell)));
    this.onUpdate(this.cells.filter((cell) => cell.output.isOutdated));
  }

  /** Give the run's report, or nothing if it was cancelled. */
  run(cell, task = {}) {
    // A run whose code has since been changed is of no use, and may never end.
    if (this.#running?.cell === cell && this.#running.basis !== this.basis(cell)) this.stop();
    return this.#enqueue(`${cell.index} ${Object.keys(task)}`, () => this.#perform(cell, task));
  }

  /** Run, in order, the cells that are wanted when their turn comes. */
  async runEach(isWanted) {
    for (const cell of this.cells) {
      if (!isWanted(cell)) continue;
      const report = await cell.refresh();
      const isOwnFailure = report?.outcome === "failed" && this.cells[report.cell]?.place.exercise;
      if (!["ok", "prose"].includes(report?.outcome) && !isOwnFailure) return;
    }
  }

  async complete(cell) {
    const [source, cursor] = [cell.source, cursorOf(cell.editor)];
    const report = await this.run(cell, { cursor });
    const isUnmoved = source === cell.source && cursor === cursorOf(cell.editor);
    if (report?.completions?.matches && isUnmoved && cell.editor.hasFocus()) {
      showCompletions(cell.editor, report.completions);
    }
  }

  stop() {
    this.#waiting = new Set();
    if (!this.#running) return say("Nothing is running.");
    say("Stopping…");
    this.#connection.stop();
  }

  async restart() {
    this.#waiting = new Set();
    this.#connection.close();
    await this.#queue;
    say("Python has ended. The next run starts a new one, from the top.");
  }

  #chain(target) {
    const above = this.cells.slice(0, target.index).filter((cell) => cell.isSeenBy(target));
    return [...above, target];
  }

  #enqueue(name, job) {
    const waiting = this.#waiting;
    if (waiting.has(name)) return undefined;
    waiting.add(name);
    const done = this.#queue
      .then(() => (waiting === this.#waiting ? job() : undefined))
      .finally(() => waiting.delete(name));
    this.#queue = done.catch(() => {}); // The caller gets the error.
    return done;
  }

  async #perform(target, task) {
    const waiting = this.#waiting;
    const chain = this.#chain(target);
    const bases = new Map(chain.map((cell) => [cell, this.basis(cell)]));
    const steps = chain.map((cell) => cell.stepTo(target));
    // The target's output is shown as it comes. Another's is held until it proves to be news.
    let [current, held] = [null, []];
    const showHeld = () => {
      current.output.begin(bases.get(current));
      current.output.show(0, held);
    };
    const progress = {
      starting: () => say("Starting Python…"),
      running: ({ cell }) => {
        [current, held] = [this.cells[cell], []];
        if (current === target) showHeld();
        if (waiting === this.#waiting) say(`Running ${current.name}…`);
        this.update();
      },
      output: ({ start, pieces }) => {
        if (current === target) target.output.show(start, pieces);
        else held.splice(start, Infinity, ...pieces);
      },
      ran: () => current !== target && current.output.isOutdated && showHeld(),
    };
    this.#running = { cell: target, basis: bases.get(target) };
    target.box.classList.add("live-busy");
    const report = await this.#connection.perform({ steps, ...task }, (message) =>
      progress[message.type](message),
    );
    this.#running = null;
    target.box.classList.remove("live-busy");

    if (report.outcome === "failed" && report.cell !== null && current !== target) {
      showHeld();
      current.unfold();
      current.box.scrollIntoView({ block: "center" });
    }
    if (report.outcome === "prose") target.output.begin(null);
    if (report.verdicts) target.showVerdicts(report.verdicts);
    if (report.outcome === "lost") this.onLost();
    say(describe(report, target, this.cells), { isProblem: isProblem(report) });
    this.update();
    return report;
  }
}
