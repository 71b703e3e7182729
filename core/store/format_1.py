"""The migration from format 1.

UUIDs are derived rather than drawn, so that a site and its old backups agree on them although each
is migrated by itself.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Final
from uuid import UUID, uuid5

from facedesk.core.store import schema
from facedesk.core.store.consents import wording_digest
from facedesk.core.store.database import Store
from facedesk.core.store.format_1_directions import alternated
from facedesk.core.system.progress import Progress

_NAMESPACE: Final = UUID("6f1d7c52-93b4-4e0a-8a55-0d6c1f3be7a9")
_AT_A_TIME: Final = 50_000
_DESK_FACTS: Final = "('desk', 'previous encoder', 'portable backup')"
_DESK_SETTINGS: Final = "('camera', 'device', 'detector', 'encoder', 'theme', 'sound')"
_RULES: Final = (
    "('timezone', 'desk_mode', 'repeat_minutes', 'longest_shift_hours', 'late_after_minutes')"
)
_ONE_WAY: Final = """name = 'desk_mode' AND value IN ('"in-only"', '"out-only"')"""

_RECORDS: Final = f"""
INSERT INTO site SELECT * FROM old_site WHERE name NOT IN {_DESK_FACTS} AND name != 'admin pin';
INSERT INTO desk SELECT replace(name, 'desk', 'id'), value FROM old_site
WHERE name IN {_DESK_FACTS};
INSERT INTO operators
SELECT derive((SELECT value FROM site WHERE name = 'site'), 'admin'), 'Admin', 'admin', '[]', value,
    TRUE
FROM old_site WHERE name = 'admin pin' AND value != '';

INSERT INTO desk_settings SELECT * FROM old_settings WHERE name IN {_DESK_SETTINGS} OR {_ONE_WAY};
INSERT INTO rules SELECT name, '', '0001-01-01', value FROM old_settings
WHERE name IN {_RULES} AND NOT ({_ONE_WAY});
INSERT INTO settings SELECT * FROM old_settings
WHERE name NOT IN {_DESK_SETTINGS} AND name NOT IN {_RULES};

INSERT INTO people (uuid, id, name, department, active, label, search)
SELECT uuid_of(id), id, name, department, active, id, search FROM old_people;
INSERT INTO schedules (person, since, text)
SELECT uuid_of(id), '0001-01-01', expected FROM old_people WHERE expected != '';
INSERT INTO credentials SELECT uuid_of(person_id), kind, digest FROM old_credentials;
INSERT INTO wrong_tries SELECT * FROM old_wrong_tries;

INSERT INTO wordings SELECT wording_digest(text), text FROM old_wordings;
INSERT INTO consents
SELECT derive(uuid_of(person_id), c.id || time), uuid_of(person_id),
    generation(person_id) - (ended IS NOT NULL), wording_digest(text), signer, time, kept_at, ended,
    ended_by
FROM old_consents AS c JOIN old_wordings AS w ON w.id = wording_id ORDER BY c.id;
CREATE TEMP TABLE shot_uuids (id INTEGER PRIMARY KEY, uuid TEXT);
INSERT INTO shot_uuids
SELECT id, derive(uuid_of(person_id), id || hex(substr(crop, 1, 12))) FROM old_shots;
INSERT INTO shots SELECT uuid, uuid_of(person_id), generation(person_id), time, crop
FROM old_shots JOIN shot_uuids USING (id) ORDER BY id;
INSERT INTO templates SELECT uuid, model, template
FROM old_templates JOIN shot_uuids ON id = shot_id;
DROP TABLE shot_uuids;
INSERT INTO look_alikes
SELECT uuid_of(first_id), uuid_of(second_id), generation(first_id) FROM old_look_alikes
UNION SELECT uuid_of(second_id), uuid_of(first_id), generation(second_id) FROM old_look_alikes;

DELETE FROM unswept WHERE receipt IN (SELECT receipt FROM old_erasures WHERE swept);
INSERT INTO days_in_use SELECT * FROM old_days_in_use;
INSERT INTO expiry_notices SELECT uuid_of(person_id), day FROM old_expiry_notices;
INSERT INTO audit
SELECT (SELECT value FROM desk WHERE name = 'id'), number, time, action, NULL, uuid_of(person_id),
    person_id, detail, salt, detail_digest, cleared, chain
