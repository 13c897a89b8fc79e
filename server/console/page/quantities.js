// Numbers, rounded for people. The values of a result never pass through here.

const GROUPED = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (value) => GROUPED.format(value);
export const counted = (value, noun) => `${count(value)} ${noun}${Number(value) === 1 ? "" : "s"}`;

export function compact(value) {
  const size = Math.abs(value);
  return size >= 1e15 || (size > 0 && size < 1e-4) ? Number(value).toExponential(2) : COMPACT.format(value);
}

const rounded = (value) => Number(value.toPrecision(value < 1000 ? 3 : 6));

export function bytes(value) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  const scaled = value / 1024 ** power;
  return `${scaled < 100 ? rounded(scaled) : Math.round(scaled)} ${units[power]}`;
}

export function duration(milliseconds) {
  if (milliseconds >= 1000) return `${rounded(milliseconds / 1000)} s`;
  return milliseconds > 0 && milliseconds < 1 ? `${rounded(milliseconds * 1000)} µs` : `${rounded(milliseconds)} ms`;
}
