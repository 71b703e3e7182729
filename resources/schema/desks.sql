-- The site's desks as this one last saw them at the hub. `number` and `mark` name the last entry
-- read from that desk's log. `heard` is by the hub's clock, and `drift` is how many seconds that
-- desk's clock runs ahead of the hub's.
CREATE TABLE hub_desks (
    desk TEXT PRIMARY KEY,
    door TEXT NOT NULL,
    removed INTEGER NOT NULL DEFAULT FALSE,
    heard INTEGER,
    drift INTEGER NOT NULL DEFAULT 0,
    number INTEGER NOT NULL DEFAULT 0,
    mark INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Tables of which the hub may still hold erased rows: in this desk's log, or in everyone's.
CREATE TABLE hub_leftovers (name TEXT PRIMARY KEY, everywhere INTEGER NOT NULL) STRICT;

-- People whose face came from another desk, and has yet to be compared with everyone else's.
CREATE TABLE hub_new_faces (number INTEGER PRIMARY KEY AUTOINCREMENT, person TEXT UNIQUE) STRICT;

-- A desk has carried out an erasure in its database, its backups and its log at the hub.
CREATE TABLE confirmations (
    receipt TEXT NOT NULL,
    desk TEXT NOT NULL,
    PRIMARY KEY (receipt, desk)
) STRICT;

-- Two people, enrolled at different desks, who seem to have one face.
CREATE TABLE same_faces (
    person TEXT NOT NULL,
    other TEXT NOT NULL,
    generation INTEGER NOT NULL,
    PRIMARY KEY (person, other, generation)
) STRICT;

-- Conflicts that someone has looked at and left as they are.
CREATE TABLE accepted_conflicts (conflict TEXT PRIMARY KEY) STRICT;

INSERT INTO tables VALUES
    ('hub_desks', 'local', 'desks'),
    ('hub_leftovers', 'local', ''),
    ('hub_new_faces', 'local', ''),
    ('confirmations', 'set', 'desks'),
    ('same_faces', 'set', 'people'),
    ('accepted_conflicts', 'set', 'people');
