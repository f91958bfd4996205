// Builds elements. Strings only ever become text nodes, so nothing in a post can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child != null));
  return node;
}

/** A stylesheet draws the element at this share of its full size. */
export function sized(node, share) {
  node.style.setProperty("--share", share);
  return node;
}

export const meter = (share) => sized(element("span", { className: "meter" }), share);

/** Leaves equal text alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** The text as nodes, with each of the words marked. */
export function marked(text, words) {
  if (!words.length) return [text];
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return text.split(pattern).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

export const linkTo = (href, within) => [...within.querySelectorAll("a")].find((link) => link.hash === href);

const drawnFrom = new WeakMap();

/** Makes `list` show `items`. The nodes of unchanged items stay, and with them hover and a click under way. A link
 *  that is moved or drawn again keeps the focus. Returns the new nodes. */
export function showList(list, items, draw) {
  const focused = list.contains(document.activeElement) ? document.activeElement.hash : null;
  const old = new Map([...list.children].map((node) => [drawnFrom.get(node), node]));
  const nodes = items.map((item) => {
    const json = JSON.stringify(item);
    const node = old.get(json) ?? draw(item);
    old.delete(json);
    drawnFrom.set(node, json);
    return node;
  });
  const kept = new Set(nodes);
  for (const node of [...list.children]) if (!kept.has(node)) node.remove();
  const added = nodes.filter((node) => !node.parentNode);
  nodes.forEach((node, index) => {
    if (list.children[index] !== node) list.insertBefore(node, list.children[index] ?? null);
  });
  if (focused && !list.contains(document.activeElement)) {
    (linkTo(focused, list) ?? list.querySelector("a"))?.focus({ preventScroll: true });
  }
  return added;
}

/** The links under a list. Each is [text, address], or false where there is none. */
export function showPages(view, ...links) {
  const draw = ([text, href]) => element("a", { className: "button", href }, text);
  showList(view.querySelector(".pages"), links.filter(Boolean), draw);
}
