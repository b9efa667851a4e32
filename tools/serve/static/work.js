// Keeps the cells and the file of the reader's work in step. `work/store.py` describes the file.

import { button, count } from "./dom.js";
import { arrivals, moveTo } from "./moving.js";
import { Outbox } from "./outbox.js";
import { say, warn } from "./panel.js";
import { request } from "./server.js";

const SAVE_MS = 500;
const RETRY_MS = 2000;
const KEEPALIVE_BYTES = 60_000; // A browser sends no more from a page that is closing.

export class Work {
  #typed = new Set(); // The cells whose latest text is in no change yet.
  #versions = new Map(); // For each cell, the IDs that its next change replaces, the latest last.
  #queue = Promise.resolve();
  #timer = null;
  #hasLoaded = false;
  #isFailing = false;
  #isMoving = false;

  constructor(page, cells, leftOvers) {
    Object.assign(this, { cells, leftOvers, path: `/work/${page}`, outbox: new Outbox(page) });
    arrivals().forEach((change) => this.outbox.add(change));
    addEventListener("focus", () => this.#syncAfter(0));
    addEventListener("beforeunload", (event) => this.#leave() || event.preventDefault());
    addEventListener("pagehide", () => this.#leave());
    document.addEventListener("visibilitychange", () =>
      document.hidden ? this.#leave() : this.#syncAfter(0),
    );
    this.#syncAfter(0);
  }

  noteEdit(cell) {
    this.#typed.add(cell);
    cell.showSaving(this.#isFailing ? "Not saved" : "Saving…");
    this.#syncAfter(SAVE_MS);
  }

  discard(entries) {
    this.outbox.add({ id: newId(), replaces: entries.map((entry) => entry.id), entry: null });
    this.#syncAfter(0);
  }

  /** Save all, and take in what other tabs have saved. A failure is shown, and tried again. */
  sync() {
    const sync = this.#queue.then(() => this.#exchange());
    this.#queue = sync.catch((error) => this.#fail(error));
    return sync;
  }

  #syncAfter(milliseconds) {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.sync();
    }, milliseconds);
  }

  #collect() {
    for (const cell of this.#typed) {
      const id = newId();
      const replaces = this.#versions.get(cell) ?? [];
      const entry = { id, time: Date.now(), text: cell.source, place: cell.place };
      this.outbox.add({ id, replaces, entry: cell.isEdited ? entry : null });
      this.outbox.remove(replaces.at(-1));
      this.#versions.set(cell, [...replaces, id]);
    }
    this.#typed.clear();
    return this.outbox.changes;
  }

  async #exchange() {
    const changes = this.#collect();
    const places = this.cells.map((cell) => cell.place);
    const response = await request(this.path, { changes, places });
    const { isNew, placed, leftOver } = await response.json();
    changes.forEach((change) => this.outbox.remove(change.id));
    this.#isFailing = false;
    warn("");
    let nLoaded = 0;
    for (const cell of this.cells) {
      if (this.#typed.has(cell) || this.outbox.has(this.#versions.get(cell)?.at(-1))) continue;
      const entry = placed[cell.index];
      if (isNew && !entry && cell.isEdited) {
        this.#versions.delete(cell);
        this.noteEdit(cell); // The file has been taken away, and this page has the only copy.
        continue;
      }
      this.#versions.set(cell, entry ? [entry.id] : []);
      if (cell.load(entry?.text ?? cell.place.book)) nLoaded++;
      cell.showSaving(entry ? "Saved" : "");
    }
    if (nLoaded) {
      const news = this.#hasLoaded ? "Another tab has changed" : "Your work is back, in";
      say(`${news} ${count(nLoaded, "cell")}.`);
    }
    this.#hasLoaded = true;
    this.leftOvers.show(leftOver);
  }

  #fail(error) {
    this.#isFailing = true;
    const isUnsaved = this.#collect().length > 0;
    for (const [cell, ids] of this.#versions) {
      if (this.outbox.has(ids.at(-1))) cell.showSaving("Not saved");
    }
    const move = () => {
      this.#isMoving = true;
      moveTo(error.port, this.#collect());
    };
    const unsaved = " Your latest changes are not saved yet, so keep this tab open.";
    warn(
      error.message + (isUnsaved && !error.port ? unsaved : ""),
      error.port ? button("Continue there, with my work", move) : "",
    );
    this.#syncAfter(RETRY_MS);
  }

  /** Send the last changes in a request that outlives the page. Tell whether it is safe to go. */
  #leave() {
    const changes = this.#collect();
    if (!changes.length || this.#isMoving) return true;
    const keepalive = new Blob([JSON.stringify(changes)]).size < KEEPALIVE_BYTES;
    request(this.path, { changes }, { keepalive }).catch(() => {}); // They stay in the outbox.
    return keepalive && !this.#isFailing;
  }
}

const newId = () => crypto.randomUUID().slice(-12);
