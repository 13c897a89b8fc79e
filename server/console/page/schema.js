// The schema browser: databases, their tables, and on opening a table its columns.
import { html, notice } from "./dom.js";
import { compact } from "./quantities.js";
import { select } from "./server.js";
import { quoteName } from "./sql.js";

const TABLES = `SELECT database, name, engine, ifNull(toString(total_rows), '') AS row_count FROM system.tables
  ORDER BY lower(database) IN ('system', 'information_schema'), database, name`;
const COLUMNS = `SELECT name, type FROM system.columns
  WHERE database = {database:String} AND table = {name:String} ORDER BY position`;
const MAX_TABLES_SHOWN = 500;

const label = (name, note) => [
  html("span", { class: "name clipped", title: name }, name),
  html("span", { class: "quiet clipped", title: note }, note),
];

export class Schema {
  #filter;
  #list;
  #editor;
  #run;
  #tables = [];
  /** The quoted names of the databases and tables that are unfolded. */
  #open = new Set();

  /** `run` runs what is in the editor. */
  constructor(panel, editor, run) {
    this.#filter = panel.querySelector("input");
    this.#list = panel.querySelector(".list");
    this.#editor = editor;
    this.#run = run;
    this.#filter.addEventListener("input", () => this.#draw());
  }

  async refresh() {
    try {
      this.#tables = await select(TABLES);
      if (!this.#open.size && this.#tables.length) this.#open.add(quoteName(this.#tables[0].database));
      this.#draw();
    } catch (error) {
      this.#list.replaceChildren(notice(error.message));
    }
  }

  #draw() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const found = this.#tables.filter(({ database, name }) => `${database}.${name}`.toLowerCase().includes(wanted));
    const databases = [...Map.groupBy(found, ({ database }) => database)].map(([database, tables]) => {
      const nodes = tables.slice(0, MAX_TABLES_SHOWN).map((table) => this.#table(table));
      if (tables.length > nodes.length) nodes.push(notice("Type a name to find the others."));
      const node = this.#folder(quoteName(database), label(database, String(tables.length)), () => nodes);
      node.open ||= wanted !== "";
      return node;
    });
    this.#list.replaceChildren(...(databases.length ? databases : [notice("No table has such a name.")]));
  }

  #folder(key, summary, makeContent) {
    const content = html("div", {});
    const ontoggle = async () => {
      if (!folder.open) return this.#open.delete(key);
      this.#open.add(key);
      try {
        content.replaceChildren(...(await makeContent()));
      } catch (error) {
        content.replaceChildren(notice(error.message));
      }
    };
    const folder = html("details", { ontoggle }, html("summary", {}, summary), content);
    folder.open = this.#open.has(key);
    return folder;
  }

  #table({ database, name, engine, row_count }) {
    const fullName = `${quoteName(database)}.${quoteName(name)}`;
    const action = (text, onclick) => html("button", { class: "plain actions", onclick }, text);
    const preview = () => {
      this.#editor.replace(`SELECT * FROM ${fullName} LIMIT 1000`);
      this.#run();
    };
    const column = ({ name, type }) =>
      html("button", { class: "plain column", onclick: () => this.#editor.insert(quoteName(name)) }, label(name, type));
    const note = row_count
      ? `${compact(row_count)} ${row_count === "1" ? "row" : "rows"}`
      : database === "system"
        ? ""
        : engine;
    return this.#folder(fullName, label(name, note), async () => [
      action("Show rows", preview),
      action("Insert name", () => this.#editor.insert(fullName)),
      ...(await select(COLUMNS, { database, name })).map(column),
    ]);
  }
}
