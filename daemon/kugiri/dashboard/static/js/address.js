// Every view has an address, #/VIEW?NAME=VALUE, which holds all that is needed to show it again.

/** The values that limit every view. */
export const SCOPE = ["source", "since", "until"];

export function currentAddress() {
  const [, view, query] = location.hash.match(/^#\/([a-z]*)\??(.*)/) ?? [];
  return { view: view ?? "", values: Object.fromEntries(new URLSearchParams(query)) };
}

export function addressOf(view, values = {}) {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value || value === 0)));
  return `#/${view}${query && "?"}${query}`;
}

/** The present view, with some values changed. */
export const changed = (values) => addressOf(currentAddress().view, { ...currentAddress().values, ...values });

export const scopeOf = (values) => Object.fromEntries(SCOPE.map((name) => [name, values[name]]));

/** Another view, with the present source and dates. */
export const inScope = (view, values) => addressOf(view, { ...values, ...scopeOf(currentAddress().values) });

/** Notes how the page stands, so that Back finds it so. */
export const notePlace = () => history.replaceState({ scrollY, focus: document.activeElement.hash }, "");

export function go(address) {
  notePlace();
  location.hash = address;
}

/** Changes the address without a step for Back, and without moving the page: for typing, and for a pause. */
export function adjust(values) {
  history.replaceState(history.state, "", changed(values));
  dispatchEvent(new Event("adjust"));
}
