// The rows of a result, kept as the lines they came in and parsed when they are looked at.

/** Every value is a string in it, so no digit of a 64-bit integer or a Decimal is lost to JavaScript's numbers. */
export const RESULT_FORMAT = "JSONCompactStringsEachRowWithNamesAndTypes";
const NULL = "ᴺᵁᴸᴸ";
const MAX_ROWS = 1_000_000;
const MAX_BYTES = 200e6;
const MAX_TEXT_BYTES = 1e6;

function describeColumn(name, type) {
  const plain = type.replace(/^(LowCardinality\()?(Nullable\()?/, "");
  return {
    name,
    type,
    isNullable: /^(LowCardinality\()?Nullable/.test(type),
    isNumber: /^(U?Int\d|Float|Decimal)/.test(plain),
    isTime: plain.startsWith("Date"),
  };
}

export class Result {
  columns = [];
  /** The output of a statement that names a format of its own. */
  text = "";
  /** Whether there was more than the page holds. */
  isCut = false;
  /** Rows from this one on are totals or extremes. */
  firstExtraRow = Infinity;
  #lines = [];
  #names;
  #unfinished = "";
  #bytes = 0;
  #decoder = new TextDecoder();

  get length() {
    return this.#lines.length;
  }

  /** Strings, and null for NULL. */
  row(index) {
    return JSON.parse(this.#lines[index]).map((value, at) =>
      value === NULL && this.columns[at].isNullable ? null : value,
    );
  }

  /** All but totals and extremes. */
  rows() {
    return Array.from({ length: Math.min(this.length, this.firstExtraRow) }, (_, index) => this.row(index));
  }

  append(piece, format) {
    const text = this.#decoder.decode(piece, { stream: true });
    this.#bytes += piece.length;
    if (format !== RESULT_FORMAT) {
      this.text += text;
      this.isCut = this.#bytes > MAX_TEXT_BYTES;
      return;
    }
    const lines = text.split("\n");
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop();
    for (const line of lines) this.#addLine(line);
    this.isCut ||= this.#bytes > MAX_BYTES;
  }

  #addLine(line) {
    if (line === "") this.firstExtraRow = Math.min(this.firstExtraRow, this.length);
    if (!line.startsWith('["') || !line.endsWith('"]')) return; // The text of a late error is not a row.
    if (!this.#names) this.#names = JSON.parse(line);
    else if (!this.columns.length)
      this.columns = JSON.parse(line).map((type, at) => describeColumn(this.#names[at], type));
    else if (this.length < MAX_ROWS) this.#lines.push(line);
    else this.isCut = true;
  }
}
