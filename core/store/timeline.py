"""Many punches at once, in the few values that hours rest on. People are named by UUID."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from facedesk.core.records.punch import Basis, Direction
from facedesk.core.store.database import Store

_KIND: Final = """coalesce(direction, '') || ' ' || basis || ' ' || zone || ' ' || clock_set_back
    || (method NOT IN ('manual', 'import'))"""


class Kind(NamedTuple):
    """All that counts about a punch besides whose it is, and when."""

    direction: Direction | None
    basis: Basis
    zone: str
    clock_set_back: bool
    at_a_desk: bool


class Columns(NamedTuple):
    """Standing punches in any order. `kinds` has a key into `meanings` for each."""

    people: list[str]
    times: list[int]
    kinds: list[str]
    meanings: dict[str, Kind]


def read_columns(store: Store, start: int, end: int, person: str | None = None) -> Columns:
    # Three long texts reach Python several times faster than a row for each punch.
    where, values = _between(start, end, person)
    texts = store.db.execute(
        f"SELECT group_concat(person), group_concat(time), group_concat({_KIND})"
        f" FROM standing_punches WHERE {where}",
        values,
    ).fetchone()
    people, times, kinds = (str(text).split(",") if text else list[str]() for text in texts)
    return Columns(people, list(map(int, times)), kinds, {key: _kind(key) for key in set(kinds)})


def all_stated(store: Store, start: int, end: int, person: str | None = None) -> bool:
    where, values = _between(start, end, person)
    query = f"SELECT 1 FROM punches WHERE {where} AND basis != 'stated' LIMIT 1"
    return not store.value(query, *values)


def first_and_last(store: Store, person: str | None = None) -> dict[str, tuple[int, int]]:
    """Return the times of the earliest and the latest punch of everyone who has any."""
    edge = "(SELECT time FROM standing_punches WHERE person = uuid ORDER BY time {} LIMIT 1)"
    query = f"SELECT uuid, {edge.format('')}, {edge.format('DESC')} FROM people"
    rows = store.db.execute(query + " WHERE uuid = ?" * bool(person), [person] if person else [])
    return {who: (first, last) for who, first, last in rows if first is not None}


def origins(store: Store, start: int, end: int) -> Iterator[tuple[str, int, str]]:
    """Yield the person and time of each standing punch that is no check-out, with the ID of the
    punch that it began as, before any corrections.
    """
    changed = "SELECT added, voided FROM corrections WHERE added NOTNULL AND voided NOTNULL"
    replaced = dict(store.db.execute(changed).fetchall())
    query = "SELECT person, time, id FROM standing_punches WHERE time >= ? AND time < ?"
    query += " AND (basis = 'inferred' OR coalesce(direction, '') NOT IN ('out', 'break'))"
    for person, time, key in store.db.execute(f"{query} ORDER BY time, id", (start, end)):
        while key in replaced:
            key = replaced[key]
        yield person, time, key


def _between(start: int, end: int, person: str | None) -> tuple[str, list[object]]:
    if person:
        return "person = ? AND time >= ? AND time < ?", [person, start, end]
    return "time >= ? AND time < ?", [start, end]


def _kind(key: str) -> Kind:
    direction, basis, zone, marks = key.split(" ")
    stated = Direction(direction) if direction else None
    return Kind(stated, Basis(basis), zone, marks[0] == "1", marks[1] == "1")
