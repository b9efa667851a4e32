// Keeps a formula on one line with the letters and punctuation that touch it.
// A browser may break a line on either side of a formula, whatever stands there.
document.addEventListener("DOMContentLoaded", () => {
  // The text next to a formula, looking past the edge of any emphasis or link around it.
  function neighbour(formula, side) {
    let node = formula;
    while (!node[side] && node.parentElement.matches("a, em, span, strong")) node = node.parentElement;
    return node[side] instanceof Text ? node[side] : null;
  }

  function take(text, pattern) {
    const [touching] = text?.data.match(pattern) ?? [""];
    if (touching) text.data = text.data.replace(pattern, "");
    return touching;
  }

  for (const formula of document.querySelectorAll(".bd-article span.math")) {
    const before = take(neighbour(formula, "previousSibling"), /[^\s-]+$/);
    const after = take(neighbour(formula, "nextSibling"), /^\S+/);
    if (before) formula.prepend(before);
    if (after) formula.append(after);
  }
});
