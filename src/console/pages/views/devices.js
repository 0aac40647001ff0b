// The devices that the sensors know, and what is normal for each.
import { get, session } from "../lib/api.js";
import { h, joined, name } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hrefOf, route } from "../lib/route.js";
import { ago } from "../lib/time.js";
import { choice, exportCsv, filterBar, searchBox, sensorChoice } from "../parts/filters.js";
import { offsetPager, table } from "../parts/table.js";
import { aside, badge, bullets, button, card, empty, heading, link } from "../parts/widgets.js";

const SENTENCES_SHOWN = 3;

/** @param {Device} device */
function normalOf({ state, normal }) {
  const rest = normal.slice(SENTENCES_SHOWN);
  return [
    state === "learning" && !session.capture && badge("info", "still learning"),
    bullets(normal.slice(0, SENTENCES_SHOWN).map(name), "small"),
    rest.length > 0 && h("details", "small", h("summary", "", `${rest.length} more`), bullets(rest.map(name))),
  ];
}

/** @param {{devices: Device[], count: number}} page */
function draw({ devices, count }) {
  if (!count) {
    return card({}, Object.keys(route().query).length
      ? empty("No device matches", link(hrefOf("devices"), "Clear the filters"))
      : empty("No devices yet", "A sensor lists the devices on its own networks within a minute of hearing them."));
  }
  return card({ title: counted(count, "device") }, table(devices, [
    ["Device", (device) => [h("strong", "", name(device.name ?? device.address)), aside(joined([device.role, device.vendor && name(device.vendor)]))], "roomy"],
    ["Address", ({ address, addresses, mac }) => [address, [...addresses.filter((other) => other !== address), mac].map((other) => aside(other))], "fixed"],
    !session.capture && ["Sensor", ({ sensor }) => name(sensor), "fixed"],
    [session.capture ? "What it does" : "What is normal", normalOf],
    ["Last seen", ({ first, last }) => [ago(last), aside("first ", ago(first))], "fixed"],
    ["", ({ sensor, address }) => link(hrefOf("incidents", { sensor, address }), "Incidents"), "end"],
  ], (device) => `${device.sensor} ${device.address}`), offsetPager(count));
}

export async function devicesPage() {
  return [
    heading("Devices", "", button("Export CSV", () => exportCsv("devices"))),
    filterBar(searchBox("Search addresses, names, MACs and vendors"), sensorChoice(await get("choices")),
      !session.capture && choice("state", "Learned or not", [["learned", "Learned"], ["learning", "Still learning"]])),
    live(() => get("devices", route().query), draw),
  ];
}
