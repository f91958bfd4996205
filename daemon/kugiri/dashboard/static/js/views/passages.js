// A list of passages, of a search or of a subject.

import { addressOf, changed } from "../address.js";
import { element, marked, showList } from "../dom.js";
import { day } from "../format.js";
import { say } from "../language.js";
import { factList } from "../segments.js";

function row({ key, segment, title, source, day: published, keywords, quote, match, words }) {
  const link = element(
    "a",
    { className: `row passage${match === false ? " loose" : ""}`, href: addressOf("post", { key, segment }) },
    element("b", { lang: "ja" }, ...marked(title, words)),
    element("p", { className: "quote", lang: "ja" }, ...marked(quote || keywords.join("、"), words)),
    factList(source, published && day(published), match === false && say("looselyRelated")),
  );
  return element("li", {}, link);
}

export const showPassages = (list, passages, words) => showList(list, passages.map((each) => ({ ...each, words })), row);

export const pageLinks = (skip, next) => [
  Number(skip) > 0 && [say("firstPage"), changed({ skip: null })],
  next && [say("nextPage"), changed({ skip: next })],
];
