// Keeps a part of the page current. It has one request under way at most, so nothing queues up for a slow server.

import { call, explain } from "./api.js";
import { element } from "./dom.js";

const REST_FOR_WORK = 3; // a slow question is asked less often

export class Loader {
  #asked = null;
  #seen = {};
  #dueAt = 0;
  #request = null;
  #error = element("p", { className: "error failure", role: "alert" });

  /** `show` gets the answer, or null if the thing is gone. New posts bring a new answer every `seconds`. */
  constructor(node, path, seconds, show) {
    Object.assign(this, { node, path, seconds, show });
    (node.querySelector("header") ?? node.lastElementChild).after(this.#error);
  }

  /** Asks if the query is new, or if the history has changed. An edit or a deletion is never made to wait. */
  async update(query, { revision, withdrawals }) {
    const asked = JSON.stringify(query);
    const isNew = asked !== this.#asked;
    const now = performance.now();
    const mayBeStale = withdrawals !== this.#seen.withdrawals || (now >= this.#dueAt && revision !== this.#seen.revision);
    if (!isNew && (this.#request || !mayBeStale)) return;

    const request = (this.#request = call(this.path, query));
    this.#asked = asked;
    if (isNew) this.node.setAttribute("aria-busy", true);
    const [{ value, reason }] = await Promise.allSettled([request]);
    if (request !== this.#request) return;
    this.#request = null;
    this.#dueAt = performance.now() + Math.max(1000 * this.seconds, REST_FOR_WORK * (performance.now() - now));
    this.node.removeAttribute("aria-busy");
    const isAnswer = !reason || reason.status === 404;
    // An answer that was made from an earlier revision says so, and is asked for again.
    this.#seen = isAnswer || reason.status === 400 ? { revision: value?.revision ?? revision, withdrawals } : {};
    this.#error.textContent = isAnswer || !(isNew || reason.status) ? "" : explain(reason);
    if (isAnswer) this.show(value ?? null, query);
    if (isAnswer || isNew) this.node.classList.toggle("unanswered", !isAnswer);
  }

  /** For a view that leaves the page: what it shows is no longer kept true, so it must not be seen again. */
  forget() {
    this.#asked = this.#request = null;
    this.node.classList.add("unanswered");
    for (const each of this.node.querySelectorAll(".rows, .title, .answer")) each.replaceChildren();
  }
}
