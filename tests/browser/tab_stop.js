// Describes the control that has the focus.
() => {
  const stop = document.activeElement;

  // Controls of a kind have the same classes, in a parent and a box with the same classes.
  const name = (node) => (node ? [node.localName, ...node.classList].join(".") : "");
  const box = stop.parentElement.closest(".admonition, .hint, table, figure, nav, dl, dialog");
  const parent = stop.matches("a.reference") ? null : stop.parentElement;
  const kind = [box, parent, stop].map(name).join(" ").replace(/\.(right|wrong|warm-up|standard|challenge)(?![\w-])/g, "");

  // The parts in the window: a link has one on each of its lines.
  const drawn = stop.querySelector(".toctree-toggle") ?? stop; // it lies outside its empty parent
  const parts = [...drawn.getClientRects()]
    .map(({ left, top, right, bottom }) => ({
      left: Math.max(left, 0),
      top: Math.max(top, 0),
      right: Math.min(right, innerWidth),
      bottom: Math.min(bottom, innerHeight),
    }))
    .filter((part) => part.right - part.left > 1 && part.bottom - part.top > 1);
  const isOnTop = ({ left, top, right, bottom }) =>
    stop.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  const part = parts.find(isOnTop);
  const shown = stop.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const acts = stop.matches("a[href], button, input, summary") ||
    stop.scrollWidth > stop.clientWidth || stop.scrollHeight > stop.clientHeight;
  return { kind, part: shown && part ? part : null, acts, html: stop.outerHTML.slice(0, 150) };
}
