// Shows the view that the address names, and keeps it current.

import { addressOf, currentAddress, inScope, notePlace } from "./address.js";
import { showAsked, sourcesLoader } from "./ask.js";
import { byId, linkTo } from "./dom.js";
import { post } from "./views/post.js";
import { posts } from "./views/posts.js";
import { search } from "./views/search.js";
import { risingLoader, subject, subjects } from "./views/subjects.js";

const VIEWS = { "": [subjects, posts], subjects: [subjects], subject: [subject], posts: [posts], post: [post], search: [search], try: [] };
const PARTS = [subjects, subject, posts, post, search];

let revisions = null;

const partsOf = (view) => (Object.hasOwn(VIEWS, view) ? VIEWS[view] : VIEWS[""]);

/** `status` says how far the history has come. */
export function updateViews(status = revisions) {
  if (!(revisions = status)) return;
  const { view, values } = currentAddress();
  for (const part of PARTS) part.loader.node.hidden = !partsOf(view).includes(part);
  byId("try-view").hidden = view !== "try";
  byId("ask").hidden = ["try", "post"].includes(view);
  for (const link of byId("tabs").children) {
    link.href = link.dataset.tab === "try" ? addressOf("try") : inScope(link.dataset.tab);
    link.ariaCurrent = link.dataset.tab === view ? "page" : null;
  }
  risingLoader.update({}, status);
  sourcesLoader.update({}, status);
  return Promise.all(partsOf(view).map(({ loader, queryOf }) => loader.update(queryOf(values), status)));
}

/** A new view starts at its top, or at the chosen segment. After Back or a reload it is as it was left. */
export async function arrive(status) {
  const [address, place] = [location.hash, history.state];
  const focusWasInForm = byId("ask").contains(document.activeElement);
  for (const part of PARTS) part.loader.forget();
  showAsked();
  scrollTo(0, 0);
  await updateViews(status);
  if (address !== location.hash) return;
  const heading = currentAddress().view && !focusWasInForm ? document.querySelector(".view:not([hidden]) h2") : null;
  if (document.activeElement.tagName !== "INPUT") {
    ((place?.focus && linkTo(place.focus, document.querySelector("main"))) || heading)?.focus({ preventScroll: true });
  }
  if (place) scrollTo(0, place.scrollY);
  else document.querySelector(".view:not([hidden]) .chosen")?.scrollIntoView({ block: "nearest" });
}

history.scrollRestoration = "manual";
addEventListener("pagehide", notePlace);
addEventListener("adjust", () => {
  showAsked();
  updateViews();
});
// The second half of a double click would land on whatever the first has just opened.
document.addEventListener("click", (click) => {
  if (!click.target.closest("a")) return;
  if (click.detail > 1) click.preventDefault();
  else notePlace();
});
