// Carrying unsaved changes to a server on another port, whose pages cannot read our storage.
// They go in the address. A cookie vouches for them, or any link could put code into a cell.

import { cookie } from "./server.js";

const PREFIX = "#moved=";
const COOKIE = "book-move";

export function moveTo(port, changes) {
  const key = crypto.randomUUID();
  document.cookie = `${COOKIE}=${key}; path=/; max-age=600; samesite=strict`;
  const hash = PREFIX + encodeURIComponent(JSON.stringify({ key, changes, scrollY }));
  location.assign(Object.assign(new URL(location), { port, hash }));
}

/** Give the changes that came with the address. */
export function arrivals() {
  if (!location.hash.startsWith(PREFIX)) return [];
  const text = location.hash.slice(PREFIX.length);
  history.replaceState(null, "", location.pathname);
  const key = cookie(COOKIE);
  if (!key || !text.includes(key)) return [];
  const { changes, scrollY } = JSON.parse(decodeURIComponent(text));
  scrollTo({ top: scrollY, behavior: "instant" });
  return changes;
}
