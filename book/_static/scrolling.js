// Marks the boxes that are too wide for the screen, for scrolling.css to shade, and makes them
// tab stops. `data-more` names the sides on which something is out of sight.
document.addEventListener("DOMContentLoaded", () => {
  const BOXES = `pre, .cell_output .output, .jp-OutputArea-output, .pst-scrollable-table-container,
    div.math > mjx-container, span.math.long`;
  const article = document.querySelector(".bd-article");
  if (!article) return;
  const all = (selector) => [...article.querySelectorAll(selector)];
  const width = (element) => element.getBoundingClientRect().width;

  // A formula in the text gets a box only if no line could hold it. A table widens to hold it.
  function isLong(formula) {
    let block = formula.parentElement;
    while (getComputedStyle(block).display === "inline") block = block.parentElement;
    const { paddingLeft, paddingRight } = getComputedStyle(block);
    const line = width(block) - parseFloat(paddingLeft) - parseFloat(paddingRight);
    const content = new Range();
    content.selectNodeContents(formula);
    return width(content) > line + 1;
  }

  function hiddenSides(box) {
    const spare = box.scrollWidth - box.clientWidth;
    if (spare <= 0 || getComputedStyle(box).overflowX === "visible") return "";
    const left = box.scrollLeft > spare / 2 || box.scrollLeft > 1;
    const right = !left || box.scrollLeft < spare - 1;
    return [left && "left", right && "right"].filter(Boolean).join(" ");
  }

  function mark(box, sides) {
    if (sides === (box.dataset.more ?? "")) return;
    box.tabIndex = sides ? 0 : -1;
    const label = box.role === "img" ? {} : { role: "group", "aria-label": "Scrolls sideways" };
    const marks = { "data-more": sides, ...label };
    for (const [name, value] of Object.entries(marks)) {
      if (sides) box.setAttribute(name, value);
      else box.removeAttribute(name);
    }
  }

  // Rows are named by their heading cells, of which pandas may write several, or by a first column.
  function pinRowNames(table) {
    const first = table.tBodies[0]?.rows[0];
    if (!first) return;
    const headings = (row) => row.querySelectorAll("tbody th").length;
    const levels = headings(first) || 1;
    const widths = [...first.cells].slice(0, levels).map(width);
    for (const row of table.rows) {
      const spanned = levels - (headings(row) || levels); // by names in the rows above
      [...row.cells].slice(0, levels - spanned).forEach((cell, index) => {
        if (cell.colSpan > 1) return;
        const level = spanned + index;
        cell.dataset.rowName = level === levels - 1 ? "last" : "";
        cell.style.left = `${widths.slice(0, level).reduce((sum, one) => sum + one, 0)}px`;
      });
    }
  }

  // Each step measures everything before it changes anything, so that the page is laid out once.
  function update() {
    const formulas = all("span.math:not(table *):has(> mjx-container)");
    formulas.map(isLong).forEach((long, i) => formulas[i].classList.toggle("long", long));
    const boxes = all(`${BOXES}, [data-more]`);
    boxes.map(hiddenSides).forEach((sides, i) => mark(boxes[i], sides));
    all("[data-more] table").forEach(pinRowNames);
  }

  let frame;
  function updateSoon() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(update);
  }

  new ResizeObserver(updateSoon).observe(article);
  new MutationObserver(updateSoon).observe(article, { childList: true, subtree: true });
  document.fonts.addEventListener("loadingdone", updateSoon);
  article.addEventListener(
    "scroll",
    ({ target }) => target.dataset.more && mark(target, hiddenSides(target)),
    { capture: true },
  );
});
