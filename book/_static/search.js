// Shows the hits of a search below the theme's field, in its dialog and on the page "Search".
"use strict";

(() => {
  const AT_A_TIME = 10;
  const PAUSE_MS = 120;
  const SCRIPTS = new Map([["⁅", "sub"], ["⟦", "sup"]]);
  const root = new URL("..", document.currentScript.src);
  let engine;

  /** Load the index when it is first needed, and again after a failure. */
  function loadEngine() {
    engine ??= new Promise((onload, onerror) => {
      const src = new URL("_static/search-index.js", root);
      document.head.append(element("script", { src, onload, onerror }));
    }).then(() => BookSearch.open(window.bookSearchIndex));
    engine.catch(() => (engine = undefined));
    return engine;
  }

  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  /** Turn the index's brackets into sub- and superscripts. All else stays text. */
  function typeset(text) {
    const open = [document.createDocumentFragment()];
    for (const piece of text.split(/([⁅⁆⟦⟧])/)) {
      const tag = SCRIPTS.get(piece);
      if (tag) open.push(open.at(-1).appendChild(element(tag)));
      else if (piece === "⁆" || piece === "⟧") open.pop();
      else open.at(-1).append(piece);
    }
    return open[0];
  }

  function item(hit) {
    const { url, title, place } = hit.passage;
    const words = BookSearch.excerpt(hit).flatMap(({ word, marked }) => [
      marked ? element("mark", {}, typeset(word)) : typeset(word),
      " ",
    ]);
    const link = element(
      "a",
      { href: new URL(url, root) },
      element("span", { className: "search-title" }, typeset(title)),
      element("span", { className: "search-place" }, place),
      element("span", { className: "search-excerpt" }, ...words),
    );
    return element("li", {}, link);
  }

  function summary({ hits, missing, guesses }) {
    const count = { 0: "No results.", 1: "1 result." }[hits.length] ?? `${hits.length} results.`;
    const lacks = missing.map((word) => `“${word}”`).join(" or ");
    return [
      count,
      ...guesses.map(([typed, read]) => `“${typed}” was read as “${read}”.`),
      lacks && `The book does not have the word ${lacks}.`,
    ].join(" ");
  }

  class Results {
    constructor(form) {
      this.input = form.querySelector("input");
      this.status = element("p", { className: "search-status" });
      this.status.setAttribute("role", "status");
      this.list = element("ol");
      this.more = element("button", { type: "button", hidden: true }, "Show more");
      this.panel = element("div", { className: "search-results" }, this.status, this.list, this.more);
      form.after(this.panel);

      this.input.addEventListener("focus", loadEngine);
      this.input.addEventListener("input", () => {
        clearTimeout(this.pause);
        this.pause = setTimeout(() => this.update(), PAUSE_MS);
      });
      form.addEventListener("submit", async (event) => {
        event.preventDefault();
        await this.update();
        this.links()[0]?.click();
      });
      this.more.addEventListener("click", () => this.showMore()[0].firstChild.focus());
      for (const part of [form, this.panel]) part.addEventListener("keydown", (event) => this.move(event));
    }

    links() {
      return [...this.list.querySelectorAll("a")];
    }

    async update() {
      clearTimeout(this.pause);
      const query = this.input.value;
      if (query === this.panel.dataset.query) return;
      let [hits, message] = [[], ""];
      try {
        if (query.trim()) {
          if (!this.hits?.length) this.status.textContent = "Searching…";
          const found = await (await loadEngine()).search(query);
          [hits, message] = [found.hits, summary(found)];
        }
      } catch (error) {
        console.error(error);
        message = "The search could not be loaded. Check your connection, and reload the page.";
      }
      if (query !== this.input.value) return;
      this.hits = hits;
      this.status.textContent = message;
      this.list.replaceChildren();
      this.showMore();
      this.panel.scrollTop = 0;
      this.panel.dataset.query = query;
    }

    showMore() {
      const shown = this.list.children.length;
      const items = this.hits.slice(shown, shown + AT_A_TIME).map(item);
      this.list.append(...items);
      this.more.hidden = shown + AT_A_TIME >= this.hits.length;
      return items;
    }

    move(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const stops = [this.input, ...this.links(), this.more];
      stops[stops.indexOf(document.activeElement) + step]?.focus();
    }
  }

  function inDialog(dialog) {
    const { panel } = new Results(dialog.querySelector("form"));
    const close = element("button", { type: "button", className: "search-close" }, "Close");
    close.addEventListener("click", () => dialog.close());
    dialog.querySelector("form").append(close);
    dialog.setAttribute("aria-label", "Search the book");
    // The theme takes a click outside the dialog's box, such as one made by a key, as a wish to close.
    panel.addEventListener("click", (event) => {
      event.stopPropagation();
      if (!event.target.closest("a") || event.ctrlKey || event.metaKey || event.shiftKey) return;
      // The hit may be on this page, behind the dialog and a phone's sidebar.
      for (const open of document.querySelectorAll("dialog[open]")) open.close();
    });
    dialog.addEventListener("close", () => dialog.querySelector("input").select());
  }

  function inPage(form) {
    const results = new Results(form);
    const { input } = results;
    input.value = new URLSearchParams(location.search).get("q") ?? "";
    input.addEventListener("input", () => {
      history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
    });
    input.focus();
    results.update();
  }

  document.addEventListener("DOMContentLoaded", () => {
    const form = document.querySelector(".search-page form");
    if (form) inPage(form);
    else inDialog(document.getElementById("pst-search-dialog"));
  });
})();
