// Draws series as lines or bars. The pointer, or the arrow keys, show the values at one place.
import { multiples, numberMarks, roundStep, timeMarks } from "./axes.js";
import { colour, html, legend, legendKey, svg } from "./dom.js";
import { compact } from "./quantities.js";

const MARGIN = { left: 58, right: 12, top: 8, bottom: 22 };
const PIXELS_PER_X_MARK = 80;
const PIXELS_PER_Y_MARK = 44;
const PIXELS_PER_DOT = 24;

/** The index of the point whose x is nearest. */
function nearest(points, x) {
  let [low, high] = [0, points.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (points[middle].x <= x) low = middle;
    else high = middle;
  }
  return x - points[low].x <= points[high].x - x ? low : high;
}

/** Of the points in each column of pixels, the lowest and the highest: all that can be seen. */
function thinned(points, toX) {
  const kept = [];
  for (let at = 0; at < points.length;) {
    const pixel = Math.round(toX(points[at].x));
    let [lowest, highest] = [at, at];
    for (; at < points.length && Math.round(toX(points[at].x)) === pixel; ++at) {
      if (points[at].y < points[lowest].y) lowest = at;
      if (points[at].y > points[highest].y) highest = at;
    }
    kept.push(points[Math.min(lowest, highest)]);
    if (lowest !== highest) kept.push(points[Math.max(lowest, highest)]);
  }
  return kept;
}

