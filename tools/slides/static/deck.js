// Sets the formulas, fits each slide, and then starts reveal.js.
"use strict";

// In pixels of a slide of 1280 by 720. A slide that is too full at the last size overflows.
const TYPE_SIZES = [38, 34, 32, 30, 28, 26];

// MathJax reads this as it loads. Its drawings need no style sheet, so they survive the move to
// the speaker's window.
window.MathJax = {
  options: { enableMenu: false, ignoreHtmlClass: "reveal|notes", processHtmlClass: "math" },
  svg: { scale: 0.94 },
  startup: { typeset: false, pageReady: start },
};

function all(selector, root = document) {
  return [...root.querySelectorAll(selector)];
}

async function start() {
  await MathJax.typesetPromise(all(".frame"));
  const faces = ["", "italic", "600", "italic 600"].map((face) => `${face} 1em "Slide Sans"`);
  await Promise.allSettled([
    ...faces.map((face) => document.fonts.load(face)),
    ...all(".picture img:not([hidden])").map((image) => image.decode()),
  ]);
  fit();
  document.documentElement.classList.remove("measuring");
  stepThroughTables();
  listen();
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    controls: false,
    hash: true,
    slideNumber: "c",
    transition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    pdfMaxPagesPerSlide: 1,
    plugins: [RevealNotes],
  });
}

// Gives each picture the height that its heading leaves, and each text the largest type that fits.
function fit() {
  const bodies = all(".body");
  const rooms = bodies.map((body) => body.clientHeight);
  bodies.forEach((body, i) => body.style.setProperty("--room", `${rooms[i]}px`));
  let texts = all(".words");
  for (const size of TYPE_SIZES) {
    texts.forEach((text) => text.style.setProperty("--fit", `${size}px`));
    texts = texts.filter(
      (text) =>
        text.offsetHeight > text.parentElement.clientHeight || text.scrollWidth > text.clientWidth,
    );
  }
}

// In a case by hand, each row of a table is a step.
function stepThroughTables() {
  all(".by-hand table:not(.dataframe) tbody tr").forEach((row) => row.classList.add("fragment"));
}

// Notes hold many formulas and few are ever seen, so each is drawn when its slide comes up.
function drawNotes({ currentSlide }) {
  for (const formula of all(".notes .math:not(.drawn)", currentSlide)) {
    const tex = formula.lastChild.textContent.trim().slice(2, -2);
    const drawing = MathJax.tex2svg(tex, { display: formula.tagName === "DIV" });
    formula.lastChild.replaceWith(drawing.querySelector("svg"));
    formula.classList.add("drawn");
  }
}

function listen() {
  Reveal.on("ready", drawNotes);
  Reveal.on("slidechanged", drawNotes);
  for (const choice of all(".choice")) {
    choice.addEventListener("click", () => {
      Reveal.navigateFragment(Number(choice.nextElementSibling.dataset.fragmentIndex));
    });
  }
  // A control that kept the focus would take the keys that move the deck on.
  for (const control of all(".choice, .control input")) {
    control.addEventListener("pointerup", () => setTimeout(() => control.blur()));
  }
  // reveal.js would take Space from a choice that was reached by keyboard.
  for (const choice of all(".choice")) {
    choice.addEventListener("keydown", (event) => event.key === " " && event.stopPropagation());
  }
}
