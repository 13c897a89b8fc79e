// Draws folded stacks as a flame graph, callers above callees. Choosing a frame zooms to it.
import { colour, html, percent } from "./dom.js";
import { counted } from "./quantities.js";

const FRAME_HEIGHT = 20;
const LEAST_SHARE = 0.002;
const LEAST_LABELLED_SHARE = 0.025;
/** Every thread starts in frames of the system's libraries, which have no names. */
const THREAD_START = /^(\[unknown\];)+/;

const newFrame = (name, parent) => ({ name, parent, samples: 0, children: new Map() });

/** Each line is `outer;inner;innermost SAMPLES`. */
function treeOf(lines) {
  const root = newFrame("all");
  for (const line of lines) {
    const space = line.lastIndexOf(" ");
    const samples = Number(line.slice(space + 1));
    let frame = root;
    root.samples += samples;
    for (const name of line.slice(0, space).replace(THREAD_START, "").split(";")) {
      if (!frame.children.has(name)) frame.children.set(name, newFrame(name, frame));
      frame = frame.children.get(name);
      frame.samples += samples;
    }
  }
  return root;
}

/** A C++ function's name without its result, parameters, template arguments and the usual namespaces. */
function shortName(name) {
  let short = name.replace(/\(anonymous namespace\)::|stoa::/g, "");
  for (let before; before !== short;) [before, short] = [short, short.replace(/<[^<>]*>|\([^()]*\)( const)?/g, "")];
  return short.trim().split(" ").at(-1) || name;
}

export class FlameGraph {
  #root;
  #frames = html("div", { onkeydown: (event) => this.#onKey(event) });
  #inspector = html("div", { class: "inspector code" });
  elements = [html("div", { class: "flames" }, this.#frames), this.#inspector];
  /** The button of each frame that is drawn. */
  #buttons = new Map();
  #focused;

  constructor(lines) {
    this.#root = treeOf(lines);
    this.#zoom(this.#root);
  }

  #zoom(chosen) {
    this.#buttons.clear();
    this.#frames.replaceChildren();
    const callers = [];
    for (let frame = chosen.parent; frame; frame = frame.parent) callers.unshift(frame);
    callers.forEach((frame, depth) => this.#add(frame, depth, 0, 1));
    const depth = this.#addTree(chosen, callers.length, 0, chosen.samples);
    this.#frames.style.height = `${(depth + 1) * FRAME_HEIGHT}px`;
    this.#visit(chosen);
  }

  /** Returns the greatest depth drawn. */
  #addTree(frame, depth, left, total) {
    this.#add(frame, depth, left, frame.samples / total);
    let deepest = depth;
    for (const child of this.#childrenOf(frame).filter(({ samples }) => samples / total >= LEAST_SHARE)) {
      deepest = Math.max(deepest, this.#addTree(child, depth + 1, left, total));
      left += child.samples / total;
    }
    return deepest;
  }

  #childrenOf(frame) {
    return [...(frame?.children.values() ?? [])].sort((a, b) => b.samples - a.samples);
  }

  #add(frame, depth, left, width) {
    const place = { top: `${depth * FRAME_HEIGHT}px`, left: percent(left), width: percent(width) };
    const name = shortName(frame.name);
    const isOurs = frame.name.includes("stoa::") && !name.startsWith("std::");
    const onclick = () => {
      this.#zoom(frame);
      this.#buttons.get(frame).focus();
    };
    const look = { class: "clipped", tabindex: -1, title: name, style: { ...colour(isOurs ? 1 : 7), ...place } };
    const listeners = { onclick, onfocus: () => this.#visit(frame), onpointerenter: () => this.#inspect(frame) };
    const button = html("button", { ...look, ...listeners }, width >= LEAST_LABELLED_SHARE && name);
    this.#buttons.set(frame, button);
    this.#frames.append(button);
  }

  /** Makes it the one frame at which Tab stops. */
  #visit(frame) {
    this.#buttons.get(this.#focused)?.setAttribute("tabindex", -1);
    this.#buttons.get(frame).tabIndex = 0;
    this.#focused = frame;
    this.#inspect(frame);
  }

  #inspect({ name, samples }) {
    const share = ((100 * samples) / this.#root.samples).toFixed(1);
    this.#inspector.replaceChildren(
      html("span", { class: "quiet" }, `${counted(samples, "sample")}, ${share}%  `),
      name,
    );
  }

  #onKey(event) {
    const frame = this.#focused;
    const siblings = this.#childrenOf(frame.parent);
    const next = {
      ArrowUp: frame.parent,
      ArrowDown: this.#childrenOf(frame)[0],
      ArrowLeft: siblings[siblings.indexOf(frame) - 1],
      ArrowRight: siblings[siblings.indexOf(frame) + 1],
    }[event.key];
    if (!this.#buttons.has(next)) return;
    event.preventDefault();
    this.#buttons.get(next).focus();
  }
}
