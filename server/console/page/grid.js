// A result as a grid. Only the cells in view exist, so its speed does not depend on the number of rows or columns.
import { html } from "./dom.js";

// These agree with views.css.
const ROW_HEIGHT = 26;
const HEAD_HEIGHT = 44;
const CHARACTER_WIDTH = 7.3;
const CELL_PADDING = 22;
/** Browsers refuse much taller elements. Beyond this, a pixel of scrolling moves further. */
const MAX_EXTENT = 8e6;
const MAX_SHOWN_CHARACTERS = 64;
const MEASURED_ROWS = 200;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const widthFor = (characters) => Math.ceil(characters * CHARACTER_WIDTH) + CELL_PADDING;

/** On one line, with control characters as their Unicode pictures. */
function shown(value) {
  const picture = (control) => String.fromCharCode(0x2400 + control.charCodeAt(0));
  return value === null ? "NULL" : value.slice(0, 2 * MAX_SHOWN_CHARACTERS).replace(/[\0-\x1f]/g, picture);
}

export class Grid {
  #result;
  #window = html("div", { class: "window", role: "rowgroup" });
  #extent = html("div", { class: "extent" }, this.#window);
  #scroller = html("div", { class: "grid", role: "grid", tabindex: 0, "aria-label": "Result" }, this.#extent);
  #inspector = html("div", { class: "inspector code" });
  #widths;
  #row = 0;
  #column = 0;
  #isDrawPending = false;

  constructor(panel, result) {
    this.#result = result;
    this.#widths = result.columns.map(({ name, type }) => widthFor(Math.min(Math.max(name.length, type.length), 40)));
    this.#scroller.setAttribute("aria-activedescendant", "selected-cell");
    this.#scroller.addEventListener("scroll", () => this.update());
    this.#scroller.addEventListener("keydown", (event) => this.#onKey(event));
    panel.replaceChildren(this.#scroller, this.#inspector);
    new ResizeObserver(() => this.update()).observe(this.#scroller);
  }

  /** Draws it again soon. Call it when the result has grown. */
  update() {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      if (this.#scroller.clientHeight > 0) this.#draw();
    });
  }

  get #pageRows() {
    return Math.max(1, Math.floor((this.#scroller.clientHeight - HEAD_HEIGHT) / ROW_HEIGHT));
  }

  get #rowsBeyondPage() {
    return Math.max(0, this.#result.length - this.#pageRows);
  }

  get #pixelsPerRow() {
    return Math.min(ROW_HEIGHT, MAX_EXTENT / this.#rowsBeyondPage);
  }

  get #firstRow() {
    return clamp(Math.round(this.#scroller.scrollTop / this.#pixelsPerRow), 0, this.#rowsBeyondPage);
  }

  get #ordinalWidth() {
    return widthFor(Math.max(String(this.#result.length).length, 2));
  }

  #leftOf(column) {
    return this.#widths.slice(0, column).reduce((sum, width) => sum + width, 0);
  }

  #rowsFrom(first, count) {
    const length = Math.min(count, this.#result.length - first);
    return Array.from({ length }, (_, offset) => this.#result.row(first + offset));
  }

  /** Columns only grow, and do so for the rows in view: a number is never cut short. */
  #widenFor(rows) {
    this.#result.columns.forEach(({ isNumber }, column) => {
      const longest = Math.max(0, ...rows.map((row) => row[column]?.length ?? 0));
      const characters = isNumber ? longest : Math.min(longest, MAX_SHOWN_CHARACTERS);
      this.#widths[column] = Math.max(this.#widths[column], widthFor(characters));
    });
  }

  #columnsInView() {
    const { scrollLeft, clientWidth } = this.#scroller;
    const columns = [];
    let left = 0;
    this.#widths.forEach((width, column) => {
      if (left + width > scrollLeft && left < scrollLeft + clientWidth) columns.push(column);
      left += width;
    });
    return columns;
  }

