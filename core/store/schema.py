"""Format 1 of the database. Once released it never changes: add a migration instead."""

from typing import Final

from facedesk.core.store import punches, visitors
from facedesk.core.store.database import Store, Topic

_TABLES: Final = """
CREATE TABLE site (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE revisions (topic TEXT PRIMARY KEY, number INTEGER NOT NULL) STRICT;
INSERT INTO revisions VALUES ('people', 0), ('faces', 0), ('settings', 0), ('punches', 0);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    department TEXT NOT NULL,
    active INTEGER NOT NULL,
    expected TEXT NOT NULL,
    search TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX people_in_order ON people (search, active, department);
CREATE INDEX people_by_department ON people (department);

CREATE TABLE credentials (
    person_id TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('pin', 'badge')),
    digest TEXT NOT NULL UNIQUE,
    PRIMARY KEY (person_id, kind)
) STRICT;
CREATE TABLE wrong_tries (
    target TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    time TEXT NOT NULL
) STRICT;

CREATE TABLE wordings (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE) STRICT;
CREATE TABLE consents (
    id INTEGER PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    wording_id INTEGER NOT NULL REFERENCES wordings (id),
    signer TEXT NOT NULL,
    time TEXT NOT NULL,
    kept_at TEXT NOT NULL,
    ended TEXT,
    ended_by TEXT
) STRICT;
CREATE INDEX consents_by_person ON consents (person_id);

-- AUTOINCREMENT, so that a template being made for an erased shot never lands on a new one.
CREATE TABLE shots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    time TEXT NOT NULL,
    crop BLOB NOT NULL
) STRICT;
CREATE INDEX shots_by_person ON shots (person_id, id, time);
CREATE TABLE templates (
    shot_id INTEGER NOT NULL REFERENCES shots (id) ON DELETE CASCADE,
    model TEXT NOT NULL,
    template BLOB NOT NULL,
    PRIMARY KEY (shot_id, model)
) STRICT;
CREATE TABLE look_alikes (
    first_id TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    second_id TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    PRIMARY KEY (first_id, second_id)
) STRICT;
CREATE INDEX look_alikes_by_second ON look_alikes (second_id);

CREATE TABLE erasures (
    receipt TEXT PRIMARY KEY,
    time TEXT NOT NULL,
    scope TEXT NOT NULL CHECK (scope IN ('face', 'person')),
    reason TEXT NOT NULL,
    mark TEXT NOT NULL,
    swept INTEGER NOT NULL
) STRICT;
CREATE TABLE days_in_use (day TEXT PRIMARY KEY) STRICT;
CREATE TABLE expiry_notices (
    person_id TEXT PRIMARY KEY REFERENCES people (id) ON DELETE CASCADE,
    day TEXT NOT NULL
) STRICT;

CREATE TABLE audit (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    action TEXT NOT NULL,
    person_id TEXT,
    detail TEXT,
    salt TEXT,
    detail_digest TEXT NOT NULL,
    cleared INTEGER NOT NULL,
    chain TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_person ON audit (person_id) WHERE person_id IS NOT NULL;
CREATE TRIGGER audit_keeps_entries BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_keeps_chain
BEFORE UPDATE OF number, time, action, detail_digest, cleared, chain ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
"""

_WATCHED: Final[dict[str, tuple[Topic, ...]]] = {
    "people": ("people",),
    "credentials": ("people",),
    "consents": ("people",),
    "shots": ("people", "faces"),
    "templates": ("faces",),
    "look_alikes": ("faces",),
    "settings": ("settings",),
    "punches": ("punches",),
    "corrections": ("punches",),
    "visits": ("punches",),
}


def format_1(store: Store) -> None:
    store.db.executescript(_TABLES + punches.SCHEMA + visitors.SCHEMA)
    for table, topics in _WATCHED.items():
        listed = ", ".join(f"'{topic}'" for topic in topics)
        for event in ("insert", "update", "delete"):
            store.db.execute(
                f"CREATE TRIGGER {table}_{event}_revises AFTER {event} ON {table} BEGIN "
                f"UPDATE revisions SET number = number + 1 WHERE topic IN ({listed}); END"
            )
