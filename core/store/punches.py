"""Punches and their corrections. Both are only ever appended to, until a person is erased."""

from collections.abc import Iterable, Iterator
from contextlib import closing, nullcontext
from datetime import UTC, datetime
from functools import cache
from typing import Any, Final
from uuid import uuid4

from facedesk.core.records.punch import Basis, Correction, Direction, Method, Punch
from facedesk.core.store.database import Store
from facedesk.core.store.people import UUID_OF, get_person

_COLUMNS: Final = "p.id, people.id, p.time, p.zone, direction, method, clock_set_back, basis"
_OWNER: Final = "CROSS JOIN people ON people.uuid = p.person"
_STANDING: Final = f"SELECT {_COLUMNS} FROM standing_punches AS p {_OWNER}"
_EVER: Final = f"SELECT {_COLUMNS} FROM punches AS p {_OWNER}"
_BACKWARDS: Final = "time DESC, direction IS 'out', p.id DESC"
_AT_THE_DESK: Final = "method NOT IN ('manual', 'import')"
_TOUCHES: Final = (
    "EXISTS (SELECT 1 FROM punches WHERE id IN (voided, added) AND time BETWEEN ? AND ?)"
)
# Looking a member up here is several times faster than calling the enum.
_DIRECTIONS: Final = {None: None} | {member.value: member for member in Direction}
_METHODS: Final = {member.value: member for member in Method}
_BASES: Final = {member.value: member for member in Basis}


def add_punches(store: Store, punches: Iterable[Punch]) -> None:
    desk = store.desk_id
    uuid_of = cache(lambda person_id: get_person(store, person_id).uuid)
    rows = (
        (
            p.id,
            uuid_of(p.person_id),
            seconds(p.time),
            p.zone,
            p.direction,
            p.basis,
            p.method,
            p.clock_set_back,
            desk,
        )
        for p in punches
    )
    # Under a savepoint of their own, many rows take twice as long.
    with nullcontext() if store.db.conn.in_transaction else store.transaction():
        store.db.conn.executemany(
            "INSERT INTO punches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", rows
        )


