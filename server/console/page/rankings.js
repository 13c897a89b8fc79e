// The dashboard's lists: who holds the disk, and which queries took longest.
import { figures, html, notice, shareBar } from "./dom.js";
import { bytes, count, duration } from "./quantities.js";
import { select } from "./server.js";

const SHOWN = 8;

/** `source` gives name, note, size and part_count. Those below the largest few are added up. */
async function diskRanking(title, source, ifEmpty) {
  const [rows, [all]] = await Promise.all([
    select(`${source} ORDER BY size DESC, name LIMIT ${SHOWN}`),
    select(`SELECT count() AS holders, sum(size) AS size, sum(part_count) AS part_count FROM (${source})`),
  ]);
  if (!rows.length) return notice(ifEmpty);
  if (all.holders > rows.length) {
    const rest = (key) =>
      Math.max(
        0,
        rows.reduce((left, row) => left - row[key], all[key]),
      );
    rows.push({
      name: "",
      note: `${count(all.holders - rows.length)} more`,
      size: rest("size"),
      part_count: rest("part_count"),
    });
  }
  const line = ({ name, note, size, part_count }) => [
    html("div", { class: "clipped", title: `${name} ${note}` }, name, " ", html("span", { class: "quiet" }, note)),
    count(part_count),
    [bytes(size), html("span", { title: `${((100 * size) / all.size).toFixed(1)}%` }, shareBar(size / all.size))],
  ];
  return figures([title, "Parts", "On disk"], rows.map(line));
}

export const namespaceRanking = () =>
  diskRanking(
    "Namespace",
    `SELECT namespace AS name, bytes_on_disk AS size, parts AS part_count,
       concat(table, if(protected, ', protected', ''), if(table_over_budget_bytes > 0, ', over budget', '')) AS note
     FROM system.namespaces WHERE parts > 0`,
    "No table with rows is partitioned by namespace and date.",
  );

export const tableRanking = () =>
  diskRanking(
    "Table",
    `SELECT table AS name, database AS note, sum(bytes_on_disk) AS size, count() AS part_count
     FROM system.parts WHERE active GROUP BY database, table`,
    "No table has rows.",
  );

export async function queryRanking({ seconds }, onQuery) {
  const rows = await select(
    `SELECT query_id, substringUTF8(query, 1, 500) AS text, query_duration_ms AS ms FROM system.query_log
     WHERE type != 'QueryStart' AND event_time > now() - {seconds:UInt32} ORDER BY ms DESC LIMIT ${SHOWN}`,
    { seconds },
  );
  const line = ({ query_id, text, ms }) => [
    html("button", { class: "plain code clipped", title: text, onclick: () => onQuery(query_id) }, text),
    duration(Number(ms)),
  ];
  return rows.length
    ? figures(["Choose one for its flame graph", "Time"], rows.map(line))
    : notice("No queries in this period.");
}
