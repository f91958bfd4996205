// Asks for the status, draws it, and asks again a second later. Reconnecting is only the next request.

import { call, hasToken, keepToken, takeTokenFromAddress } from "./api.js";
import { byId, setText } from "./dom.js";
import { say } from "./language.js";
import { showPanels } from "./panels.js";
import { arrive, updateViews } from "./router.js";
import "./theme.js";
import { isPaused } from "./views/posts.js";
import { showChoices } from "./views/try.js";

const INTERVAL_MS = 1000;
const ANSWER_SECONDS = 10;
const MANY_UNREAD = 500;

const main = document.querySelector("main");
let timer;
let latestRequest = 0;

function showState(state, message = "", detail = "") {
  byId("status").dataset.state = state;
  setText("status", say(state));
  setText("banner-text", message);
  setText("banner-detail", detail ?? "");
  byId("banner").hidden = !message;
  byId("unlock").hidden = state !== "locked";
}

/** The gravest thing that there is to say: a state, a message and its detail. */
function stateOf({ connection: { state, problem }, backlog: { value: backlog }, unread, unreadable, figures }) {
  if (state === "disconnected") return [state, `${say("noBroker")} ${say("tryingAgain")}`, problem];
  if (state === "unwritable") return [state, say("noDisk"), problem];
  if (backlog?.cause) return ["backlog", `${say("postsWaiting", backlog.posts)} ${say(backlog.cause)}`, backlog.detail];
  if (state === "waiting") return [state, say("noTopic"), problem];
  if (state === "connecting") return [state];
  if (unread > MANY_UNREAD) return ["reading", say("unread", unread)];
  return [isPaused() ? "paused" : "live", unreadable && figures.mean_segments === null ? say("unreadable") : ""];
}

function showStatus(status) {
  const isFirst = main.hidden;
  main.hidden = byId("tabs").hidden = false;
  showState(...stateOf(status));
  showPanels(status);
  showChoices(status.choices);
  if (isFirst) arrive(status);
  else updateViews(status);
}

function lock(message) {
  if (!main.hidden) {
    main.remove();
    return location.reload(); // the one sure way to be rid of all that the old token showed
  }
  showState("locked");
  setText("unlock-error", message);
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latestRequest;
  const [{ value, reason }] = await Promise.allSettled([call("api/status", {}, { seconds: ANSWER_SECONDS })]);
  if (request !== latestRequest) return;
  if (reason?.status === 401) return lock(hasToken() ? say("wrongToken") : "");
  if (reason && !byId("unlock").hidden) return lock(say("noServer"));
  timer = setTimeout(refresh, INTERVAL_MS);
  if (value) showStatus(value);
  else showState("disconnected", `${say("noServer")} ${say("tryingAgain")}`, reason.status && reason.message);
}

byId("unlock").addEventListener("submit", (submission) => {
  submission.preventDefault();
  keepToken(byId("token").value);
  byId("token").value = "";
  refresh();
});
addEventListener("hashchange", () => {
  takeTokenFromAddress();
  if (main.hidden) refresh();
  else arrive();
});
addEventListener("adjust", refresh);
takeTokenFromAddress();
refresh();
