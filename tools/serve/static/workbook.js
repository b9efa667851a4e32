// Joins a page's cells, their runner and the saved work, and adds the controls of the whole page.

import { Answer } from "./answer.js";
import { Cell } from "./cell.js";
import { button, element } from "./dom.js";
import { loadEditor } from "./editor.js";
import { labButton } from "./lab.js";
import { LeftOvers } from "./left-overs.js";
import { addControls, reporting, say } from "./panel.js";
import { Runner } from "./runner.js";
import { request } from "./server.js";
import { Work } from "./work.js";

const RESET = "Put the book’s code back in every cell, and delete your answers on this page?";

export async function makeWorkbook(bar) {
  await loadEditor();
  const notebook = bar.dataset.notebook;
  const cells = findCells({
    run: (cell, task) => runner.run(cell, task),
    complete: (cell) => runner.complete(cell),
    edited(cell, { isSaved }) {
      if (!isSaved) work.noteEdit(cell);
      runner.update();
    },
  });
  const refresh = button("", () => runner.runEach((cell) => cell.output.isOutdated));
  const runner = new Runner(cells, {
    onLost: () => work.sync(),
    onUpdate({ length }) {
      Object.assign(refresh, { textContent: `Refresh ${length} out of date`, hidden: !length });
    },
  });
  cells.forEach((cell) => cell.mount(runner.basis(cell)));
  runner.update();
  const leftOvers = new LeftOvers(bar, (entries) => work.discard(entries));
  const work = new Work(notebook.replace(/\.ipynb$/, ""), cells, leftOvers);

  async function download() {
    await work.sync();
    const href = URL.createObjectURL(await (await request(`/download/${notebook}`)).blob());
    element("a", { href, download: notebook.split("/").at(-1) }).click();
  }

  function reset() {
    if (!confirm(RESET)) return;
    cells.forEach((cell) => cell.restore());
    say("The page is reset. Until you leave it, “Undo restore” brings a cell’s work back.");
  }

  const isOfChapter = (cell) => cell.place.kind === "chapter";
  addControls(
    refresh,
    button("Run all", () => runner.runEach(isOfChapter)),
    button("Stop", () => runner.stop()),
    button("Restart", () => runner.restart()),
  );
  bar.prepend(
    labButton(notebook, () => work.sync().catch(() => {})), // An existing copy opens regardless.
    button("Download with my work", reporting(download)),
    button("Reset", reset, { ariaLabel: "Reset this page" }),
  );
}

function findCells(actions) {
  const { places, emptyStarter } = JSON.parse(document.getElementById("live-cells").textContent);
  return [...document.querySelectorAll("div.cell, div.answer")].map((box, index) => {
    const place = places[index];
    if (place.kind !== "answer") return new Cell(box, index, place, actions);
    return new Answer(box, index, place, actions, { mayBeProse: place.book === emptyStarter });
  });
}