  #draw() {
    const first = this.#firstRow;
    const rows = this.#rowsFrom(first, this.#pageRows + 1);
    this.#widenFor(first === 0 ? this.#rowsFrom(0, MEASURED_ROWS) : rows);
    const { clientHeight } = this.#scroller;
    this.#extent.style.width = `${this.#ordinalWidth + this.#leftOf(this.#widths.length)}px`;
    this.#extent.style.height = `${clientHeight + this.#rowsBeyondPage * this.#pixelsPerRow}px`;
    this.#window.style.height = `${clientHeight}px`;
    this.#scroller.setAttribute("aria-rowcount", this.#result.length + 1);
    const columns = this.#columnsInView();
    this.#window.replaceChildren(this.#head(columns), ...rows.map((row, at) => this.#line(row, first + at, columns)));
    this.#inspect();
  }

  /** A row that begins with its number, and leaves room for the columns that are scrolled out to the left. */
  #rowOf(attributes, ordinal, columns, cells) {
    const number = html(
      "div",
      { class: "ordinal", role: "rowheader", style: { width: `${this.#ordinalWidth}px` } },
      ordinal,
    );
    const room = html("div", { style: { width: `${this.#leftOf(columns[0])}px`, padding: 0 } });
    return html("div", { role: "row", ...attributes }, number, room, cells);
  }

  #cell(column, attributes, ...content) {
    const cell = html("div", { ...attributes, style: { width: `${this.#widths[column]}px` } }, ...content);
    cell.classList.toggle("right", this.#result.columns[column].isNumber);
    return cell;
  }

  #head(columns) {
    const cells = columns.map((column) => {
      const { name, type } = this.#result.columns[column];
      const typeLine = html("div", { class: "quiet clipped" }, type);
      return this.#cell(column, { role: "columnheader", title: `${name} ${type}` }, shown(name), typeLine);
    });
    return this.#rowOf({ class: "head", "aria-rowindex": 1 }, "", columns, cells);
  }

  #line(values, row, columns) {
    const cells = columns.map((column) => {
      const attributes = { role: "gridcell", onpointerdown: () => this.#select(row, column) };
      if (values[column] === null) attributes.class = "null";
      if (row === this.#row && column === this.#column)
        Object.assign(attributes, { id: "selected-cell", "aria-selected": true });
      return this.#cell(column, attributes, shown(values[column]));
    });
    const ordinal = row < this.#result.firstExtraRow ? String(row + 1) : "Σ";
    return this.#rowOf({ "aria-rowindex": row + 2 }, ordinal, columns, cells);
  }

  #selectedText() {
    return this.#result.length ? (this.#result.row(this.#row)[this.#column] ?? "NULL") : "";
  }

  #inspect() {
    const label = this.#result.length ? `${this.#result.columns[this.#column].name}  ` : "No rows";
    this.#inspector.replaceChildren(html("span", { class: "quiet" }, label), this.#selectedText().slice(0, 100_000));
  }

  #select(row, column) {
    this.#row = clamp(row, 0, this.#result.length - 1);
    this.#column = clamp(column, 0, this.#widths.length - 1);
    const scroller = this.#scroller;
    scroller.scrollTop = clamp(this.#firstRow, this.#row - this.#pageRows + 1, this.#row) * this.#pixelsPerRow;
    const left = this.#leftOf(this.#column);
    const leastScroll = left + this.#widths[this.#column] + this.#ordinalWidth - scroller.clientWidth;
    scroller.scrollLeft = Math.min(Math.max(scroller.scrollLeft, leastScroll), left);
    scroller.focus();
    this.update();
  }

  #onKey(event) {
    const withControl = event.ctrlKey || event.metaKey;
    if (withControl && event.key === "c") navigator.clipboard?.writeText(this.#selectedText());
    const move = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-this.#pageRows, 0],
      PageDown: [this.#pageRows, 0],
      Home: withControl ? [-Infinity, 0] : [0, -Infinity],
      End: withControl ? [Infinity, 0] : [0, Infinity],
    }[event.key];
    if (!move) return;
    event.preventDefault();
    this.#select(this.#row + move[0], this.#column + move[1]);
  }
}
