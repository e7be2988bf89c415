import { byId, urlFields } from "./dom.js";
import { startExplore } from "./explore/index.js";
import { startYourData } from "./your-data/index.js";

function showView(): void {
  const current = urlFields().has("your-data") ? "your-data" : "explore";
  for (const view of ["explore", "your-data"]) {
    byId(`${view}-view`).hidden = view !== current;
    byId(`${view}-link`).ariaCurrent = view === current ? "page" : null;
  }
}

addEventListener("hashchange", showView);
showView();
startYourData();
startExplore();
