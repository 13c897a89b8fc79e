// The SQL editor: a text area, which brings undo, selection and input methods, over a coloured copy of its text.
import { html } from "./dom.js";
import { keywords, tokens } from "./sql.js";
import { load, store } from "./stored.js";

const MAX_COLOURED_LENGTH = 50_000;

function classOf({ kind, text, end }, source) {
  if (kind !== "word") return ["string", "number", "comment"].includes(kind) && kind;
  if (source[end - text.length - 1] === "." || source[end] === ".") return false;
  return source[end] === "(" ? "call" : keywords.has(text.toUpperCase()) && "keyword";
}

export class Editor {
  #input;
  #copy;

  constructor(element) {
    this.#input = element.querySelector("textarea");
    this.#copy = element.querySelector("pre");
    this.#input.value = load("draft", "");
    this.#input.addEventListener("scroll", () => (this.#copy.scrollTop = this.#input.scrollTop));
    this.#input.addEventListener("input", () => {
      store("draft", this.#input.value);
      this.paint();
    });
    this.paint();
  }

  /** The selection, or else everything. */
  get textToRun() {
    const { value, selectionStart, selectionEnd } = this.#input;
    return value.slice(selectionStart, selectionEnd).trim() ? value.slice(selectionStart, selectionEnd) : value;
  }

  /** At the cursor. Of the ways to change the text, only execCommand can be undone. */
  insert(text) {
    this.#input.focus();
    document.execCommand("insertText", false, text);
  }

  replace(text) {
    this.#input.select();
    this.insert(text);
  }

  paint() {
    const source = this.#input.value;
    const isLong = this.#input.classList.toggle("uncoloured", source.length > MAX_COLOURED_LENGTH);
    const pieces = Array.from(isLong ? [] : tokens(source), (token) => {
      const name = classOf(token, source);
      return name ? html("span", { class: name }, token.text) : token.text;
    });
    this.#copy.replaceChildren(html("span", {}, pieces, "\n"));
    this.#copy.scrollTop = this.#input.scrollTop;
  }
}