export class Chart {
  #cursor = svg("line", { class: "cursor", y1: MARGIN.top, visibility: "hidden" });
  #tip = html("div", { class: "tip", hidden: "", "aria-live": "polite" });
  #canvas = svg("svg", {});
  #plot = html("div", { class: "plot", tabindex: 0, role: "group" }, this.#canvas, this.#tip);
  #legend = html("div", {});
  element = html("div", { class: "chart" }, this.#plot, this.#legend);
  #data = { series: [] };
  /** The points of the longest series, which the cursor steps through. */
  #stops = [];
  #stop = 0;
  #toX;
  #fromX;

  constructor() {
    const plot = this.#plot;
    plot.addEventListener("pointermove", ({ clientX }) => {
      if (this.#stops.length)
        this.#point(nearest(this.#stops, this.#fromX(clientX - plot.getBoundingClientRect().left)));
    });
    plot.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key];
      if (step && this.#stops.length) this.#point(Math.max(0, Math.min(this.#stop + step, this.#stops.length - 1)));
    });
    for (const name of ["pointerleave", "blur"]) plot.addEventListener(name, () => this.#showCursor(false));
    new ResizeObserver(() => this.#draw()).observe(plot);
  }

  /**
   * `series` are {name, points}, and points are {x, y, xText, yText} in the order of x, with `afterGap` where a line
   * breaks. `axis` is "time", "number" or "category"; categories are numbered from 0, and drawn as bars.
   * `format` words the marks of y, and `step` rounds their distance.
   */
  show({ series, axis, format = compact, step = roundStep }) {
    this.#data = { series: series.filter(({ points }) => points.length), axis, format, step };
    const names = this.#data.series.map(({ name }) => name);
    this.#stops = this.#data.series.reduce((most, { points }) => (points.length > most.length ? points : most), []);
    this.#plot.setAttribute("aria-label", `Chart of ${names.join(", ")}`);
    this.#legend.replaceChildren(legend(names));
    this.#draw();
  }

  #bounds() {
    const bounds = { left: Infinity, right: -Infinity, low: 0, high: 0 };
    for (const { points } of this.#data.series) {
      bounds.left = Math.min(bounds.left, points[0].x);
      bounds.right = Math.max(bounds.right, points.at(-1).x);
      for (const { y } of points) [bounds.low, bounds.high] = [Math.min(bounds.low, y), Math.max(bounds.high, y)];
    }
    if (bounds.low === bounds.high) bounds.high = 1;
    const room =
      this.#data.axis === "category" ? 0.5 : bounds.left === bounds.right ? 1 + Math.abs(bounds.left) / 1e9 : 0;
    return { ...bounds, left: bounds.left - room, right: bounds.right + room };
  }

  #draw() {
    const { clientWidth, clientHeight } = this.#plot;
    if (!clientWidth || !this.#stops.length) return this.#canvas.replaceChildren();
    const width = clientWidth - MARGIN.left - MARGIN.right;
    const height = clientHeight - MARGIN.top - MARGIN.bottom;
    const { left, right, low, high } = this.#bounds();
    const step = this.#data.step((high - low) / Math.max(2, height / PIXELS_PER_Y_MARK));
    const [bottom, top] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
    const toY = (y) => MARGIN.top + (height * (top - y)) / (top - bottom);
    this.#toX = (x) => MARGIN.left + (width * (x - left)) / (right - left);
    this.#fromX = (pixel) => left + ((pixel - MARGIN.left) * (right - left)) / width;

    const rules = multiples(step, bottom, top).flatMap((y) => [
      svg("line", { class: "rule", x1: MARGIN.left, x2: MARGIN.left + width, y1: toY(y), y2: toY(y) }),
      svg("text", { x: MARGIN.left - 8, y: toY(y) + 4, "text-anchor": "end" }, this.#data.format(y)),
    ]);
    const labels = this.#xMarks(left, right, Math.max(2, width / PIXELS_PER_X_MARK)).map(({ value, text }) => {
      const x = this.#toX(value);
      return svg("text", { x, y: clientHeight - 4, "text-anchor": x > clientWidth - 30 ? "end" : "middle" }, text);
    });
    const shapes = this.#data.series.map(({ points }, index) => {
      const drawn = this.#data.axis === "category" ? this.#bars(points, index, toY) : this.#line(points, toY);
      return svg("g", { style: colour(index) }, drawn);
    });
    this.#cursor.setAttribute("y2", MARGIN.top + height);
    this.#canvas.replaceChildren(...rules, ...labels, ...shapes.reverse(), this.#cursor);
  }

  #xMarks(left, right, most) {
    if (this.#data.axis !== "category")
      return (this.#data.axis === "time" ? timeMarks : numberMarks)(left, right, most);
    const every = Math.ceil(this.#stops.length / most);
    const shorten = (text) => (text.length > 14 ? `${text.slice(0, 13)}…` : text);
    return this.#stops.filter((_, at) => at % every === 0).map(({ x, xText }) => ({ value: x, text: shorten(xText) }));
  }

  #line(points, toY) {
    const moves = thinned(points, this.#toX).map(({ x, y, afterGap }, at) => {
      const place = `${this.#toX(x).toFixed(1)} ${toY(y).toFixed(1)}`;
      return at === 0 || afterGap ? `M${place}h0` : `L${place}`;
    });
    const dot = ({ x, y }) => svg("circle", { class: "mark", cx: this.#toX(x), cy: toY(y), r: 2.5 });
    const dots = points.length * PIXELS_PER_DOT <= this.#plot.clientWidth ? points.map(dot) : [];
    return [svg("path", { class: "line", d: moves.join("") }), ...dots];
  }

  #bars(points, index, toY) {
    const count = this.#data.series.length;
    const width = Math.min((0.8 * (this.#toX(1) - this.#toX(0))) / count, 64);
    return thinned(points, this.#toX).map(({ x, y }) => {
      const place = { x: this.#toX(x) + width * (index - count / 2), y: Math.min(toY(y), toY(0)) };
      return svg("rect", { class: "mark", ...place, width: Math.max(width - 1, 1), height: Math.abs(toY(y) - toY(0)) });
    });
  }

  #point(stop) {
    this.#stop = stop;
    const { x, xText } = this.#stops[stop];
    const values = this.#data.series.map(({ name, points }, index) => {
      const point = points[nearest(points, x)];
      return point.x === x && legendKey(index, `${name}: ${point.yText}`);
    });
    this.#tip.replaceChildren(html("div", { class: "quiet clipped" }, xText.slice(0, 60)), ...values.filter(Boolean));
    this.#showCursor(true);
    const pixel = this.#toX(x);
    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, pixel);
    this.#tip.style.left = `${pixel > this.#plot.clientWidth / 2 ? pixel - this.#tip.offsetWidth - 10 : pixel + 10}px`;
  }

  #showCursor(isShown) {
    this.#tip.hidden = !isShown;
    this.#cursor.setAttribute("visibility", isShown ? "visible" : "hidden");
  }
}
