// Lists what is wrong with each slide of the open deck, with every step and verdict in view.
(leastType) => {
  const faults = [];
  const frames = [...document.querySelectorAll(".frame")];
  document.querySelectorAll(".slides section").forEach((slide) => (slide.style.display = "block"));
  document.querySelectorAll(".fragment").forEach((step) => step.classList.add("visible"));
  // The verdicts share one place, so all of them at once take the room of the longest.
  document.querySelectorAll(".explanation").forEach((one) => one.classList.add("current-fragment"));
  const isOutside = (inner, outer) =>
    inner.left < outer.left - 1 || inner.right > outer.right + 1 ||
    inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;

  frames.forEach((frame, index) => {
    const all = (selector) => [...frame.querySelectorAll(selector)];
    const report = (kind, node) =>
      faults.push(`${kind}: slide ${index + 1}, ${(node.alt ?? node.textContent).trim().slice(0, 50)}`);
    const edges = frame.getBoundingClientRect();
    if (edges.width !== 1280 || edges.height !== 720) report("not laid out", frame);

    for (const node of all("h1, h2, footer, .body, .words, p, li, pre, table, mjx-container > svg")) {
      const room = node.parentElement.closest(".words, .body, .frame");
      // A tall formula may reach a little above or below its line.
      const limits = (node.matches("svg") ? frame : room).getBoundingClientRect();
      const isTooWide = node.matches(".words, pre") && node.scrollWidth > node.clientWidth + 1;
      if (isTooWide || isOutside(node.getBoundingClientRect(), limits)) report("overflow", node);
    }
    for (const image of all("img")) {
      if (!image.naturalWidth) report("broken image", image);
      if (image.hidden) continue;
      const box = image.getBoundingClientRect();
      if (isOutside(box, image.closest(".body").getBoundingClientRect())) report("overflow", image);
      if (box.height < 400) report("small image", image);
    }
    all("[data-mml-node=merror], [data-mml-node=mtext][fill=red]").forEach((node) =>
      report("formula with an error", node.closest("mjx-container")),
    );

    const texts = document.createTreeWalker(frame, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode;
      if (!text.data.trim() || text.parentElement.closest("mjx-container")) continue;
      if (parseFloat(getComputedStyle(text.parentElement).fontSize) < leastType) report("small type", text);
      if (!text.parentElement.closest("pre, code") && /\\[a-zA-Z([]|\$\D/.test(text.data)) report("left as TeX", text);
    }
  });
  return faults;
}
