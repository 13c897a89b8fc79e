// Finds the series in a result. Its first column is x, and each later column of numbers is a series; a single one is
// split into a series for each value of the remaining columns, if there are any.
import { parseTime } from "./axes.js";
import { Chart } from "./chart.js";
import { COLOURS, html, notice } from "./dom.js";

/** Places a value of the first column on the axis. */
function placer(axis) {
  if (axis !== "category") return axis === "time" ? parseTime : Number;
  const places = new Map();
  return (text) => places.get(text) ?? places.set(text, places.size).size - 1;
}

function seriesOf(result, axis, measures, labels) {
  const place = placer(axis);
  const series = new Map();
  for (const row of result.rows()) {
    const xText = row[0] ?? "NULL";
    const x = place(xText);
    for (const column of measures) {
      const y = Number(row[column] ?? NaN);
      if (!Number.isFinite(x) || !Number.isFinite(y)) continue;
      const name = labels.length ? labels.map((at) => row[at] ?? "NULL").join(", ") : result.columns[column].name;
      if (!series.has(name)) series.set(name, { name, points: [], weight: 0 });
      series.get(name).points.push({ x, y, xText, yText: row[column] });
      series.get(name).weight += Math.abs(y);
    }
  }
  return [...series.values()];
}

export function showChart(panel, result) {
  const later = result.columns.map((_, at) => at).slice(1);
  const measures = later.filter((at) => result.columns[at].isNumber);
  const labels = measures.length === 1 ? later.filter((at) => at !== measures[0]) : [];
  const axis = result.columns[0]?.isTime ? "time" : result.columns[0]?.isNumber ? "number" : "category";
  const all = seriesOf(result, axis, measures, labels);
  if (!all.length) {
    return panel.replaceChildren(
      notice("A chart needs rows with a time, a number or a name first, and numbers after it."),
    );
  }
  const series = all.length > COLOURS ? all.sort((a, b) => b.weight - a.weight).slice(0, COLOURS) : all;
  for (const { points } of series) points.sort((a, b) => a.x - b.x);
  const chart = new Chart();
  panel.replaceChildren(chart.element);
  if (all.length > COLOURS)
    panel.prepend(html("p", { class: "toolbar quiet" }, `The largest ${COLOURS} of ${all.length} series`));
  chart.show({ series, axis });
}
