// The changes that the server has not yet confirmed. The browser keeps them if the tab is closed.

export class Outbox {
  #changes = new Map();
  #prefix;

  constructor(page) {
    this.#prefix = `book-work-1:${page}:`;
    withStorage((storage) => {
      for (const key of Object.keys(storage).filter((key) => key.startsWith(this.#prefix))) {
        const change = JSON.parse(storage.getItem(key));
        this.#changes.set(change.id, change);
      }
    });
  }

  get changes() {
    return [...this.#changes.values()];
  }

  has(id) {
    return this.#changes.has(id);
  }

  add(change) {
    this.#changes.set(change.id, change);
    withStorage((storage) => storage.setItem(this.#prefix + change.id, JSON.stringify(change)));
  }

  remove(id) {
    this.#changes.delete(id);
    withStorage((storage) => storage.removeItem(this.#prefix + id));
  }
}

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    // It is full or switched off. The page still asks before it leaves with unsaved work.
  }
}
