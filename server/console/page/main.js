// Starts the console: its two pages, the login, and the switch between light and dark.
import { Dashboard } from "./dashboard.js";
import { byId } from "./dom.js";
import { askLogin } from "./login.js";
import { QueryPage } from "./query_page.js";
import { select } from "./server.js";
import { keywords } from "./sql.js";
import { load, store } from "./stored.js";
import { Tabs } from "./tabs.js";

function setUpTheme() {
  const { style } = document.documentElement;
  style.colorScheme = load("theme", "");
  byId("theme").addEventListener("click", () => {
    const ofSystem = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (style.colorScheme || ofSystem) === "dark" ? "light" : "dark";
    style.colorScheme = next === ofSystem ? "" : next;
    store("theme", style.colorScheme);
  });
}

setUpTheme();
byId("server").textContent = location.host;
const queryPage = new QueryPage();
const dashboard = new Dashboard((id) => {
  pages.select("query");
  queryPage.showFlameGraph(id);
});
const pages = new Tabs(byId("pages"), (page) => {
  history.replaceState(null, "", page === "dashboard" ? "#dashboard" : location.pathname);
  dashboard.refresh();
});
if (location.hash === "#dashboard") pages.select("dashboard");

async function askServer() {
  // If the server cannot be asked, the schema browser says why.
  for (const { keyword } of await select("SELECT keyword FROM system.keywords").catch(() => [])) keywords.add(keyword);
  queryPage.editor.paint();
  queryPage.schema.refresh();
}

byId("user").addEventListener("click", async () => {
  if (await askLogin()) askServer();
});
askServer();
