// The query page: runs what is in the editor, and fills each view of the result when it is first looked at.
import { byId, html, notice } from "./dom.js";
import { download, formatOptions } from "./download.js";
import { Editor } from "./editor.js";
import { Grid } from "./grid.js";
import { History } from "./history.js";
import { showPlan } from "./plan.js";
import { Profile } from "./profile.js";
import { counted } from "./quantities.js";
import { Result } from "./result.js";
import { showChart } from "./result_chart.js";
import { Runner } from "./runner.js";
import { Schema } from "./schema.js";
import { statements } from "./sql.js";
import { Tabs } from "./tabs.js";
import { showTimeline } from "./timeline.js";

/** A query that took longer has enough samples for a flame graph without being run again. */
const WELL_SAMPLED_MS = 5000;

function outcomeOf(result) {
  if (!result.columns.length) return result.isCut ? "Stopped after the first megabyte" : "Done";
  const rows = counted(Math.min(result.length, result.firstExtraRow), "row");
  return result.isCut ? `Stopped after ${rows}: download the result for all of it` : rows;
}

export class QueryPage {
  editor = new Editor(byId("editor"));
  schema = new Schema(byId("schema"), this.editor, () => this.#run());
  #history = new History(byId("history"), this.editor);
  #runner = new Runner();
  #profile = new Profile(byId("flame"), this.#runner);
  #views = new Tabs(byId("views"), () => this.#fillView());
  /** The last statement, if it succeeded, with its result and its execution. */
  #last = { statement: {}, result: new Result() };
  #filled = new Set();

  /** The views that may have to ask the server. */
  #fillers = {
    plan: (panel) => {
      const { statement, result } = this.#last;
      return statement.analyzes && result.length ? showPlan(panel, result) : this.#analyze(panel, "", showPlan);
    },
    timeline: (panel) => this.#analyze(panel, "trace = 1", showTimeline),
    flame: () => {
      const { statement, execution } = this.#last;
      if (statement.selects && execution.elapsedMs < WELL_SAMPLED_MS) return this.#profile.sample(statement.text);
      return this.#profile.show(execution?.id ?? "");
    },
  };

  constructor() {
    new Tabs(byId("lists"));
    byId("table").append(notice("Write a query and press Ctrl+Enter, or open a table in the schema."));
    byId("format").append(...formatOptions());
    byId("run").addEventListener("click", () => this.#run());
    byId("cancel").addEventListener("click", () => this.#runner.cancel());
    byId("download").addEventListener("click", async () => {
      await this.#runner.attempt(() => download(this.#runner, this.#last.statement.text, byId("format").value));
      this.#fillView();
    });
    document.addEventListener("keydown", (event) => byId("query").hidden || this.#onKey(event));
  }

  /** Of any query that the server has run. */
  showFlameGraph(id) {
    this.#views.reveal("flame");
    this.#filled.add("flame");
    this.#runner.attempt(() => this.#profile.show(id));
  }

  #onKey(event) {
    if (event.key === "Escape") return this.#runner.cancel();
    const direction = event.altKey && { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (direction) this.#history.step(direction);
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#run();
    else return;
    event.preventDefault();
  }

  /** Statements run in order, up to the first that fails. The views are those of the last. */
  async #run() {
    const text = this.editor.textToRun;
    const script = statements(text);
    if (!script.length || this.#runner.isBusy) return;
    this.#history.add(text);
    if (this.#views.current !== "chart") this.#views.reveal("table");
    await this.#runner.attempt(async () => {
      for (const statement of script) await this.#runStatement(statement);
    });
    if (script.some(({ onlyReads }) => !onlyReads)) this.schema.refresh();
    if (this.#last.statement.analyzes && this.#last.result.length) this.#views.reveal("plan");
    this.#fillView();
  }

  async #runStatement(statement) {
    const result = new Result();
    this.#setLast({ statement: {}, result });
    byId("table").replaceChildren();
    let grid;
    await this.#runner.read(statement.text, result, () => {
      if (result.columns.length) (grid ??= new Grid(byId("table"), result)).update();
    });
    if (!grid)
      byId("table").append(
        result.text ? html("pre", { class: "raw code", tabindex: 0 }, result.text) : notice("Done."),
      );
    if (statement.changesSession) this.#runner.session.remember(statement.text);
    this.#setLast({ statement, result, execution: this.#runner.execution });
    this.#runner.report(outcomeOf(result));
  }

  #setLast(last) {
    this.#last = last;
    this.#filled.clear();
    for (const view of ["chart", "plan", "timeline"]) byId(view).replaceChildren();
    this.#profile.fill();
    byId("download").disabled = !last.statement.onlyReads;
  }

  /** A view that the user turns to meanwhile is filled next. One that fails is tried again on the next visit. */
  async #fillView() {
    const view = this.#views.current;
    if (view === "table" || this.#filled.has(view) || this.#runner.isBusy) return;
    if (view === "chart") return showChart(byId(view), this.#last.result);
    await this.#runner.attempt(async () => {
      await this.#fillers[view](byId(view));
      this.#filled.add(view);
    });
    if (this.#views.current !== view) this.#fillView();
  }

  async #analyze(panel, options, show) {
    const { statement, result } = this.#last;
    if (!statement.selects || !result.columns.length) {
      return panel.replaceChildren(
        notice("Run a SELECT with no FORMAT first. This view runs it again, and measures it."),
      );
    }
    show(panel, await this.#runner.read(`EXPLAIN ANALYZE ${options} ${statement.text}`));
  }
}
