// The dashboard: the server's recent history, its disks' tenants and its slowest queries, refreshed while in view.
import { byId, html, showError } from "./dom.js";
import { MetricCharts } from "./metric_charts.js";
import { namespaceRanking, queryRanking, tableRanking } from "./rankings.js";

const REFRESH_MS = 5000;
/** A step is no finer than the rows that system.metric_log keeps for that long. */
const PERIODS = [
  { title: "Last 10 minutes", seconds: 600, step: 5 },
  { title: "Last hour", seconds: 3600, step: 20 },
  { title: "Last day", seconds: 86_400, step: 600 },
  { title: "Last 30 days", seconds: 30 * 86_400, step: 3 * 3600 },
];

export class Dashboard {
  #page = byId("dashboard");
  #period = this.#page.querySelector("select");
  #charts = new MetricCharts();
  #rankings;
  #timer;

  /** `onQuery` gets the id of a query that the user chooses. */
  constructor(onQuery) {
    this.#rankings = [
      ["Disk share per namespace", namespaceRanking],
      ["Disk share per table", tableRanking],
      ["Slowest queries", (period) => queryRanking(period, onQuery)],
    ].map(([title, make]) => ({
      make,
      card: html("section", { class: "card" }, html("h2", {}, title), html("div", {})),
    }));
    this.#page.querySelector(".cards").append(...this.#charts.cards, ...this.#rankings.map(({ card }) => card));
    this.#period.append(...PERIODS.map(({ title }) => new Option(title)));
    this.#period.addEventListener("change", () => this.refresh());
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  async refresh() {
    if (this.#page.hidden || document.hidden) return;
    const period = PERIODS[this.#period.selectedIndex];
    const outcomes = await Promise.allSettled([
      this.#charts.refresh(period),
      ...this.#rankings.map(async ({ make, card }) => {
        const content = await make(period);
        if (!card.querySelector(":focus-visible")) card.lastChild.replaceWith(content);
      }),
    ]);
    showError(this.#page.querySelector(".error"), outcomes.find(({ reason }) => reason)?.reason);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.refresh(), REFRESH_MS);
  }
}
