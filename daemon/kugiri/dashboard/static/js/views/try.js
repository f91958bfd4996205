// The box in which a pasted text is segmented.

import { call, explain } from "../api.js";
import { byId, element, setText } from "../dom.js";
import { say } from "../language.js";
import { cutText } from "../segments.js";

const OPTIONS = ["method", "granularity", "segments"];

/** Fills the menus once, with the server's own choices and defaults. */
export function showChoices(choices) {
  for (const [name, { values, default: chosen }] of Object.entries(choices)) {
    const select = byId(`try-${name}`);
    if (select.length) continue;
    select.append(...values.map((value) => element("option", { value, selected: value === chosen }, value)));
  }
}

byId("try-form").addEventListener("submit", async (submission) => {
  submission.preventDefault();
  const button = submission.target.querySelector("button");
  if (button.ariaDisabled) return; // a button that is really disabled would lose the focus
  const query = Object.fromEntries(OPTIONS.map((name) => [name, byId(`try-${name}`).value]));
  const body = JSON.stringify({ text: byId("try-text").value });
  const started = performance.now();
  const showProgress = () => setText("try-progress", say("segmenting", Math.round((performance.now() - started) / 1000)));
  const timer = setInterval(showProgress, 1000);
  showProgress();
  button.ariaDisabled = true;
  byId("try-result").replaceChildren();
  setText("try-error", "");
  try {
    const event = await call("segment", { ...query, segment_text: true }, { method: "POST", body });
    byId("try-result").replaceChildren(...cutText(event));
  } catch (error) {
    setText("try-error", explain(error));
  } finally {
    clearInterval(timer);
    setText("try-progress", "");
    button.ariaDisabled = null;
  }
});
