"""Punches and their corrections. Both are only ever appended to, until a person is erased."""

from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Final
from uuid import uuid4

from facedesk.core.records.punch import Correction, Direction, Method, Punch

if TYPE_CHECKING:
    from facedesk.core.store.database import Store

SCHEMA: Final = """
CREATE TABLE punches (
    id TEXT NOT NULL UNIQUE,
    person_id TEXT NOT NULL REFERENCES people (id),
    time INTEGER NOT NULL, -- Unix seconds, like every time in these tables
    zone TEXT NOT NULL,
    direction TEXT CHECK (direction IN ('in', 'out', 'arrival')),
    method TEXT NOT NULL,
    clock_set_back INTEGER NOT NULL,
    desk TEXT NOT NULL
) STRICT;
CREATE INDEX punches_by_time ON punches (time);
CREATE INDEX punches_by_person ON punches (person_id, time);

CREATE TABLE corrections (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    person_id TEXT NOT NULL REFERENCES people (id),
    voided TEXT UNIQUE REFERENCES punches (id),
    added TEXT UNIQUE REFERENCES punches (id),
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    time INTEGER NOT NULL,
    zone TEXT NOT NULL,
    desk TEXT NOT NULL
) STRICT;
CREATE INDEX corrections_by_person ON corrections (person_id);

CREATE VIEW standing_punches AS
SELECT * FROM punches WHERE NOT EXISTS (SELECT 1 FROM corrections WHERE voided = punches.id);

CREATE TRIGGER punches_stay BEFORE UPDATE ON punches
BEGIN SELECT raise(ABORT, 'A punch is never changed: add a correction'); END;
CREATE TRIGGER corrections_stay BEFORE UPDATE ON corrections
BEGIN SELECT raise(ABORT, 'A correction is never changed: add another'); END;

-- A person's latest punch at this desk, and when they were last seen on that visit.
CREATE TABLE sightings (
    number INTEGER PRIMARY KEY,
    person_id TEXT NOT NULL UNIQUE REFERENCES people (id),
    punch TEXT NOT NULL,
    time INTEGER NOT NULL
) STRICT;
"""

_COLUMNS: Final = "id, person_id, time, zone, direction, method, clock_set_back"
_STANDING: Final = f"SELECT {_COLUMNS} FROM standing_punches"
# The order in which pairing takes them.
_FORWARDS: Final = "time, direction IS NOT 'out', id"
_BACKWARDS: Final = "time DESC, direction IS 'out', id DESC"
_AT_THE_DESK: Final = "method NOT IN ('manual', 'import')"
# Looking a member up here is several times faster than calling the enum.
_DIRECTIONS: Final = {None: None} | {member.value: member for member in Direction}
_METHODS: Final = {member.value: member for member in Method}


def add_punches(store: "Store", punches: Iterable[Punch]) -> None:
    desk = store.desk_id
    rows = (
        (p.id, p.person_id, seconds(p.time), p.zone, p.direction, p.method, p.clock_set_back, desk)
        for p in punches
    )
    # Under a savepoint of their own, many rows take twice as long.
    with nullcontext() if store.db.conn.in_transaction else store.transaction():
        store.db.conn.executemany("INSERT INTO punches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def make_room_for_many(store: "Store") -> None:
    """Let this connection cache up to 128 MB, since random IDs touch pages all over the index."""
    store.db.execute("PRAGMA cache_size = -131072")


def add_correction(store: "Store", correction: Correction, zone: str) -> None:
    voided, added = correction.voided, correction.added
    with store.transaction():
        add_punches(store, [added] if added else [])
        store.db.execute(
            "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                str(uuid4()),
                correction.person_id,
                voided.id if voided else None,
                added.id if added else None,
                correction.author,
                correction.reason,
                seconds(correction.time),
                zone,
                store.desk_id,
            ),
        )


def is_standing(store: "Store", punch: Punch) -> bool:
    """Is the punch on record, and not voided?"""
    return any(_select(store, f"{_STANDING} WHERE id = ?", punch.id))


def punches_between(
    store: "Store", start: datetime, end: datetime, person_id: str | None = None
) -> Iterator[Punch]:
    """Yield the standing punches from `start` up to but not including `end`, in any order."""
    whose, person = ("person_id = ? AND", [person_id]) if person_id else ("", [])
    query = f"{_STANDING} WHERE {whose} time >= ? AND time < ?"
    return _select(store, query, *person, seconds(start), seconds(end))


def punches_before(store: "Store", person_id: str, time: datetime) -> Iterator[Punch]:
    """Yield a person's standing punches, newest first, for as long as the caller reads."""
    query = f"{_STANDING} WHERE person_id = ? AND time < ? ORDER BY {_BACKWARDS}"
    return _select(store, query, person_id, seconds(time))


def punches_from(store: "Store", person_id: str, time: datetime) -> Iterator[Punch]:
    """Yield a person's standing punches, oldest first, for as long as the caller reads."""
    query = f"{_STANDING} WHERE person_id = ? AND time >= ? ORDER BY {_FORWARDS}"
    return _select(store, query, person_id, seconds(time))


