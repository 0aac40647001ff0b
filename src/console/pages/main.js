// Lets the user in, and shows the page that the address names.
import { get, messageOf, session } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { onKey } from "./lib/keys.js";
import { route } from "./lib/route.js";
import { frame } from "./parts/frame.js";
import { card, empty, link, notice } from "./parts/widgets.js";
import { accessPage } from "./views/access.js";
import { blocksPage } from "./views/blocks.js";
import { devicesPage } from "./views/devices.js";
import { incidentPage } from "./views/incident.js";
import { incidentsPage } from "./views/incidents.js";
import { logPage } from "./views/log.js";
import { logIn, welcome } from "./views/login.js";
import { modelsPage } from "./views/models.js";
import { overviewPage } from "./views/overview.js";
import { sensorsPage } from "./views/sensors.js";

/** @type {Record<string, {title: string, show: (part: string) => Child | Promise<Child>, needsSensors?: boolean}>} */
const PAGES = {
  overview: { title: "Overview", show: overviewPage },
  incidents: { title: "Incidents", show: (part) => (part ? incidentPage(part) : incidentsPage()) },
  devices: { title: "Devices", show: devicesPage },
  blocks: { title: "Blocks", show: blocksPage, needsSensors: true },
  sensors: { title: "Sensors", show: sensorsPage, needsSensors: true },
  models: { title: "Models", show: modelsPage },
  log: { title: "Log", show: logPage },
  access: { title: "Access", show: accessPage, needsSensors: true },
};

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const main = h("main", { class: "stack", tabindex: -1 });

async function showPage() {
  const { hash } = location;
  const { page, part } = route();
  fill(main); // Its live parts would otherwise load with the new address.
  let content;
  try {
    content = Object.hasOwn(PAGES, page) ? await PAGES[page].show(part)
      : card({}, empty("There is no such page", link("#/", "Go to the overview")));
  } catch (error) {
    content = notice("bad", messageOf(error));
  }
  if (hash === location.hash) {
    document.querySelector("dialog")?.close();
    fill(main, content);
    main.focus();
    scrollTo(0, 0);
  }
}

// A one-time link that is pasted over an open page changes only the fragment.
addEventListener("hashchange", () => (route().page === "welcome" ? location.reload() : session.user && showPage()));

const entered = route().page === "welcome" ? await welcome(app, route().part) : await get("session").catch(() => logIn(app));
Object.assign(session, entered);
fill(app, frame(Object.fromEntries(Object.entries(PAGES).filter(([, page]) => !(session.capture && page.needsSensors))), main));
addEventListener("keydown", onKey);
showPage();
