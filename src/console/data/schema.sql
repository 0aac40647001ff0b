-- The console's database.  Times are seconds since 1970.
PRAGMA application_id = 0x466f6743;
PRAGMA user_version = 1;

-- An incident's number is the second in which it began, times 4096, plus its place within that second.  So the table
-- and the search index are both in the order of time, and a page of either starts with one seek however deep it is.
CREATE TABLE incidents(
    number INTEGER PRIMARY KEY,
    sensor TEXT NOT NULL,
    id TEXT NOT NULL,
    stored INTEGER NOT NULL,
    kind TEXT NOT NULL,
    vertical TEXT NOT NULL,
    severity INTEGER NOT NULL,
    is_open INTEGER NOT NULL,
    outsider TEXT, -- Its only attacker, if that is not on the sensor's own network.
    acknowledged_by TEXT,
    acknowledged_at INTEGER,
    mark TEXT CHECK (mark IN ('true', 'false', 'other')),
    marked_kind TEXT,
    marked_by TEXT,
    marked_at INTEGER,
    is_waiting INTEGER AS (acknowledged_by IS NULL AND mark IS NOT 'false'),
    UNIQUE (sensor, id));
CREATE INDEX unmarked_by_age ON incidents(sensor, stored) WHERE mark IS NULL;
CREATE INDEX marks ON incidents(marked_at, mark) WHERE mark IS NOT NULL;

-- The latest EVE record of each.
CREATE TABLE records(number INTEGER PRIMARY KEY REFERENCES incidents ON DELETE CASCADE, json TEXT NOT NULL);

-- search.c makes the terms, so the tokenizer only splits them at blanks and folds case and accents.
CREATE VIRTUAL TABLE search USING fts5(terms, detail = none, columnsize = 0,
    tokenize = "unicode61 categories 'L* M* N* P* S* Z* C*' separators ' '");

-- Incidents by the minute, the hour and the day, so that the overview never counts them.
CREATE TABLE tallies(step INTEGER, start INTEGER, kind TEXT, vertical TEXT, severity INTEGER,
    incidents INTEGER NOT NULL, waiting INTEGER NOT NULL,
    PRIMARY KEY (step, start, kind, vertical, severity)) WITHOUT ROWID;
CREATE TRIGGER tally_emptied AFTER UPDATE ON tallies WHEN new.incidents = 0 BEGIN
    DELETE FROM tallies
        WHERE (step, start, kind, vertical, severity) = (new.step, new.start, new.kind, new.vertical, new.severity);
END;

-- Outside attackers, and which sensors have seen each.
CREATE TABLE sightings(attacker TEXT, sensor TEXT, incidents INTEGER NOT NULL,
    PRIMARY KEY (attacker, sensor)) WITHOUT ROWID;
