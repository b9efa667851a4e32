// Lists what the open, unfolded page gets wrong about things that may not fit its width.
() => {
  const article = document.querySelector("article");
  const all = (selector) => [...article.querySelectorAll(selector)];
  const edges = (node) => node.getBoundingClientRect();
  const SHORT = 240; // pixels; every paragraph has room for this much

  const cut = all("*:not(mjx-container *)").filter(
    (box) => box.scrollWidth > box.clientWidth && getComputedStyle(box).overflowX !== "visible",
  );

  function losesRowNames(box) {
    const names = [...box.querySelectorAll("tbody th, tbody td:first-child")];
    const before = names.map((cell) => edges(cell).left);
    box.scrollLeft = box.scrollWidth;
    const moved = names.some((cell, i) => Math.abs(edges(cell).left - before[i]) > 1.5);
    box.scrollLeft = 0;
    return moved;
  }

  function namesCrowdOutTheRest(box) {
    const names = [...box.querySelectorAll("tbody th, tbody td:first-child")];
    return names.some((cell) => edges(box).right - edges(cell).right < box.clientWidth / 3);
  }

  function strandsPunctuation(formula) {
    const walker = document.createTreeWalker(formula.closest("p, li, dt, dd, summary, article"), NodeFilter.SHOW_TEXT);
    walker.currentNode = formula;
    let text;
    do text = walker.nextNode();
    while (text && (formula.contains(text) || !text.data));
    if (!/^[.,:;?)’”]/.test(text?.data ?? "")) return false;
    const mark = new Range();
    mark.setStart(text, 0);
    mark.setEnd(text, 1);
    return edges(mark).left < edges(formula).right - 2;
  }

  const faults = {
    "cut with no shade": cut.filter((box) => !getComputedStyle(box).boxShadow.includes("inset")),
    "cut and out of the keyboard's reach": cut.filter((box) => box.getAttribute("tabindex") !== "0"),
    "loses its row names": cut.filter(losesRowNames),
    "row names crowd out the rest": cut.filter(namesCrowdOutTheRest),
    "short formula scrolls": cut.filter((box) => box.matches("span.math") && box.scrollWidth < SHORT),
    "punctuation wraps alone": all("span.math > mjx-container").filter(strandsPunctuation),
    "needless tab stop": all("mjx-container, span.math").filter(
      (formula) => formula.tabIndex >= 0 && !cut.includes(formula),
    ),
    "formula with no MathML": all("mjx-container:not(:has(mjx-assistive-mml > math))"),
  };
  const name = (node) => node.textContent.replace(/\.dataframe.*\}/s, "").replace(/\s+/g, " ").slice(0, 80);
  return Object.entries(faults).flatMap(([kind, found]) => found.map((one) => `${kind}: ${name(one)}`));
}
