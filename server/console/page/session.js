// The session in which the user's statements run, so that SET and USE last for as long as the page is open.
import { currentLogin } from "./login.js";
import { post, randomId } from "./server.js";

const SESSION_NOT_FOUND = 372;

export class Session {
  #parameters = { session_id: randomId() };
  #changes = [];
  /** Whose changes they are. */
  #user;

  /** As post(). If the session has expired, or the server was restarted, its changes are made again first. */
  async post(sql, parameters, signal) {
    if (this.#user !== currentLogin().user) this.#changes = [];
    try {
      return await post(
        sql,
        { ...this.#parameters, ...parameters, session_check: this.#changes.length ? 1 : 0 },
        signal,
      );
    } catch (error) {
      if (error.code !== SESSION_NOT_FOUND) throw error;
      for (const change of this.#changes) await post(change, this.#parameters);
      return post(sql, { ...this.#parameters, ...parameters }, signal);
    }
  }

  /** Notes a SET or USE that has succeeded. */
  remember(sql) {
    this.#user = currentLogin().user;
    this.#changes.push(sql);
  }
}