def add_correction(store: Store, correction: Correction, zone: str) -> None:
    voided, added = correction.voided, correction.added
    with store.transaction():
        add_punches(store, [added] if added else [])
        store.db.execute(
            f"INSERT INTO corrections VALUES (?, {UUID_OF}, ?, ?, ?, ?, ?, ?, ?)",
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


def has_punches(store: Store, uuid: str | None = None) -> bool:
    whose, person = ("WHERE person = ?", [uuid]) if uuid else ("", [])
    return bool(store.value(f"SELECT 1 FROM punches {whose} LIMIT 1", *person))


def is_standing(store: Store, punch: Punch) -> bool:
    """Is the punch on record, and not voided?"""
    return any(_select(store, f"{_STANDING} WHERE p.id = ?", punch.id))


def punches_between(
    store: Store, start: datetime, end: datetime, person_id: str | None = None
) -> Iterator[Punch]:
    """Yield the standing punches from `start` up to but not including `end`, in any order."""
    whose, person = (f"person = {UUID_OF} AND", [person_id]) if person_id else ("", [])
    query = f"{_STANDING} WHERE {whose} time >= ? AND time < ?"
    return _select(store, query, *person, seconds(start), seconds(end))


def punches_before(store: Store, person_id: str, time: datetime) -> Iterator[Punch]:
    """Yield a person's standing punches, newest first, for as long as the caller reads."""
    query = f"{_STANDING} WHERE person = {UUID_OF} AND time < ? ORDER BY {_BACKWARDS}"
    return _select(store, query, person_id, seconds(time))


def latest_punches(store: Store, start: datetime, end: datetime, limit: int) -> list[Punch]:
    query = f"{_STANDING} WHERE time >= ? AND time < ? ORDER BY time DESC LIMIT ?"
    return list(_select(store, query, seconds(start), seconds(end), limit))


def last_punch_times(store: Store, until: datetime) -> dict[str, datetime]:
    """Return the time of each person's latest standing punch that is not after `until`."""
    rows = store.db.execute(
        "SELECT id, (SELECT time FROM standing_punches WHERE person = people.uuid AND time <= ?"
        " ORDER BY time DESC LIMIT 1) AS time FROM people",
        (seconds(until),),
    )
    return {person_id: moment(time) for person_id, time in rows if time is not None}


def desk_was_ahead(store: Store, time: datetime, until: datetime) -> bool:
    """Was this desk's last punch after `time`, or any of its punches between that and `until`?"""
    (found,) = store.db.execute(
        "SELECT (SELECT punches.time FROM last_seen JOIN punches ON id = punch"
        "        ORDER BY number DESC LIMIT 1) > :time OR EXISTS ("
        "   SELECT 1 FROM punches WHERE time > :time AND time < :until AND desk = :desk"
        f"  AND {_AT_THE_DESK})",
        {"time": seconds(time), "until": seconds(until), "desk": store.desk_id},
    ).fetchone()
    return bool(found)


def note_seen(store: Store, punch: Punch) -> None:
    # Replacing gives the row a new number, which keeps the order of punches whatever the clock.
    store.db.execute(
        f"REPLACE INTO last_seen VALUES (NULL, {UUID_OF}, ?, ?)",
        (punch.person_id, punch.id, seconds(punch.time)),
    )


def seen_again(store: Store, person_id: str, time: datetime) -> None:
    store.db.execute(
        f"UPDATE last_seen SET time = ? WHERE person = {UUID_OF}", (seconds(time), person_id)
    )


def last_seen(store: Store, person_id: str) -> tuple[Punch, datetime] | None:
    """Return the person's latest punch at the desk, if it stands, and when they were last seen."""
    row = store.db.execute(
        f"SELECT punch, time FROM last_seen WHERE person = {UUID_OF}", (person_id,)
    ).fetchone()
    punch = row and next(_select(store, f"{_STANDING} WHERE p.id = ?", row[0]), None)
    return (punch, moment(row[1])) if punch else None


def corrections_of(
    store: Store, person_id: str | None = None, span: tuple[datetime, datetime] | None = None
) -> list[Correction]:
    """Return one person's corrections or everybody's, newest first.

    With `span`, only those of a punch between its two times.
    """
    tests = ["people.id = ?"] * bool(person_id) + [_TOUCHES] * bool(span)

    def punch(key: str | None) -> Punch | None:
        return next(_select(store, f"{_EVER} WHERE p.id = ?", key), None) if key else None

    rows = store.db.execute(
        "SELECT people.id, voided, added, author, reason, time FROM corrections JOIN people"
        f" ON uuid = person WHERE {' AND '.join(tests) or 'TRUE'}"
        " ORDER BY time DESC, corrections.rowid DESC",
        [person_id] * bool(person_id) + list(map(seconds, span or ())),
    )
    return [
        Correction(who, punch(voided), punch(added), author, reason, moment(time))
        for who, voided, added, author, reason, time in rows
    ]


def records_of(store: Store, person_id: str) -> dict[str, list[dict[str, Any]]]:
    """Return everything that these tables hold about a person, ready for JSON."""
    when = "strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch') AS time"
    columns = {
        "punches": f"id, {when}, zone, direction, basis, method, clock_set_back, desk",
        "corrections": f"id, {when}, zone, voided, added, author, reason, desk",
        "last_seen": f"{when}, punch",
    }
    return {
        table: list(
            store.db.query(f"SELECT {names} FROM {table} WHERE person = {UUID_OF}", [person_id])
        )
        for table, names in columns.items()
    }


def seconds(time: datetime) -> int:
    return int(time.timestamp())


def moment(unix_seconds: int) -> datetime:
    return datetime.fromtimestamp(unix_seconds, UTC)


def _select(store: Store, query: str, *values: object) -> Iterator[Punch]:
    # A cursor left half read would hold this connection to an old snapshot.
    with closing(store.db.conn.execute(query, values)) as rows:
        yield from map(_punch, rows)


def _punch(row: Any) -> Punch:
    key, person_id, time, zone, direction, method, set_back, basis = row
    return Punch(
        key,
        person_id,
        moment(time),
        zone,
        _DIRECTIONS[direction],
        _METHODS[method],
        bool(set_back),
        _BASES[basis],
    )
