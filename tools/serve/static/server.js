// Requests to the server. Their errors are worded for the reader.

const STOPPED =
  "The server has stopped. Start it with “python run.py serve”, open the address that it " +
  "prints in a new tab, and come back here.";
const MOVED = "The server has started again at another address.";
const NO_TOKEN =
  "This browser has no token for the server. Open the address that “python run.py serve” " +
  "printed in a new tab, and come back here.";

export const cookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1];

/** Fetch `path`, or post `body` to it. If the server has moved, the error has its new `port`. */
export async function request(path, body, options = {}) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const headers = { "X-XSRFToken": cookie("_xsrf") ?? "" };
  const response = await fetch(path, { headers, ...post, ...options }).catch(() => {
    const port = Number(cookie("book-port"));
    const hasMoved = port && port !== Number(location.port);
    throw hasMoved ? Object.assign(new Error(MOVED), { port }) : new Error(STOPPED);
  });
  if (response.ok) return response;
  if (response.status === 403) throw new Error(NO_TOKEN);
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.message || `The server answered with error ${response.status}.`);
}
