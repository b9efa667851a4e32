// The editor of a cell, which is CodeMirror.

import { element } from "./dom.js";

const FOLDER = "/live/codemirror";
const PARTS = [
  "lib/codemirror",
  "mode/python/python",
  "addon/comment/comment",
  "addon/display/placeholder",
  "addon/edit/matchbrackets",
  "addon/hint/show-hint",
];

export function loadEditor() {
  const files = [
    element("link", { rel: "stylesheet", href: `${FOLDER}/lib/codemirror.css` }),
    ...PARTS.map((part) => element("script", { src: `${FOLDER}/${part}.js`, async: false })),
  ];
  const loads = files.map(
    (file) =>
      new Promise((resolve, reject) => {
        file.onload = resolve;
        file.onerror = () => reject(new Error("The editor did not load. Reload the page."));
      }),
  );
  document.head.prepend(...files); // before our own styles
  return Promise.all(loads);
}

/** `run`, `complete` and `leave` are what Shift+Enter, Ctrl+Space and Esc do. */
export function makeEditor(parent, options, { run, complete, leave }) {
  const editor = CodeMirror(parent, {
    theme: "book",
    mode: "python",
    indentUnit: 4,
    lineWrapping: true, // On a phone, a line that was cut would look whole.
    matchBrackets: true,
    viewportMargin: Infinity,
    extraKeys: {
      "Shift-Enter": () => void run(),
      "Ctrl-Space": () => void complete(),
      "Ctrl-/": "toggleComment",
      "Cmd-/": "toggleComment",
      Esc: leave,
      Tab: () => editor.execCommand(editor.somethingSelected() ? "indentMore" : "insertSoftTab"),
      "Shift-Tab": "indentLess",
    },
    ...options,
  });
  letTabPass(editor);
  // An editor cannot measure its text while it is folded away.
  new ResizeObserver(() => editor.refresh()).observe(parent);
  return editor;
}

/** Tab passes through an editor that it has only just reached, or a page would be all traps. */
function letTabPass(editor) {
  let isEditing = false;
  editor.on("mousedown", () => (isEditing = true));
  editor.on("cursorActivity", () => (isEditing ||= editor.hasFocus()));
  editor.on("blur", () => (isEditing = false));
  editor.on("keydown", (_, event) => (event.codemirrorIgnore = event.key === "Tab" && !isEditing));
}

/** The kernel counts characters, where JavaScript counts halves of some. */
export function cursorOf(editor) {
  return [...editor.getRange({ line: 0, ch: 0 }, editor.getCursor())].length;
}

export function showCompletions(editor, { matches, cursor_start, cursor_end }) {
  const characters = [...editor.getValue()];
  const at = (n) => editor.posFromIndex(characters.slice(0, n).join("").length);
  const [from, to] = [at(cursor_start), at(cursor_end)];
  const hint = () => {
    const typed = editor.getRange(to, editor.getCursor());
    const start = editor.getRange(from, to) + typed;
    const list = typed ? matches.filter((match) => match.startsWith(start)) : matches;
    return { from, to: editor.getCursor(), list };
  };
  editor.showHint({ hint });
}
