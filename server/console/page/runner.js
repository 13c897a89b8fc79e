// Runs the user's statements one at a time, and shows how each goes: in the status line, the buttons and the error box.
import { byId, showError } from "./dom.js";
import { Execution } from "./execution.js";
import { bytes, counted, duration } from "./quantities.js";
import { Result, RESULT_FORMAT } from "./result.js";
import { Session } from "./session.js";

function describe({ elapsedMs, counts }) {
  return [
    duration(elapsedMs),
    counts.read_rows > 0 && `read ${counted(counts.read_rows, "row")}, ${bytes(counts.read_bytes)}`,
    counts.written_rows > 0 && `wrote ${counted(counts.written_rows, "row")}`,
    counts.memory_usage > 0 && `${bytes(counts.memory_usage)} of memory`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export class Runner {
  session = new Session();
  isBusy = false;
  /** The latest one. */
  execution;
  #isCancelled = false;

  /** Does `work`, which may call the functions below, unless other work is going on. Shows its error. */
  async attempt(work) {
    if (this.isBusy) return;
    this.#setBusy(true);
    this.#isCancelled = false;
    showError(byId("error"), null);
    const before = byId("status").textContent;
    try {
      await work();
      if (byId("status").textContent.startsWith("Running")) byId("status").textContent = before;
    } catch (error) {
      byId("status").textContent = this.#isCancelled ? "Cancelled" : "Failed";
      if (!this.#isCancelled) showError(byId("error"), error);
    } finally {
      this.#setBusy(false);
    }
  }

  /** See Execution.run(). */
  async stream(sql, parameters, take) {
    if (this.#isCancelled) throw new Error("Cancelled");
    this.execution = new Execution();
    byId("status").textContent = "Running";
    await this.execution.run(this.session, sql, parameters, take, () => this.report("Running"));
  }

  /** Fills `result`, and calls `onRows` as it grows. */
  async read(sql, result = new Result(), onRows = () => {}) {
    await this.stream(sql, { default_format: RESULT_FORMAT }, (piece) => {
      result.append(piece, this.execution.format);
      onRows();
      return !result.isCut;
    });
    return result;
  }

  report(outcome) {
    byId("status").textContent = `${outcome} · ${describe(this.execution)}`;
  }

  cancel() {
    if (!this.isBusy) return;
    this.#isCancelled = true;
    this.execution?.cancel();
  }

  #setBusy(isBusy) {
    this.isBusy = isBusy;
    byId("cancel").disabled = !isBusy;
    byId("output").setAttribute("aria-busy", isBusy);
  }
}
