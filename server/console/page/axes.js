// Chooses round values for the marks along a chart's axes, and words them.
import { compact } from "./quantities.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const TIME_STEPS = [
  ...[1, 5, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14].map((count) => count * DAY),
];

/** A time is placed as if it were in UTC, and so is shown as the server wrote it, whatever the browser's zone. */
export const parseTime = (text) => Date.parse(text.length > 10 ? `${text.replace(" ", "T")}Z` : text);

/** 1, 2 or 5 times a power of ten, and at least `least`. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

export const binaryStep = (least) => 2 ** Math.ceil(Math.log2(least));

export function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, at) => (first + at) * step + 0);
}

// Each of these gives at most about `most` marks, as {value, text}.

export function numberMarks(low, high, most) {
  const values = multiples(roundStep((high - low) / most), low, high);
  const isDistinct = new Set(values.map(compact)).size === values.length;
  return values.map((value) => ({ value, text: isDistinct ? compact(value) : String(Number(value.toPrecision(15))) }));
}

export function timeMarks(low, high, most) {
  const least = (high - low) / most;
  const step = TIME_STEPS.find((candidate) => candidate >= least);
  if (!step) return monthMarks(low, high, least / (30 * DAY));
  return multiples(step, low, high).map((value) => {
    const text = new Date(value).toISOString();
    return { value, text: value % DAY === 0 ? text.slice(0, 10) : text.slice(11, step < MINUTE ? 19 : 16) };
  });
}

function monthMarks(low, high, leastMonths) {
  const monthOf = (time) => 12 * new Date(time).getUTCFullYear() + new Date(time).getUTCMonth();
  const step = [1, 2, 3, 6].find((months) => months >= leastMonths) ?? 12 * Math.ceil(roundStep(leastMonths / 12));
  return multiples(step, monthOf(low - 1) + 1, monthOf(high)).map((month) => {
    const value = Date.UTC(Math.floor(month / 12), month % 12);
    return { value, text: new Date(value).toISOString().slice(0, step < 12 ? 7 : 4) };
  });
}
