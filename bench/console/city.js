// The messages of a made-up city's sensors.  All sites use the same private addresses, and a few outside attackers
// reach many of them.  The same arguments give the same city, but for the time.

const VERTICALS = ["lighting", "traffic", "water", "parking", "cameras", "energy"];
const DEVICES = [["lamp", "Signify"], ["signal", "Siemens AG"], ["pump", "Schneider Electric"], ["meter", "Espressif Inc."],
  ["camera", "Axis Communications"], ["charger", "ABB"]];
const SCOPES = ["ports", "hosts", "service", "client", "logins", "domain", "echoes"];
const FEATURES = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`feature_${i}`, (i + 1) / 64]));
const DRIVERS = [{ feature: "flows", contribution: 6.4 }, { feature: "failed_share", contribution: 2.2 }];

// Kind, severity, its share of the incidents, whether it comes from outside, port, and reasons for a size 'n'.
const KINDS = [
  ["scan", 2, 0.46, true, 0, (n) => [`tried ${n} ports on one host in 3 s`, `${n - 3} of ${n} attempts were refused`]],
  ["brute-force", 1, 0.24, true, 22, (n) => [`tried ${n} different logins on port 22 (ssh) in 4 min`, `the server refused ${n} logins`]],
  ["flood", 1, 0.1, true, 1883, (n) => [`sent ${n},000 packets in 8 s`, "nearly all flows were left half open"]],
  ["anomaly", 3, 0.09, false, 443, (n) => [`uploaded ${n} MB in 5 min; its usual is under 2 MB`]],
  ["beacon", 2, 0.05, false, 8443, (n) => [`called one address every ${n} s, which is new for it`]],
  ["slow-dos", 1, 0.03, true, 80, (n) => [`held ${n} connections open while sending almost nothing`]],
  ["tunnel", 1, 0.0299, false, 53, (n) => [`asked for ${n} new names under one domain in 1 min`]],
  ["arp-spoof", 1, 0.0001, false, 0, () => ["claimed the address of the gateway"]],
];

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const below = (limit) => Math.floor(random() * limit);
const timeOf = (seconds) => new Date(seconds * 1000).toISOString().replace("Z", "000+0000");

export const sensorName = (site) => `${VERTICALS[site % VERTICALS.length]}-${String(site + 1).padStart(3, "0")}`;

function deviceAt(site, number) {
  const [type, vendor] = DEVICES[site % DEVICES.length];
  const [high, low] = [site % 256, number].map((byte) => byte.toString(16).padStart(2, "0"));
  return { ip: `10.0.0.${number + 2}`, mac: `02:00:5e:10:${high}:${low}`, name: `${type}-${number + 1}`, vendor };
}

// A third of outside attacks come from a dozen addresses, and the rest from the 131,072 that are kept for benchmarks.
const outsider = () => (random() < 0.33 ? `203.0.113.${9 + below(12)}` : `198.${18 + below(2)}.${below(256)}.${below(256)}`);

function alert(number, time, city) {
  let share = random();
  const [kind, severity, , isFromOutside, port, reasons] = KINDS.find((one) => (share -= one[2]) < 0) ?? KINDS[0];
  const site = below(city.sensors);
  const device = deviceAt(site, below(city.devices));
  const [attacker, victim] = isFromOutside ? [outsider(), device.ip] : [device.ip, `192.0.2.${1 + below(200)}`];
  const size = 40 + below(900);
  const [first, last] = [timeOf(time), timeOf(time + 3 + below(40))];
  const sample = (i) => ({ src_ip: attacker, src_port: 40000 + i, dest_ip: victim, dest_port: port || 20 + i, proto: "TCP",
    start: first, packets: 2, bytes: 108, state: "REJ" });
  const fogbell = {
    id: (2 ** 44 + number).toString(16).padStart(32, "c"), state: number >= city.incidents - 2 ? "open" : "closed", kind,
    vertical: VERTICALS[site % VERTICALS.length], attackers: [attacker], attacker_count: 1, victims: [victim], victim_count: 1,
    first, last, flows: size, packets: 2 * size, bytes: 108 * size, confidence: 0.97, device,
    reasons: [...reasons(size), `flows in 10 s: ${size} (usually 3)`, "flows that failed: 99% (usually 2%)"],
    evidence: { rows: "ports", features: FEATURES, drivers: DRIVERS },
    samples: [0, 1, 2, 3].map(sample), filter: `ip.addr == ${attacker} && ip.addr == ${victim}`,
    block: isFromOutside && random() < 0.7 ? { action: "drop", traffic: `all from ${attacker}`, seconds: 600, enforced: true } : undefined,
  };
  const sensor = sensorName(site);
  return { type: "alert", sensor, record: { timestamp: first, event_type: "alert", host: sensor, src_ip: attacker, dest_ip: victim,
    dest_port: port || undefined, proto: "TCP", alert: { signature: `fogbell: ${kind}`, severity }, fogbell } };
}

function* statusOf(site, now, city) {
  const sensor = sensorName(site);
  const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
  // The long wait for the next one keeps the sensor from being called silent.
  yield { type: "health", sensor, version: "0.1.0", every: site === 3 ? 0.1 : 86400,
    metrics: { packets_total: { eth0: below(1e9) }, dropped_total: { eth0: site % 50 === 7 ? 1 + below(9000) : 0 } } };
  yield { type: "devices", sensor, devices: many(city.devices, (i) => {
    const { ip, ...names } = deviceAt(site, i);
    return { ...names, id: `${i}`, address: ip, addresses: [ip], role: "client", first: timeOf(now - 9e6), last: timeOf(now - below(300)),
      state: i % 9 === 4 ? "learning" : "learned",
      normal: ["talks to one server on port 8883 (mqtts)", "asks for the time every 17 min", `sends under ${20 + below(200)} kB an hour`] };
  }) };
  const blocks = many(city.blocks, outsider).map((source) =>
    ({ action: "drop", source, traffic: `all from ${source}`, state: "held", seconds_left: 600 + below(86400), kind: "scan" }));
  const models = SCOPES.map((rows, i) => ({ rows, recipe: "boost(trees=60)", digest: "5f3a9c0e71b2d846", scored: below(90000),
    drift: { state: site % 40 === 2 && i === 2 ? "drifted" : "steady", columns: many(3, (j) => ({ name: `feature_${j}`, distance: 0.4 / (j + 1) })) } }));
  yield { type: "state", sensor, blocking: { enforcer: "nftables", paused_seconds: 0, blocks }, models };
}

/** 'city' gives the number of incidents, of days that they span, and of sensors; and for each sensor, of devices and blocks. */
export function* messagesOf(city) {
  state = 1;
  const now = Date.now() / 1000;
  for (let number = 0; number < city.incidents; number++) {
    const age = (city.days * 86400 * (city.incidents - number)) / city.incidents;
    yield alert(number, now - 45 - age - 3000 * Math.sin((2 * Math.PI * age) / 30000), city);
  }
  for (let site = 0; site < city.sensors; site++) {
    yield* statusOf(site, now, city);
  }
}
