// Builds elements. Children that are strings become text nodes, so no value is ever read as markup.

export const byId = (id) => document.getElementById(id);

function fill(node, { style = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child) node.append(child);
  }
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const notice = (text) => html("p", { class: "notice" }, text);

export const COLOURS = 8;
export const colour = (index) => ({ "--colour": `var(--series-${index % COLOURS})` });
export const legendKey = (index, text) => html("div", { class: "key clipped", style: colour(index) }, text);
export const legend = (names) =>
  html(
    "div",
    { class: "legend" },
    names.map((name, index) => legendKey(index, name)),
  );

export const percent = (fraction) => `${100 * (fraction || 0)}%`;

export const shareBar = (fraction) =>
  html("span", { class: "share" }, html("span", { style: { width: percent(fraction) } }));

/** A table whose first column takes the room that the others leave. */
export function figures(titles, rows) {
  const line = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  return html(
    "table",
    { class: "figures" },
    line("th", titles),
    rows.map((cells) => line("td", cells)),
  );
}

/** Shows `error` in `box`, or hides the box if there is none. */
export function showError(box, error) {
  box.textContent = error?.message ?? "";
  box.hidden = !error;
}

export function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