def punches_ever(store: "Store", person_id: str, start: datetime, end: datetime) -> list[Punch]:
    """Return a person's punches from `start` to `end` inclusive, voided ones too."""
    query = f"SELECT {_COLUMNS} FROM punches WHERE person_id = ? AND time BETWEEN ? AND ?"
    return list(_select(store, query, person_id, seconds(start), seconds(end)))


def latest_punches(store: "Store", start: datetime, end: datetime, limit: int) -> list[Punch]:
    query = f"{_STANDING} WHERE time >= ? AND time < ? ORDER BY time DESC LIMIT ?"
    return list(_select(store, query, seconds(start), seconds(end), limit))


def last_punch_times(store: "Store", until: datetime) -> dict[str, datetime]:
    """Return the time of each person's latest standing punch that is not after `until`."""
    rows = store.db.execute(
        "SELECT id, (SELECT time FROM standing_punches WHERE person_id = people.id AND time <= ?"
        " ORDER BY time DESC LIMIT 1) AS time FROM people",
        (seconds(until),),
    )
    return {person_id: moment(time) for person_id, time in rows if time is not None}


def desk_was_ahead(store: "Store", time: datetime, until: datetime) -> bool:
    """Was the desk's last punch after `time`, or any of its punches between that and `until`?"""
    (found,) = store.db.execute(
        "SELECT (SELECT punches.time FROM sightings JOIN punches ON id = punch"
        "        ORDER BY number DESC LIMIT 1) > :time OR EXISTS ("
        f"   SELECT 1 FROM punches WHERE time > :time AND time < :until AND {_AT_THE_DESK})",
        {"time": seconds(time), "until": seconds(until)},
    ).fetchone()
    return bool(found)


def note_visit(store: "Store", punch: Punch) -> None:
    # Replacing gives the row a new number, which keeps the order of visits whatever the clock says.
    store.db.execute(
        "REPLACE INTO sightings VALUES (NULL, ?, ?, ?)",
        (punch.person_id, punch.id, seconds(punch.time)),
    )


def prolong_visit(store: "Store", person_id: str, time: datetime) -> None:
    store.db.execute(
        "UPDATE sightings SET time = ? WHERE person_id = ?", (seconds(time), person_id)
    )


def last_visit(store: "Store", person_id: str) -> tuple[Punch, datetime] | None:
    """Return the person's latest punch at the desk, if it stands, and when they were last seen."""
    row = store.db.execute(
        "SELECT punch, time FROM sightings WHERE person_id = ?", (person_id,)
    ).fetchone()
    punch = row and next(_select(store, f"{_STANDING} WHERE id = ?", row[0]), None)
    return (punch, moment(row[1])) if punch else None


def corrections_of(store: "Store", person_id: str | None = None) -> list[Correction]:
    """Return one person's corrections or everybody's, newest first."""
    columns = ", ".join(
        f"{side}.{name}" for side in ("old", "new") for name in _COLUMNS.split(", ")
    )
    rows = store.db.execute(
        f"SELECT c.person_id, author, reason, c.time, {columns} FROM corrections AS c"
        " LEFT JOIN punches AS old ON old.id = voided LEFT JOIN punches AS new ON new.id = added"
        f" {'WHERE c.person_id = ?' if person_id else ''} ORDER BY number DESC",
        [person_id] if person_id else [],
    )
    return [
        Correction(who, _punch_or_none(both[:7]), _punch_or_none(both[7:]), by, why, moment(time))
        for who, by, why, time, *both in rows
    ]


def records_of(store: "Store", person_id: str) -> dict[str, list[dict[str, Any]]]:
    """Return everything that these tables hold about a person, ready for JSON."""
    when = "strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch') AS time"
    columns = {
        "punches": f"id, {when}, zone, direction, method, clock_set_back, desk",
        "corrections": f"id, {when}, zone, voided, added, author, reason, desk",
        "sightings": f"{when}, punch",
    }
    return {
        table: list(store.db.query(f"SELECT {names} FROM {table} WHERE person_id = ?", [person_id]))
        for table, names in columns.items()
    }


def erase_person(store: "Store", person_id: str) -> None:
    with store.transaction():
        for table in ("sightings", "corrections", "punches"):
            store.db.execute(f"DELETE FROM {table} WHERE person_id = ?", (person_id,))


def seconds(time: datetime) -> int:
    return int(time.timestamp())


def moment(unix_seconds: int) -> datetime:
    return datetime.fromtimestamp(unix_seconds, UTC)


def _select(store: "Store", query: str, *values: object) -> Iterator[Punch]:
    # A cursor left half read would hold this connection to an old snapshot.
    with closing(store.db.conn.execute(query, values)) as rows:
        yield from map(_punch, rows)


def _punch(row: Any) -> Punch:
    key, person_id, time, zone, direction, method, set_back = row
    return Punch(
        key, person_id, moment(time), zone, _DIRECTIONS[direction], _METHODS[method], bool(set_back)
    )


def _punch_or_none(row: Any) -> Punch | None:
    return _punch(row) if row[0] else None
