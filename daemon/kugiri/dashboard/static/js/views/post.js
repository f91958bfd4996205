// One post, cut at its boundaries.

import { byId, element, setText, showList } from "../dom.js";
import { say } from "../language.js";
import { Loader } from "../loader.js";
import { cutText } from "../segments.js";

/** Only a web address becomes a link: a javascript: or data: URL stays text. */
function link(url) {
  if (!/^https?:\/\//i.test(url)) return url;
  return element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url);
}

const body = (event) =>
  element("div", {}, ...cutText(event, [event.source, event.published_at, event.url && link(event.url)]));

function show(post, { segment }) {
  setText("post-title", post ? post.event.title || post.event.post_id : say("postGone"));
  setText("post-notice", post?.edited ? say("postEdited") : "");
  showList(byId("post-body"), post ? [post.event] : [], body);
  const segments = [...byId("post-body").querySelectorAll(".segment")];
  segments.forEach((each, index) => each.classList.toggle("chosen", segments.length > 1 && String(index) === segment));
}

export const post = {
  // Asking now and then also tells the server to keep the post while it is open.
  loader: new Loader(byId("post-view"), "api/post", 10, show),
  queryOf: ({ key, segment }) => ({ key, segment }),
};
