// The page speaks whichever of Japanese and English the browser prefers.

import { PHRASES } from "./phrases.js";

const LANGUAGES = ["en", "ja"];

export const language = navigator.languages.map((tag) => tag.split("-")[0]).find((each) => LANGUAGES.includes(each)) ?? "en";

export function say(name, ...values) {
  const phrase = PHRASES[name][LANGUAGES.indexOf(language)];
  return typeof phrase === "function" ? phrase(...values) : phrase;
}

document.documentElement.lang = language;
for (const node of document.querySelectorAll("[data-text]")) node.textContent = say(node.dataset.text);
for (const node of document.querySelectorAll("[data-label]")) node.setAttribute("aria-label", say(node.dataset.label));
for (const node of document.querySelectorAll("[data-placeholder]")) node.placeholder = say(node.dataset.placeholder);
