// The search box, and the source and dates that limit every view.

import { addressOf, changed, currentAddress, go, SCOPE } from "./address.js";
import { byId, element, showList } from "./dom.js";
import { say } from "./language.js";
import { Loader } from "./loader.js";

let sources = [];

const chosenScope = () => Object.fromEntries(SCOPE.map((name) => [name, byId(name).value]));

function showSources() {
  const chosen = currentAddress().values.source ?? "";
  const option = (name) => element("option", { value: name }, name || say("allSources"));
  showList(byId("source"), [...new Set(["", ...sources, chosen])], option);
  if (byId("source").value !== chosen) byId("source").value = chosen;
}

export function showAsked() {
  const { values } = currentAddress();
  showSources();
  for (const name of ["q", "since", "until"]) {
    if (byId(name).value !== (values[name] ?? "")) byId(name).value = values[name] ?? "";
  }
}

export const sourcesLoader = new Loader(byId("ask"), "api/sources", 3, (found) => {
  sources = found;
  showSources();
});

function submit() {
  const q = byId("q").value.trim();
  go(addressOf(q ? "search" : "", { q, ...chosenScope() }));
}

byId("ask").addEventListener("submit", (submission) => {
  submission.preventDefault();
  submit();
});
for (const name of SCOPE) {
  byId(name).addEventListener("change", ({ target }) => {
    if (target.type === "date" && target.value.startsWith("0")) return; // the year is still being typed
    if (byId("q").value.trim()) submit();
    else if (["subject", "search"].includes(currentAddress().view)) go(addressOf("subjects", chosenScope()));
    else go(changed({ ...chosenScope(), skip: null, before: null }));
  });
}
