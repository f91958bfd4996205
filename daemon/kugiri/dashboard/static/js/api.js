// Calls to the dashboard's server, and the token that they carry.

import { say } from "./language.js";

const TOKEN = "kugiri-token";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

// A real token is printable ASCII, and fetch throws on most other header values.
export const keepToken = (token) => sessionStorage.setItem(TOKEN, token.trim().replace(/[^!-~]/g, "?"));

/** A wall screen opens /#token=…; a fragment is never sent, so it reaches no proxy's log. */
export function takeTokenFromAddress() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (!token) return;
  keepToken(token.replace(/%[2-7][0-9a-f]/gi, decodeURIComponent));
  history.replaceState(null, "", location.pathname);
}

export async function call(path, query = {}, { seconds = 120, ...request } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, {
    ...request,
    headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {},
    signal: AbortSignal.timeout(seconds * 1000),
  });
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({})); // a proxy's error page is not JSON
  throw new Refusal(response.status, answer.error ?? `The server answered ${response.status}.`);
}

export const explain = (error) => (error instanceof Refusal ? error.message : say("noServer"));
