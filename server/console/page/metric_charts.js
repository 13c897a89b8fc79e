// The dashboard's charts, all from one query of system.metric_log.
import { binaryStep, parseTime } from "./axes.js";
import { Chart } from "./chart.js";
import { html, notice } from "./dom.js";
import { bytes, compact, duration } from "./quantities.js";
import { isAdministrator, select } from "./server.js";

const perSecond = (name, event, scale = 1) => ({ name, sql: `sum(ProfileEvent_${event}) * ${scale}`, isRate: true });
const perQuery = (name, event) => ({
  name,
  sql: `sum(ProfileEvent_${event}) / greatest(sum(ProfileEvent_Query), 1) / 1000`,
});
const peak = (name, gauge) => ({ name, sql: `max(CurrentMetric_${gauge})` });

const PANELS = [
  {
    title: "Queries a second",
    lines: [perSecond("all", "Query"), perSecond("failed", "FailedQuery"), perSecond("inserts", "InsertQuery")],
  },
  {
    title: "Mean latency",
    format: duration,
    lines: [perQuery("in all", "QueryTimeMicroseconds"), perQuery("in the queue", "ConcurrentQueryWaitMicroseconds")],
  },
  {
    title: "Lock waits a second",
    format: duration,
    lines: [
      perSecond("parts", "PartsLockWaitMicroseconds", 0.001),
      perSecond("context", "ContextLockWaitMicroseconds", 0.001),
      perSecond("workers' pool", "GlobalThreadPoolLockWaitMicroseconds", 0.001),
    ],
  },
  {
    title: "Memory",
    format: bytes,
    step: binaryStep,
    lines: [peak("working memory", "MemoryTracking"), peak("buffer pool", "BufferPoolBytes")],
  },
  { title: "Parts", lines: [peak("active", "PartsActive")] },
  { title: "Rows a second", lines: [perSecond("read", "SelectedRows"), perSecond("inserted", "InsertedRows")] },
];
const LINES = PANELS.flatMap(({ lines }) => lines);

const HISTORY = `SELECT max(event_time) AS time, toUInt32(time) AS unix, count() AS samples,
  ${LINES.map(({ sql }, at) => `${sql} AS line${at}`).join(", ")}
  FROM system.metric_log WHERE event_time > now() - {seconds:UInt32}
  GROUP BY intDiv(toUInt32(event_time), {step:UInt32}) ORDER BY time`;

/** A row counts the events since the row before. After a gap, when the server was down, it has about one a second. */
function pointsOf(rows, line, step, format) {
  return rows.map((row, at) => {
    const seconds = row.unix - rows[at - 1]?.unix;
    const afterGap = !(seconds <= 2 * step);
    const covered = !afterGap ? seconds : step < 60 ? row.samples : step;
    const y = row[`line${LINES.indexOf(line)}`] / (line.isRate ? covered : 1);
    return { x: parseTime(row.time), y, xText: row.time, yText: format(y), afterGap };
  });
}

export class MetricCharts {
  #panels = PANELS.map((panel) => ({
    format: compact,
    ...panel,
    chart: new Chart(),
    latest: html("span", { class: "quiet" }),
  }));
  #charts = this.#panels.map(({ title, chart, latest }) =>
    html("section", { class: "card" }, html("h2", {}, title, latest), chart.element),
  );
  #excuse = html("section", { class: "card", hidden: "" }, notice("The server's charts are for administrators."));
  cards = [...this.#charts, this.#excuse];

  async refresh(period) {
    const mayRead = await isAdministrator();
    this.#excuse.hidden = mayRead;
    for (const card of this.#charts) card.hidden = !mayRead;
    if (!mayRead) return;
    const rows = await select(HISTORY, { seconds: period.seconds, step: period.step });
    for (const { lines, format, step, chart, latest } of this.#panels) {
      const series = lines.map((line) => ({ name: line.name, points: pointsOf(rows, line, period.step, format) }));
      chart.show({ series, axis: "time", format, step });
      latest.textContent = series[0].points.at(-1)?.yText ?? "no data yet";
    }
  }
}
