-- Every table says here how desks share it, and which revisions a write to it moves.
-- core/store/schema.py makes the triggers from these rows.
--   local:  stays on this desk.
--   set:    rows are only ever added, so desks merge them as a set.
--   fields: rows change, so desks merge them field by field, by `clocks`.
-- Shared tables have no foreign keys and no unique columns besides their key, because rows from
-- other desks arrive in any order and may conflict. A column `person` holds a person's UUID, and
-- the row is erased with them. A column `generation` marks face data: see `erasures`.
CREATE TABLE tables (
    name TEXT PRIMARY KEY,
    sharing TEXT NOT NULL CHECK (sharing IN ('local', 'set', 'fields')),
    topics TEXT NOT NULL
) STRICT;

CREATE TABLE revisions (topic TEXT PRIMARY KEY, number INTEGER NOT NULL) STRICT;

-- This desk's change log: what it has yet to send. An entry names a row by a JSON array of its key
-- and holds no values, so an erasure has nothing to clean here.
CREATE TABLE changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL
) STRICT;

-- When, and at which desk, a field was last written. The field '*' stands for the insertion of
-- the whole row, and '-' for its deletion. A row with no clock is older than any that has one.
CREATE TABLE clocks (
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    field TEXT NOT NULL,
    clock INTEGER NOT NULL,
    desk TEXT NOT NULL,
    PRIMARY KEY (name, key, field)
) STRICT, WITHOUT ROWID;

-- A hybrid logical clock: Unix milliseconds, but always past every clock of the row being written.
-- So an edit beats those that its desk had seen, and a wrong clock affects no other row.
CREATE TABLE log_state (clock INTEGER NOT NULL, paused INTEGER NOT NULL) STRICT;
INSERT INTO log_state VALUES (0, FALSE);

INSERT INTO tables VALUES
    ('tables', 'local', ''),
    ('revisions', 'local', ''),
    ('changes', 'local', ''),
    ('clocks', 'local', ''),
    ('log_state', 'local', '');
