// A row of tabs, each showing the panel that its aria-controls names. Arrow keys move, and Enter or Space chooses.
import { byId } from "./dom.js";

const panelOf = (tab) => tab.getAttribute("aria-controls");

export class Tabs {
  current;
  #tabs;
  #onSelect;

  constructor(list, onSelect = () => {}) {
    this.#tabs = [...list.children];
    this.#onSelect = onSelect;
    this.#tabs.forEach((tab, index) => {
      tab.addEventListener("click", () => this.select(panelOf(tab)));
      tab.addEventListener("keydown", ({ key }) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
        if (step) this.#tabs.at((index + step) % this.#tabs.length).focus();
      });
    });
    this.reveal(panelOf(this.#tabs[0]));
  }

  /** Shows a panel without telling the listener. */
  reveal(panel) {
    this.current = panel;
    for (const tab of this.#tabs) {
      const selected = panelOf(tab) === panel;
      tab.setAttribute("aria-selected", selected);
      tab.tabIndex = selected ? 0 : -1;
      byId(panelOf(tab)).hidden = !selected;
    }
  }

  select(panel) {
    this.reveal(panel);
    this.#onSelect(panel);
  }
}