CREATE TABLE attackers(address TEXT PRIMARY KEY, sensors INTEGER NOT NULL, incidents INTEGER NOT NULL,
    last INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX groups ON attackers(last, sensors, incidents) WHERE sensors > 1;

-- How many incidents each sensor has that retention may drop.
CREATE TABLE unmarked(sensor TEXT PRIMARY KEY, incidents INTEGER NOT NULL) WITHOUT ROWID;

-- A row put into this view is added to those four tables, or with a sign of -1 taken from them.
CREATE VIEW counting(sign, number, sensor, kind, vertical, severity, outsider, is_waiting, mark) AS
    SELECT 0, 0, '', '', '', 0, '', 0, '';
CREATE TRIGGER tally INSTEAD OF INSERT ON counting BEGIN
    INSERT INTO tallies
        SELECT column1, new.number / 4096 / column1 * column1, new.kind, new.vertical, new.severity, new.sign,
               new.sign * new.is_waiting
        FROM (VALUES (60), (3600), (86400)) WHERE true
        ON CONFLICT DO UPDATE SET incidents = incidents + excluded.incidents, waiting = waiting + excluded.waiting;
END;
CREATE TRIGGER sight INSTEAD OF INSERT ON counting WHEN new.outsider IS NOT NULL BEGIN
    INSERT INTO sightings VALUES (new.outsider, new.sensor, new.sign)
        ON CONFLICT DO UPDATE SET incidents = incidents + new.sign;
    DELETE FROM sightings WHERE attacker = new.outsider AND sensor = new.sensor AND incidents = 0;
    INSERT INTO attackers
        VALUES (new.outsider, (SELECT count(*) FROM sightings WHERE attacker = new.outsider), new.sign, new.number / 4096)
        ON CONFLICT DO UPDATE SET sensors = excluded.sensors, incidents = incidents + new.sign,
                                  last = max(last, excluded.last);
    DELETE FROM attackers WHERE address = new.outsider AND incidents = 0;
END;
CREATE TRIGGER count_unmarked INSTEAD OF INSERT ON counting WHEN new.mark IS NULL BEGIN
    INSERT INTO unmarked VALUES (new.sensor, new.sign) ON CONFLICT DO UPDATE SET incidents = incidents + new.sign;
    DELETE FROM unmarked WHERE sensor = new.sensor AND incidents = 0;
END;

CREATE TRIGGER incident_added AFTER INSERT ON incidents BEGIN
    INSERT INTO counting
        VALUES (1, new.number, new.sensor, new.kind, new.vertical, new.severity, new.outsider, new.is_waiting, new.mark);
END;
CREATE TRIGGER incident_changed AFTER UPDATE ON incidents
WHEN (old.kind, old.vertical, old.severity, old.outsider, old.is_waiting, old.mark) IS NOT
     (new.kind, new.vertical, new.severity, new.outsider, new.is_waiting, new.mark) BEGIN
    INSERT INTO counting
        VALUES (1, new.number, new.sensor, new.kind, new.vertical, new.severity, new.outsider, new.is_waiting, new.mark),
               (-1, old.number, old.sensor, old.kind, old.vertical, old.severity, old.outsider, old.is_waiting, old.mark);
END;
CREATE TRIGGER incident_dropped AFTER DELETE ON incidents BEGIN
    INSERT INTO counting
        VALUES (-1, old.number, old.sensor, old.kind, old.vertical, old.severity, old.outsider, old.is_waiting, old.mark);
    DELETE FROM search WHERE rowid = old.number;
END;

CREATE TABLE sensors(
    name TEXT PRIMARY KEY,
    version TEXT,
    heard INTEGER, -- Its last health message,
    way TEXT, -- and how that came: 'local' or 'broker'.
    every REAL,
    packets INTEGER,
    dropped INTEGER,
    dropped_at INTEGER, -- When 'dropped' last grew.
    enforcer TEXT,
    paused_until INTEGER,
    installed TEXT NOT NULL DEFAULT '[]',
    refusals TEXT NOT NULL DEFAULT '[]',
    models TEXT NOT NULL DEFAULT '[]');

-- The sensors whose silence is an open incident.
CREATE TABLE silences(sensor TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID;

-- 'place' sorts by address, and 'words' is what a search looks in.
CREATE TABLE devices(sensor TEXT NOT NULL REFERENCES sensors ON DELETE CASCADE, place TEXT NOT NULL, address TEXT,
    state TEXT, words TEXT NOT NULL, json TEXT NOT NULL);
CREATE INDEX devices_in_order ON devices(sensor, place, address, state, words);

CREATE TABLE blocks(sensor TEXT NOT NULL REFERENCES sensors ON DELETE CASCADE, ends INTEGER NOT NULL, state TEXT,
    traffic TEXT, json TEXT NOT NULL);
CREATE INDEX blocks_by_sensor ON blocks(sensor);
CREATE INDEX blocks_in_order ON blocks(ends, sensor, state, traffic);

CREATE TABLE suppressions(sensor TEXT NOT NULL REFERENCES sensors ON DELETE CASCADE, id TEXT, pattern TEXT);
CREATE INDEX suppressions_by_sensor ON suppressions(sensor, id);

CREATE TABLE candidates(number INTEGER PRIMARY KEY, made INTEGER NOT NULL, made_by TEXT NOT NULL, base INTEGER,
    report TEXT NOT NULL);

-- Who did what, and the commands that it sent to sensors.  A command's 'state' is pending, done or failed.
CREATE TABLE actions(number INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, user TEXT NOT NULL, token TEXT,
    address TEXT, action TEXT NOT NULL, detail TEXT NOT NULL, incident INTEGER);
CREATE INDEX actions_by_age ON actions(time);
CREATE INDEX actions_by_user ON actions(user);
CREATE INDEX actions_by_incident ON actions(incident) WHERE incident IS NOT NULL;
CREATE TABLE commands(action INTEGER NOT NULL REFERENCES actions ON DELETE CASCADE, number INTEGER,
    sensor TEXT NOT NULL, verb TEXT NOT NULL, state TEXT NOT NULL, error TEXT);
CREATE INDEX commands_by_action ON commands(action);
CREATE INDEX pending_commands ON commands(sensor, number) WHERE state = 'pending';

CREATE TABLE users(name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL CHECK (role IN ('viewer', 'analyst')),
    password TEXT, made INTEGER NOT NULL DEFAULT (unixepoch()));

-- Sessions, known browsers, API tokens and one-time links.  Only a digest of each secret is kept.
CREATE TABLE secrets(number INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    user TEXT COLLATE NOCASE REFERENCES users ON DELETE CASCADE, made INTEGER NOT NULL DEFAULT (unixepoch()),
    expires INTEGER NOT NULL, name TEXT, role TEXT, used INTEGER);
CREATE INDEX secrets_by_end ON secrets(expires);

-- The console's 'address', the original models' 'scores', and the record that opened the broker's 'outage'.
CREATE TABLE facts(name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
