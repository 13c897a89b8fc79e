// What was run from this browser, the latest first.
import { html, notice } from "./dom.js";
import { load, store } from "./stored.js";

const MAX_ENTRIES = 200;
const MAX_LENGTH = 20_000;

export class History {
  #panel;
  #editor;
  #position = -1;

  constructor(panel, editor) {
    this.#panel = panel;
    this.#editor = editor;
    this.#draw();
  }

  add(text) {
    if (text.length > MAX_LENGTH) return;
    const others = load("history", []).filter((entry) => entry.text !== text);
    this.#save([{ text, time: Date.now() }, ...others].slice(0, MAX_ENTRIES));
    this.#position = 0;
  }

  /** Puts an older entry into the editor, or with -1 a newer one. */
  step(direction) {
    const entry = load("history", [])[this.#position + direction];
    if (!entry) return;
    this.#position += direction;
    this.#editor.replace(entry.text);
  }

  #save(entries) {
    store("history", entries);
    this.#draw();
  }

  #draw() {
    const buttons = load("history", []).map(({ text, time }) =>
      html(
        "button",
        { class: "plain", onclick: () => this.#editor.replace(text) },
        html("span", { class: "code" }, text.slice(0, 300)),
        html("span", { class: "quiet" }, new Date(time).toLocaleString()),
      ),
    );
    if (!buttons.length)
      return this.#panel.replaceChildren(notice("What you run is listed here, and kept in this browser."));
    this.#panel.replaceChildren(...buttons, html("button", { onclick: () => this.#save([]) }, "Forget all"));
  }
}
