// The passages that a search finds.

import { inScope, scopeOf } from "../address.js";
import { byId, setText, showPages } from "../dom.js";
import { say } from "../language.js";
import { Loader } from "../loader.js";
import { pageLinks, showPassages } from "./passages.js";

const node = byId("search-view");

function show({ passages, words, next }, { q, skip }) {
  const note = !passages.length ? "nothingFound" : !skip && !passages.some(({ match }) => match) && "nothingMatches";
  setText("search-note", note ? say(note) : "");
  showPassages(byId("hits"), passages, words);
  showPages(node, ...pageLinks(skip, next), [say("postsWithWords"), inScope("posts", { words: q })]);
}

export const search = {
  loader: new Loader(node, "api/search", 5, show),
  queryOf({ q = "", skip, ...values }) {
    setText("search-heading", say("passagesAbout", q));
    return { q, skip, ...scopeOf(values) };
  },
};
