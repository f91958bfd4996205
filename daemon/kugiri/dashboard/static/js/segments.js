// A post's segments: as a strip, and as text cut at the boundaries.

import { element, meter } from "./dom.js";
import { say } from "./language.js";

const HUES_A_SIDE = 3;
const MAX_STRIP_PARTS = 24;
const MAX_SHOWN_SEGMENTS = 2000;

/** Cool and warm colours take turns, so every boundary shows. The leading keyword picks among them. */
function hueOf({ keywords }, index) {
  const pick = (keywords[0]?.codePointAt(0) ?? 0) % HUES_A_SIDE;
  return `hue-${index % 2 ? "warm" : "cool"}-${pick}`;
}

/** It shows as many whole keywords as fit. */
function part(className, keywords, share) {
  const words = keywords.map((keyword) => element("span", { className: "clipped" }, keyword));
  const node = element("span", { className, title: keywords.join(" ") }, ...words);
  node.style.flexGrow = share;
  return node;
}

/** `segments` may be only the first of `count`; one grey part then stands for the rest of `length`. */
export function strip(segments, count, length) {
  const shown = segments.slice(0, MAX_STRIP_PARTS);
  const parts = shown.map((each, index) => part(hueOf(each, index), each.keywords, each.end - each.start));
  if (count > shown.length) parts.push(part("hue-none", [`+${count - shown.length}`], length - shown.at(-1).end));
  if (!count) parts.push(part("hue-none", [say("blank")], 1));
  return element("span", { className: "strip", lang: "ja" }, ...parts);
}

function boundary({ sentence, confidence }) {
  const percent = confidence > 0.99 ? "99+" : Math.round(confidence * 100);
  const certainty = confidence === null ? [] : [meter(confidence), element("b", {}, say("confidence", percent))];
  return element("p", { className: "boundary quiet" }, say("afterSentence", sentence), ...certainty);
}

/** A segment's text, with its boilerplate in grey. Offsets count code points, which JavaScript's strings do not. */
function prose({ start, end, text }, boilerplate) {
  const characters = [...text];
  const spans = boilerplate.filter((span) => span.start < end && span.end > start);
  const edges = [0, ...spans.flatMap((span) => [Math.max(span.start - start, 0), span.end - start]), characters.length];
  const parts = edges.slice(1).map((edge, index) => characters.slice(edges[index], edge).join(""));
  parts[0] = parts[0].replace(/^[\r\n]+/, "");
  parts.push(parts.pop().trimEnd());
  const furniture = (words) => element("span", { className: "boilerplate", title: say("boilerplate") }, words);
  return parts.map((words, index) => (index % 2 ? furniture(words) : words));
}

function segment(own, hue, boilerplate) {
  const { start, end, keywords, text } = own;
  return element(
    "section",
    { className: `segment ${hue}` },
    keywordList(keywords),
    text === undefined
      ? element("p", { className: "quiet" }, say("noText", start, end))
      : element("p", { className: "segment-text", lang: "ja" }, ...prose(own, boilerplate)),
  );
}

export const keywordList = (keywords) =>
  element("ul", { className: "keywords", lang: "ja" }, ...keywords.map((keyword) => element("li", {}, keyword)));

export const factList = (...facts) =>
  element("p", { className: "facts quiet" }, ...facts.filter(Boolean).map((fact) => element("span", {}, fact)));

/** `facts` come before the event's own counts. */
export function cutText(event, facts = []) {
  const { segments, boundaries } = event;
  const counts = [say("sentences", event.sentences), say("segments", segments.length), say("methodUsed", event.method)];
  const boundaryAfter = (index) => boundaries.slice(index, index + 1).map(boundary);
  const left = segments.length - MAX_SHOWN_SEGMENTS;
  return [
    factList(...facts, ...counts),
    ...(event.warnings ?? []).map((warning) => element("p", { className: "error" }, warning)),
    strip(segments, segments.length, segments.at(-1)?.end),
    ...segments
      .slice(0, MAX_SHOWN_SEGMENTS)
      .flatMap((each, index) => [segment(each, hueOf(each, index), event.boilerplate ?? []), ...boundaryAfter(index)]),
    ...(left > 0 ? [element("p", { className: "quiet" }, say("notShown", left))] : []),
  ];
}
