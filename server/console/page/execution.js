// One of the user's statements on the server: its output as it arrives, its progress, and how to cancel it.
import { randomId, select, ServerError } from "./server.js";

const POLL_MS = 250;
const TRAILER_BYTES = 20_000;
const COUNTS = "read_rows, read_bytes, written_rows, memory_usage";

export class Execution {
  id = randomId();
  /** The format of the output, once that has begun. */
  format;
  /** Has the keys of COUNTS, once they are known. */
  counts = {};
  #started = performance.now();
  #ended;
  #connection = new AbortController();

  get elapsedMs() {
    return (this.#ended ?? performance.now()) - this.#started;
  }

  /** Gives `take` each piece of output, as bytes. If that returns false, the rest is not wanted. */
  async run(session, sql, parameters, take, onProgress) {
    this.#watch(onProgress);
    let response;
    try {
      response = await session.post(sql, { ...parameters, query_id: this.id }, this.#connection.signal);
      this.format = response.headers.get("X-ClickHouse-Format");
      await this.#read(response, take);
    } finally {
      this.#ended = performance.now();
    }
    // The summary is sent ahead of the body, so it is final only if the body was whole by then.
    if (response.headers.has("Content-Length")) this.counts = JSON.parse(response.headers.get("X-ClickHouse-Summary"));
    else this.counts = (await this.#logged(COUNTS)) ?? {};
  }

  /** The server is asked first, so that a statement which has already committed is not shown as cancelled. */
  async cancel() {
    await select("KILL QUERY WHERE query_id = {id:String} SYNC", { id: this.id }).catch(() => {});
    setTimeout(() => this.#connection.abort(), POLL_MS);
  }

  async #read(response, take) {
    const reader = response.body.getReader();
    let last = [];
    for (;;) {
      const { value } = await reader.read().catch(() => this.#throwLateError(response, last));
      if (!value) return;
      last = [...last.slice(-1), value];
      if (take(value) === false) return this.#connection.abort();
    }
  }

  /** A late error ends the body and cuts the connection, at which a browser may drop the bytes that tell of it. */
  async #throwLateError(response, lastPieces) {
    const tag = response.headers.get("X-ClickHouse-Exception-Tag");
    const tail = await new Blob(lastPieces).slice(-TRAILER_BYTES).text();
    const told = new RegExp(`__exception__\r\n${tag}\r\n([^]*)\n\\d+ ${tag}`).exec(tail)?.[1];
    throw new ServerError(told || (await this.#logged("exception"))?.exception || "The server's answer was cut off.");
  }

  async #logged(columns) {
    const sql = `SELECT ${columns} FROM system.query_log WHERE query_id = {id:String} AND type != 'QueryStart'`;
    return (await select(sql, { id: this.id }).catch(() => []))[0];
  }

  async #watch(onProgress) {
    const sql = `SELECT ${COUNTS} FROM system.processes WHERE query_id = {id:String}`;
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const [counts] = this.#ended ? [] : await select(sql, { id: this.id }).catch(() => []);
      if (this.#ended) return;
      this.counts = counts ?? this.counts;
      onProgress();
    }
  }
}
