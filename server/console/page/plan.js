// Shows the lines of EXPLAIN ANALYZE as a tree of steps, with each one's share of the time.
import { figures, html, shareBar } from "./dom.js";
import { count, duration } from "./quantities.js";

const STEP = /(?<indent> *)(?<name>(?:\w+ ){1,3}join|\w*)(?<rest>[^]*?)/;
const MEASURES = / {2}\[rows: (?<rows>\d+), time: (?<ms>[\d.]+) ms, memory: (?<memory>[^\]]+)\]/;
/** A line with no measures adds to the step above it. */
const LINE = new RegExp(`^${STEP.source}(?:${MEASURES.source})?$`);

function stepRow({ indent, name, rest, rows, ms, memory }, totalMs) {
  const text = rows ? [html("b", {}, name), rest] : html("span", { class: "quiet" }, name + rest);
  const step = html("div", { class: "step code", style: { "padding-left": `${indent.length * 8}px` } }, text);
  return rows ? [step, count(rows), [duration(Number(ms)), shareBar(ms / totalMs)], memory] : [step, "", "", ""];
}

/** The last row of `result` is about the whole query. */
export function showPlan(panel, result) {
  const lines = result.rows().map(([line]) => line);
  const summary = lines.pop();
  const steps = lines.map((line) => LINE.exec(line).groups);
  const totalMs = steps.reduce((sum, { ms }) => sum + Number(ms ?? 0), 0);
  panel.replaceChildren(
    html("p", { class: "toolbar quiet" }, summary),
    figures(
      ["Step", "Rows", "Time of all workers", "Memory"],
      steps.map((step) => stepRow(step, totalMs)),
    ),
  );
}
