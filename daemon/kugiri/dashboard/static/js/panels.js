// The figures, the learned words and the dead letters.

import { byId, element, setText, showList, sized } from "./dom.js";
import { clock, duration, number } from "./format.js";
import { say } from "./language.js";

const SHOWN_REASONS = 2;

function showBars(id, counts) {
  const most = Math.max(1, ...counts);
  const bar = (count) =>
    sized(element("i", { className: count ? "" : "zero", title: say("postCount", count) }), count / most);
  byId(id).replaceChildren(...counts.map(bar));
}

function showFigures({ last_minute, chart, median_delay, p95_delay, delay_counts, mean_segments, segment_counts }) {
  setText("throughput", number(last_minute));
  showBars("throughput-chart", chart);

  const timed = median_delay !== null;
  setText("delay", timed ? duration(median_delay) : "–");
  setText("delay-note", timed ? `95% ≤ ${duration(p95_delay)}` : "");
  showBars("delay-chart", delay_counts);

  setText("mean-segments", mean_segments?.toFixed(1) ?? "–");
  showBars("segments-chart", segment_counts);
}

function showLearned({ value: words, problem }) {
  showList(byId("learned"), words ?? [], ({ word, near }) =>
    element("li", { lang: "ja" }, element("b", {}, word), element("span", { className: "near" }, near.join("・"))),
  );
  setText("learned-note", problem ?? (words?.length === 0 ? say("nothingLearned") : ""));
}

function showDeadLetters({ count, reasons = [], latest = [] }) {
  setText("dead-count", count === undefined ? "–" : number(count));
  byId("dead-count").classList.toggle("bad", count > 0);
  const others = reasons.slice(SHOWN_REASONS).reduce((sum, [, times]) => sum + times, 0);
  const rows = [...reasons.slice(0, SHOWN_REASONS), ...(others ? [[say("otherReasons"), others]] : [])];
  showList(byId("dead-reasons"), rows, ([reason, times]) =>
    element("li", {}, element("span", { className: "clipped" }, reason), element("b", {}, number(times))),
  );
  byId("dead").hidden = !latest.length;
  showList(byId("dead-letters"), latest, ({ reason, detail, origin, time }) =>
    element("li", {}, element("b", {}, reason), element("small", {}, `${origin} ${clock(time)}`), element("p", {}, detail)),
  );
}

export function showPanels({ connection, figures, learned, dead_letters, backlog }) {
  showFigures(figures);
  showLearned(learned);
  showDeadLetters(dead_letters.value ?? {});
  const problems = connection.state === "live" ? [dead_letters.problem, backlog.problem] : []; // else the banner says why
  setText("panel-problems", problems.filter(Boolean).join("\n"));
}
