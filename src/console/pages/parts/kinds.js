// What the pages say about each kind of incident, and its colour.

/** @type {Map<string, [label: string, colour: string]>} */
const KINDS = new Map([
  ["scan", ["Scan", "#3d8be0"]],
  ["flood", ["Flood", "#e0622b"]],
  ["brute-force", ["Brute force", "#e6ad1f"]],
  ["slow-dos", ["Slow DoS", "#cc79a7"]],
  ["tunnel", ["Tunnel", "#12a07b"]],
  ["arp-spoof", ["ARP spoofing", "#8767d8"]],
  ["beacon", ["Beacon", "#62c5e0"]],
  ["anomaly", ["Anomaly", "#97a83a"]],
  ["silent-sensor", ["Silent sensor", "#8793a4"]],
  ["broker-outage", ["Broker outage", "#5b6675"]],
]);

/** The console raises the others itself. @param {string} kind */
export const isAttack = (kind) => kind !== "silent-sensor" && kind !== "broker-outage";
export const USUAL_KINDS = [...KINDS.keys()];

/** Any other kind is a class of the user's own model. @param {string} kind */
export const labelOf = (kind) => KINDS.get(kind)?.[0] ?? kind;

/** @param {string} kind */
export function colourOf(kind) {
  const hue = [...kind].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return KINDS.get(kind)?.[1] ?? `hsl(${hue}, 45%, 55%)`;
}
