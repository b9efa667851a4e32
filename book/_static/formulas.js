// Prepares the formulas in the text, once the page is parsed and before MathJax draws them.
document.addEventListener("readystatechange", () => {
  if (document.readyState !== "interactive") return;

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

  // A line may break on either side of a formula, so it takes in the punctuation that touches it.
  for (const formula of document.querySelectorAll(".bd-article span.math")) {
    const before = take(neighbour(formula, "previousSibling"), /[^\s-]+$/);
    const after = take(neighbour(formula, "nextSibling"), /^\S+/);
    if (before) formula.prepend(before);
    if (after) formula.append(after);
  }

  // Chromium leaves MathML out of a control's name, so there a screen reader gets the TeX.
  for (const formula of document.querySelectorAll(".bd-article summary span.math")) {
    formula.role = "img";
    formula.ariaLabel = formula.textContent.replace(/\\[()]/g, "");
  }
});
