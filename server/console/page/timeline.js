// Shows the trace of EXPLAIN ANALYZE trace = 1: which pipeline each worker ran, and when.
import { colour, html, legend, percent, saveFile } from "./dom.js";
import { counted, duration } from "./quantities.js";

/** Spans of one pipeline that are closer than this share of the whole are drawn as one. */
const LEAST_GAP = 0.001;

function spansOf(events, endUs) {
  const spans = [];
  for (const { name, ts, dur } of events) {
    const last = spans.at(-1);
    if (last?.name === name && ts - last.end < endUs * LEAST_GAP) last.end = ts + dur;
    else spans.push({ name, start: ts, end: ts + dur });
  }
  return spans;
}

const lane = (label, content) => html("div", { class: "lane" }, html("span", { class: "quiet" }, label), content);

export function showTimeline(panel, result) {
  const [trace] = result.row(0);
  const events = JSON.parse(trace).traceEvents.sort((a, b) => a.ts - b.ts);
  const endUs = events.reduce((end, { ts, dur }) => Math.max(end, ts + dur), 0);
  const names = [...new Set(events.map(({ name }) => name))];
  const workers = [...new Set(events.map(({ tid }) => tid))].sort((a, b) => a - b);
  const bar = ({ name, start, end }) =>
    html("span", {
      title: `${name}: ${duration((end - start) / 1000)}`,
      style: { ...colour(names.indexOf(name)), left: percent(start / endUs), width: percent((end - start) / endUs) },
    });
  const track = (worker) =>
    html(
      "div",
      { class: "track" },
      spansOf(
        events.filter(({ tid }) => tid === worker),
        endUs,
      ).map(bar),
    );
  const marks = [0, 0.25, 0.5, 0.75, 1].map((share) => html("span", {}, duration((share * endUs) / 1000)));
  const save = html("button", { onclick: () => saveFile("trace.json", new Blob([trace])) }, "Save as a Chrome trace");
  panel.replaceChildren(
    html("div", { class: "toolbar" }, save, html("span", { class: "quiet" }, counted(workers.length, "worker"))),
    ...workers.map((worker) => lane(`Worker ${worker}`, track(worker))),
    lane("", html("div", { class: "scale" }, marks)),
    legend(names),
  );
}
