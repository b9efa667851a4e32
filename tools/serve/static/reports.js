// The words for how a run ended.

import { capitalise } from "./dom.js";

const FROM_THE_TOP = "The next run starts from the top.";
const ENDINGS = {
  stopped: "Stopped.",
  ended: `Stopped. The code did not respond, so Python was ended. ${FROM_THE_TOP}`,
  died: `Python died, perhaps for lack of memory. ${FROM_THE_TOP}`,
  lost: `The connection to the server was lost. ${FROM_THE_TOP}`,
};

export function describe(report, target, cells) {
  const leftOut = (report.leftOut ?? []).map(
    ([index, why]) => `Left out: ${cells[index].name}, which ${why}.`,
  );
  return [ENDINGS[report.outcome] ?? result(report, target, cells), ...leftOut].join(" ");
}

export function isProblem({ outcome }) {
  return ["failed", "died", "lost"].includes(outcome);
}

function result({ outcome, cell, error, verdicts, completions }, target, cells) {
  if (outcome === "prose") return `Your answer is kept as words. It is not Python: ${error}.`;
  if (outcome === "failed") {
    if (cell === null) return `The check ended with ${error}.`;
    const failure = `${capitalise(cells[cell].name)} raised ${error}.`;
    if (cell !== target.index) return `${failure} It must run first: mend it, or restore it.`;
    const mayHaveWords = target.place.kind === "answer" && error.match(/Syntax|Indentation/);
    return mayHaveWords ? `${failure} If a line is in words, start it with #.` : failure;
  }
  if (completions) return completions.matches?.length ? "Done." : "No name starts like that.";
  if (verdicts) {
    const nRight = verdicts.filter(({ verdict }) => verdict === "right").length;
    return `Checked: ${nRight} of ${verdicts.length} right.`;
  }
  const isChanged = cells.some((cell) => cell.place.kind === "chapter" && cell.isEdited);
  return isChanged ? "Done. The numbers in the text are still the book’s." : "Done.";
}
