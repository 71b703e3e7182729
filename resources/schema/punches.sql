-- Times here are Unix seconds. `basis` says where the direction came from, and `import` names the
-- import that made the punch.
CREATE TABLE punches (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    time INTEGER NOT NULL,
    zone TEXT NOT NULL,
    direction TEXT,
    basis TEXT NOT NULL,
    method TEXT NOT NULL,
    clock_set_back INTEGER NOT NULL,
    desk TEXT NOT NULL,
    import TEXT
) STRICT;
CREATE INDEX punches_by_time ON punches (time);
CREATE INDEX punches_by_person ON punches (person, time);

CREATE TABLE corrections (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    voided TEXT,
    added TEXT,
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    time INTEGER NOT NULL,
    zone TEXT NOT NULL,
    desk TEXT NOT NULL
) STRICT;
CREATE INDEX corrections_by_person ON corrections (person);
CREATE INDEX corrections_by_punch ON corrections (voided);

CREATE VIEW standing_punches AS
SELECT * FROM punches WHERE NOT EXISTS (SELECT 1 FROM corrections WHERE voided = punches.id)
AND (import IS NULL OR import NOT IN (SELECT id FROM imports WHERE state != 'done'));

CREATE TRIGGER punches_stay
BEFORE UPDATE OF id, time, zone, direction, basis, method, clock_set_back, desk, import ON punches
BEGIN SELECT raise(ABORT, 'A punch is never changed: add a correction'); END;
CREATE TRIGGER corrections_stay BEFORE UPDATE OF id, voided, added, time, zone, desk ON corrections
BEGIN SELECT raise(ABORT, 'A correction is never changed: add another'); END;

-- A person's latest punch at this desk, and when they were last seen standing there after it.
CREATE TABLE last_seen (
    number INTEGER PRIMARY KEY,
    person TEXT NOT NULL UNIQUE,
    punch TEXT NOT NULL,
    time INTEGER NOT NULL
) STRICT;

INSERT INTO tables VALUES
    ('punches', 'set', 'punches'),
    ('corrections', 'set', 'punches'),
    ('last_seen', 'local', '');
