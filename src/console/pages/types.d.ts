// What the API answers, as docs/api.md describes it.  Only the type checker reads this.

declare const Chart: typeof import("chart.js").Chart;

type Child = Node | string | number | false | null | undefined | Child[];
type Tone = "bad" | "warn" | "good" | "info" | "plain";
type Role = "viewer" | "analyst";
type Fields = Record<string, string>;

interface Session { user: string; role: Role; csrf: string; capture: boolean; version: string }
interface Way { way: "local" | "broker"; place: string; problem?: string }
interface Status { now: string; incidents: number; waiting: number; grave: number; silent: number; ways: Way[] }
interface Choices { kinds: string[]; verticals: string[]; sensors: string[] }
interface Group { attacker: string; sensors: number; incidents: number; last?: string }

interface Incident {
  number: number; id: string; sensor: string; kind: string; vertical: string | null; severity: 1 | 2 | 3;
  state: "open" | "closed"; first?: string; last?: string; interrupted?: boolean;
  attackers: string[]; attacker_count?: number; victims: string[]; victim_count?: number;
  proto?: string; dest_port?: number; in_iface?: string;
  flows?: number; packets?: number; bytes?: number; confidence?: number; reasons: string[]; filter?: string;
  device?: { ip?: string; mac?: string; name?: string; vendor?: string };
  block?: { action?: string; traffic?: string; seconds?: number; enforced?: boolean; reason?: string };
  waiting: boolean; acknowledged_by: string | null;
  mark: "true" | "false" | "other" | null; marked_kind: string | null; marked_by: string | null;
  group: Group | null; folded?: number[];
}
interface Driver { feature?: string; value?: number; usual?: number; contribution?: number }
interface Sample {
  src_ip?: string; src_port?: number; dest_ip?: string; dest_port?: number; proto?: string; start?: string;
  packets?: number; bytes?: number; state?: string;
}
interface WholeIncident extends Incident {
  evidence?: { rows?: string; drivers: Driver[] }; samples: Sample[];
  blocks: Block[]; quieted: boolean; history: Action[]; record: object;
}
interface IncidentPage { incidents: Incident[]; count: number; count_is_exact: boolean; next: number | null }

interface Share { name: string | null; incidents: number }
interface Span {
  from: string; to: string; bar_seconds: number; bars: { bar: number; kind: string; incidents: number }[];
  kinds: Share[]; verticals: Share[]; groups: Group[];
}
interface Overview extends Status {
  blocks: number; failed_blocks: number; devices: number; attention: Incident[]; sensors: Sensor[]; span: Span;
}

interface Sensor {
  name: string; health: "silent" | "cut-off" | "dropping" | "unheard" | "well"; heard: string | null; version: string | null;
  packets: number | null; dropped: number | null; dropped_at: string | null; enforcer: string | null; paused: boolean;
  refusals: { timestamp?: string; reason?: string }[];
}
interface Device {
  sensor: string; address?: string; addresses: string[]; mac?: string; vendor?: string; name?: string; role?: string;
  first?: string; last?: string; state?: string; normal: string[];
}
interface Block {
  sensor: string; ends: string; action?: string; source?: string; destination?: string; traffic?: string;
  state?: string; kind?: string; reason?: string;
}
interface Suppression {
  sensor: string; id: string; incident: number | null; marked_by: string | null;
  pattern: { kind?: string; attackers: string[]; victim?: string; proto?: string; port?: number };
}

interface Score { kind: string; rows: number; current: number; candidate: number }
interface Candidate {
  number: number; name: string; made: string; made_by: string; base: number | null;
  report: {
    changed: boolean; models: { rows: string; changed: boolean }[]; warnings: string[];
    marks: { count: number; current: number; candidate: number; skipped: { host?: string; reason: string }[] };
    reference: { name: string; rows: number; kinds: Score[] };
  };
}
interface RunningModel {
  rows?: string; vertical?: string; recipe?: string; digest?: string; scored?: number;
  drift?: { state?: string; columns: { name?: string; distance?: number }[] };
}
interface SensorModels {
  name: string; installed: { name?: string; vertical?: string }[]; models: RunningModel[]; pending: string[];
}
interface Models {
  marks: { true: number; false: number; other: number }; original: Candidate["report"]["reference"] | null;
  candidates: Candidate[]; sensors: SensorModels[];
}

interface Command { sensor: string; do: string; state: "pending" | "done" | "failed"; error: string | null }
interface Action {
  number: number; time: string; user: string; token: string | null; address: string | null; action: string;
  detail: string; incident: number | null; commands: Command[];
}
interface User { name: string; role: Role; made: string; has_password: boolean }
interface Token { number: number; name: string; user: string; role: Role; expires: string; used: string | null }
