// The flame graph's tab: chooses a query and a clock, and fetches their samples from system.trace_log.
import { html, notice } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { isAdministrator, select } from "./server.js";

const FOLDED_STACKS = `SELECT arrayJoin(flameGraph(trace)) AS line FROM system.trace_log
  WHERE query_id = {id:String} AND trace_type = {clock:String}`;
const QUERY_TEXT = "SELECT query FROM system.query_log WHERE query_id = {id:String} LIMIT 1";
const NOT_FOR_USER = "Flame graphs are for administrators. The plan and the timeline show where the time goes.";
const EVERY_MILLISECOND = { query_profiler_real_time_period_ns: 1e6, query_profiler_cpu_time_period_ns: 1e6 };

export class Profile {
  #panel;
  #runner;
  #id = html("input", { "aria-label": "Query id", placeholder: "Query id", spellcheck: false });
  #clock = html("select", { "aria-label": "Clock" }, new Option("Real time", "Real"), new Option("CPU time", "CPU"));
  #text = html("span", { class: "code quiet clipped" });
  #toolbar = html("div", { class: "toolbar" }, this.#id, this.#clock, this.#text);

  constructor(panel, runner) {
    this.#panel = panel;
    this.#runner = runner;
    this.#toolbar.addEventListener("change", () => runner.attempt(() => this.show(this.#id.value.trim())));
    panel.append(this.#toolbar);
  }

  /** Runs `sql` again under close watch: the usual 100 ms between samples say little about a quick query. */
  async sample(sql) {
    if (!(await isAdministrator())) return this.fill(notice(NOT_FOR_USER));
    await this.#runner.stream(sql, { default_format: "Null", ...EVERY_MILLISECOND }, () => true);
    await this.show(this.#runner.execution.id);
  }

  async show(id) {
    this.#id.value = id;
    if (!(await isAdministrator())) return this.fill(notice(NOT_FOR_USER));
    const rows = await select(FOLDED_STACKS, { id, clock: this.#clock.value }, { allow_introspection_functions: 1 });
    this.#text.textContent = (await select(QUERY_TEXT, { id }))[0]?.query ?? "";
    const lines = rows.map(({ line }) => line);
    const excuse = id
      ? "This query has no samples: it was too quick, or too long ago."
      : "Run a query, or give the id of one.";
    this.fill(...(lines.length ? new FlameGraph(lines).elements : [notice(excuse)]));
  }

  /** Replaces all but the toolbar, which may have the focus. */
  fill(...elements) {
    while (this.#toolbar.nextSibling) this.#toolbar.nextSibling.remove();
    this.#panel.append(...elements);
  }
}
