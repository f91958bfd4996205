// The list of subjects, one subject with its timeline, and the panel of those that are rising.

import { addressOf, currentAddress, inScope, scopeOf } from "../address.js";
import { byId, element, setText, showList, showPages, sized } from "../dom.js";
import { day } from "../format.js";
import { say } from "../language.js";
import { Loader } from "../loader.js";
import { factList, keywordList } from "../segments.js";
import { pageLinks, showPassages } from "./passages.js";

const SUBJECTS_AT_HOME = 5;
const DAY_MS = 86_400_000;
const FEWEST_BARS = 14;

/** Bars up to the `end` day, or the subject's last. Each is for one day, or for several if there are many. */
function timeline(days, mostBars, end = 0) {
  const counts = Object.entries(days).map(([date, posts]) => [Date.parse(date), posts]);
  if (!counts.length) return null;
  const [first, last] = [counts[0][0], Math.max(counts.at(-1)[0], end)];
  const span = (last - first) / DAY_MS + 1;
  const width = Math.ceil(span / mostBars) * DAY_MS;
  const bars = Array(Math.max(Math.ceil((span * DAY_MS) / width), FEWEST_BARS)).fill(0);
  for (const [time, posts] of counts) bars[bars.length - 1 - Math.floor((last - time) / width)] += posts;
  const startOf = (index) => last - (bars.length - index) * width + DAY_MS;
  const most = Math.max(...bars, 2);
  const bar = (posts, index) => {
    const title = `${day(startOf(index))}${width > DAY_MS ? " –" : ":"} ${say("postCount", posts)}`;
    return sized(element("i", { className: posts ? "" : "zero", title }, element("b", {}, posts || "")), posts / most);
  };
  const chart = element("span", { className: "bars", role: "img", ariaLabel: say("timeline") }, ...bars.map(bar));
  const ends = [startOf(0), last].map((time) => element("span", {}, day(time)));
  return element("span", { className: "timeline" }, chart, element("small", { className: "span" }, ...ends));
}

const badge = (rising) => (rising ? element("span", { className: "badge rising" }, say("rising")) : null);

const size = ({ posts, sources }) => [say("postCount", posts), sources > 0 && say("sourceCount", sources)];

function row(subject) {
  const about = element(
    "span",
    {},
    element("b", { lang: "ja" }, subject.name),
    badge(subject.rising),
    element("span", { className: "headline", lang: "ja" }, subject.headline),
    factList(...size(subject)),
  );
  return element("li", {}, element("a", { className: "row subject", href: subject.href }, about, timeline(subject.days, 28, subject.end)));
}

function showSubjects({ subjects, count, next }, { skip }) {
  const atHome = currentAddress().view === "";
  const shown = atHome ? subjects.slice(0, SUBJECTS_AT_HOME) : subjects;
  const days = shown.flatMap((each) => Object.keys(each.days).map(Date.parse));
  const end = Math.max(0, ...days.filter((time) => time < Date.now() + DAY_MS)); // so that the timelines line up
  showList(byId("subjects"), shown.map((each) => ({ ...each, end, href: inScope("subject", { key: each.key }) })), row);
  setText("subject-count", count ? say("subjectCount", count) : "");
  byId("no-subjects").hidden = count > 0;
  const links = atHome ? [count > shown.length && [say("allSubjects"), inScope("subjects")]] : pageLinks(skip, next);
  showPages(byId("subjects-view"), ...links);
}

function showSubject(subject, { skip }) {
  setText("subject-name", subject?.name ?? say("subjectGone"));
  const facts = ({ rising, keywords, days, ...counts }) =>
    element("div", {}, factList(badge(rising), ...size(counts)), keywordList(keywords), timeline(days, 45));
  showList(byId("subject-facts"), subject ? [{ ...subject, revision: null }] : [], facts);
  showPassages(byId("passages"), subject?.passages ?? [], subject?.words);
  showPages(byId("subject-view"), ...pageLinks(skip, subject?.next));
}

/** Its links drop the chosen source and dates, so that a subject opens to the very posts that are counted here. */
function showRising({ subjects }) {
  showList(byId("rising"), subjects, ({ key, name, posts }) => {
    const parts = [element("span", { lang: "ja" }, name), element("small", {}, say("postCount", posts))];
    return element("li", {}, element("a", { className: "row", href: addressOf("subject", { key }) }, ...parts));
  });
  byId("no-rising").hidden = subjects.length > 0;
}

export const subjects = {
  loader: new Loader(byId("subjects-view"), "api/subjects", 1.5, showSubjects),
  queryOf: ({ skip, ...values }) => ({ skip, ...scopeOf(values) }),
};

export const subject = {
  loader: new Loader(byId("subject-view"), "api/subject", 1.5, showSubject),
  queryOf: ({ key, skip, ...values }) => ({ key, skip, ...scopeOf(values) }),
};

export const risingLoader = new Loader(byId("rising-panel"), "api/rising", 1.5, showRising);
