// The list of posts, its filter and its pause. A pause is `up_to` in the address: the last post that had been read.

import { addressOf, adjust, currentAddress, inScope, scopeOf } from "../address.js";
import { byId, element, setText, showList, showPages } from "../dom.js";
import { clock } from "../format.js";
import { say } from "../language.js";
import { Loader } from "../loader.js";
import { strip } from "../segments.js";

const MAX_ANIMATED = 4; // a fast feed would make the whole list blink
const TYPING_MS = 250;

const node = byId("posts-view");
let lastNumber = 0;
let typing = null;

export const isPaused = () => "up_to" in currentAddress().values;

function row(post) {
  const head = element(
    "span",
    { className: "post-head" },
    element("b", { className: "post-title", lang: "ja" }, post.title),
    post.edited ? element("span", { className: "badge" }, say("edited")) : null,
    element("small", { lang: "ja" }, post.source),
    element("time", {}, clock(post.time)),
  );
  const segments = strip(post.segments, post.segment_count, post.length);
  return element("li", {}, element("a", { className: "row post", href: addressOf("post", { key: post.key }) }, head, segments));
}

function show({ posts, count, is_partial, newer, last_number, next }, query) {
  lastNumber = last_number;
  const added = showList(byId("posts"), posts, row);
  if (added.length <= MAX_ANIMATED) for (const each of added) each.classList.add("arriving");
  const isFiltered = Boolean(query.words || query.source || query.since || query.until);
  setText("post-count", count ? say(is_partial ? "listedPart" : "listed", count) : "");
  setText("pause", isPaused() ? say("resume", newer) : say("pause"));
  byId("pause").classList.toggle("primary", isPaused());
  byId("no-posts").hidden = count > 0 || isFiltered;
  byId("no-matches").hidden = count > 0 || !isFiltered;
  const page = (before) => inScope("posts", { words: query.words, up_to: query.up_to, before });
  showPages(node, query.before && [say("firstPage"), page(null)], next && [say("olderPosts"), page(next)]);
}

export const posts = {
  loader: new Loader(node, "api/posts", 0, show),
  queryOf({ words = "", up_to, before, ...values }) {
    if (typing === null && byId("words").value !== words) byId("words").value = words;
    return { words, up_to, before, ...scopeOf(values) };
  },
};

byId("words").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    typing = null;
    if (!node.hidden) adjust({ words: byId("words").value, before: null });
  }, TYPING_MS);
});
byId("clear-filter").addEventListener("click", () => adjust({ words: null, before: null, ...scopeOf({}) }));
byId("pause").addEventListener("click", () => adjust(isPaused() ? { up_to: null, before: null } : { up_to: lastNumber }));

// The list holds still for the keyboard, or the post in focus would slide off its end.
byId("posts").addEventListener("keyup", ({ key }) => {
  if (key === "Tab" && !isPaused()) adjust({ up_to: lastNumber });
});