FROM old_audit;

INSERT INTO corrections (id, person, voided, added, author, reason, time, zone, desk)
SELECT id, uuid_of(person_id), voided, added, author, reason, time, zone, desk
FROM old_corrections ORDER BY number;
INSERT INTO last_seen SELECT number, uuid_of(person_id), punch, time FROM old_sightings;
INSERT INTO visits (id, name, host, arrived, departed) SELECT * FROM old_visits;
"""

# A person or a file stated these directions. The rest were taken to be in and out by turns.
_PUNCHES: Final = """
INSERT INTO punches (id, person, time, zone, direction, basis, method, clock_set_back, desk)
SELECT id, uuid_of(person_id), time, zone, coalesce(direction, alternated(rowid)),
    CASE WHEN direction IS NULL THEN 'alternated'
        WHEN method IN ('manual', 'import') OR direction = 'arrival'
            OR id IN (SELECT added FROM old_corrections) THEN 'stated'
        ELSE 'alternated' END,
    method, clock_set_back, desk
FROM old_punches WHERE rowid >= ? AND rowid < ?
"""


def from_format_1(store: Store, progress: Progress) -> None:
    old_tables = _set_tables_aside(store)
    schema.create_tables(store)
    _name_people(store)
    store.db.executescript(_RECORDS)
    store.db.conn.create_function("alternated", 1, alternated(store).get)
    last = store.value("SELECT max(rowid) FROM old_punches") or 0
    for first in range(0, last + 1, _AT_A_TIME):
        progress(first, last + _AT_A_TIME)
        store.db.execute(_PUNCHES, (first, first + _AT_A_TIME))
    for name in old_tables:
        store.db.execute(f"DROP TABLE old_{name}")
    schema.create_triggers(store)


def with_uuids(erasures: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """Name the person in each erasure of format 1, given oldest first, by their UUID.

    Format 1 named them by a digest of their ID. An erased person's ID could be given to someone
    new, so the UUID also depends on how many holders of the ID had been erased before.
    """
    holders: Counter[str] = Counter()
    named: list[tuple[str, ...]] = []
    for receipt, time, scope, reason, mark in erasures:
        person = _derive(mark, holders[mark]) if len(mark) == 64 else mark
        named.append((receipt, time, scope, reason, person))
        holders[mark] += scope == "person"
    return named


def _set_tables_aside(store: Store) -> list[str]:
    others = "SELECT type, name FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL"
    for kind, name in store.db.execute(others).fetchall():
        store.db.execute(f'DROP {kind} IF EXISTS "{name}"')
    # Tables that a user added are theirs, and stay.
    names = ["site", "settings", "revisions", "people", "credentials", "wrong_tries", "wordings"]
    names += ["consents", "shots", "templates", "look_alikes", "erasures", "days_in_use", "audit"]
    names += ["expiry_notices", "punches", "corrections", "sightings", "visits"]
    for name in names:
        store.db.execute(f"ALTER TABLE {name} RENAME TO old_{name}")
    return names


def _name_people(store: Store) -> None:
    """Copy the erasures, and give SQL the functions that turn a staff ID into a UUID."""
    site = store.value("SELECT value FROM old_site WHERE name = 'site'")
    query = "SELECT receipt, time, scope, reason, mark FROM old_erasures ORDER BY rowid"
    old = store.db.execute(query).fetchall()
    erasures = with_uuids(old)
    connection = store.db.conn
    connection.executemany("INSERT INTO erasures VALUES (?, ?, ?, ?, ?)", erasures)
    holders = Counter(mark for _, _, scope, _, mark in old if scope == "person")
    faces = Counter(person for _, _, scope, _, person in erasures if scope == "face")
    uuids = {}
    for (person_id,) in store.db.execute("SELECT id FROM old_people"):
        mark = hashlib.sha256(f"{site}\n{person_id}".encode()).hexdigest()
        uuids[person_id] = _derive(mark, holders[mark])
    connection.create_function("uuid_of", 1, uuids.get)
    connection.create_function("generation", 1, lambda person_id: faces[uuids[person_id]])
    connection.create_function("derive", 2, _derive)
    connection.create_function("wording_digest", 1, wording_digest)


def _derive(parent: str, part: object) -> str:
    return str(uuid5(_NAMESPACE, f"{parent}/{part}"))
