// The rows of a result, kept as the lines they came in and parsed when they are looked at.

/** Values stay strings, so no digit of a 64-bit integer or a Decimal is lost to JavaScript's numbers. */
export const RESULT_FORMAT = "TabSeparatedWithNamesAndTypes";
const NULL = "\\N";
const ESCAPES = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", 0: "\0" };
const MAX_ROWS = 1_000_000;
const MAX_BYTES = 200e6;
const MAX_TEXT_BYTES = 1e6;

const unescaped = (field) => field.replace(/\\([^])/g, (_, letter) => ESCAPES[letter] ?? letter);

function describeColumn(name, type) {
  const plain = type.replace(/^(LowCardinality\()?(Nullable\()?/, "");
  return {
    name,
    type,
    /** Written as in SQL, with the escapes of its strings and no others. */
    isNested: /^(Array|Map|Tuple)/.test(plain),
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
  #hasFailed = false;
  #bytes = 0;
  #decoder = new TextDecoder();

  get length() {
    return this.#lines.length;
  }

  /** Strings, and null for NULL. */
  row(index) {
    const valueOf = (field, at) => (field === NULL ? null : this.columns[at].isNested ? field : unescaped(field));
    return this.#lines[index].split("\t").map(valueOf);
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
    this.#hasFailed ||= line === "\r"; // The text of a late error follows, which is not rows.
    if (this.#hasFailed) return;
    if (!this.#names) {
      this.#names = line.split("\t").map(unescaped);
    } else if (!this.columns.length) {
      this.columns = line.split("\t").map((type, at) => describeColumn(this.#names[at], unescaped(type)));
    } else if (line === "" && (this.columns.length > 1 || this.columns[0].isNumber)) {
      this.firstExtraRow = Math.min(this.firstExtraRow, this.length);
    } else if (this.length < MAX_ROWS) {
      this.#lines.push(line);
    } else {
      this.isCut = true;
    }
  }
}
