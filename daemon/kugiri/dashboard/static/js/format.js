// Numbers and times, as the page writes them.

import { language, say } from "./language.js";

const locale = language === "ja" ? "ja" : "en-GB";
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

export const number = (value) => value.toLocaleString(locale);

/** In at most two units, and rounded up, so that "≤" stays true. */
export function duration(seconds) {
  const names = say("units");
  if (seconds < 1) return `${Math.ceil(seconds * 1000)} ${names.milli}`;
  if (seconds < 60) return `${(Math.ceil(seconds * 10) / 10).toFixed(1)} ${names.second}`;
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  const [[large, largeSize], [small, smallSize]] = UNITS.slice(first);
  const total = Math.ceil(seconds / smallSize) * smallSize;
  const rest = (total % largeSize) / smallSize;
  return `${Math.floor(total / largeSize)} ${names[large]}${rest ? ` ${rest} ${names[small]}` : ""}`;
}

/** The time of day, or the date if it is not today. */
export function clock(seconds) {
  const date = new Date(seconds * 1000);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(locale)
    : date.toLocaleDateString(locale, { day: "numeric", month: "short" });
}

/** Takes 2027-01-31, or the time of its midnight in UTC. */
export const day = (date) => new Date(date).toLocaleDateString(locale, { dateStyle: "medium", timeZone: "UTC" });
