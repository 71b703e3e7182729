"""Finding what two desks did differently while they were apart."""

from collections.abc import Iterable
from typing import Any, Final

from facedesk.core.store.arrivals import GIVEN_ID
from facedesk.core.store.database import Store
from facedesk.core.store.erasures import GENERATION
from facedesk.core.store.people import UUID_OF

# A shot from format 1 has no clock, so it may be from any desk.
_DESKS_OF_SHOTS: Final = """SELECT count(DISTINCT coalesce(desk, person)) FROM shots
LEFT JOIN clocks ON (name, key, field) = ('shots', json_array(uuid), '*')"""


def shared_ids(store: Store) -> dict[str, list[str]]:
    """Return each staff ID that was given to several people, with the IDs that they show."""
    sql = f"SELECT {GIVEN_ID} AS given, id FROM people WHERE id != given ORDER BY given, uuid"
    return _clashes(store.db.execute(sql))


def shared_badges(store: Store) -> dict[str, list[str]]:
    """Return each badge's digest that several people hold, with their IDs."""
    return _clashes(
        store.db.execute(
            "SELECT digest, id FROM credentials JOIN people ON uuid = person WHERE digest IN "
            "(SELECT digest FROM credentials GROUP BY digest HAVING count(*) > 1) "
            "AND kind = 'badge' ORDER BY digest, uuid"
        )
    )


def corrected_twice(store: Store) -> dict[str, list[str]]:
    """Return, by the ID of each punch that has several corrections, whose it is, once for each."""
    return _clashes(
        store.db.execute(
            "SELECT voided, people.id FROM corrections JOIN people ON uuid = person WHERE voided IN"
            " (SELECT voided FROM corrections GROUP BY voided HAVING count(*) > 1) ORDER BY voided"
        )
    )


def same_faces(store: Store) -> list[tuple[str, str]]:
    """Return the IDs of each two people who seem to have one face, and both still have it."""
    return store.db.execute(
        "SELECT DISTINCT a.id, b.id FROM same_faces AS one JOIN same_faces AS two "
        "ON (two.person, two.other) = (one.other, one.person) "
        "JOIN people AS a ON a.uuid = one.person JOIN people AS b ON b.uuid = one.other "
        "WHERE a.uuid < b.uuid ORDER BY a.uuid, b.uuid"
    ).fetchall()


def add_same_face(store: Store, first: str, second: str) -> None:
    # A row for each, so that erasing either face ends the conflict.
    sql = f"INSERT OR IGNORE INTO same_faces VALUES (?1, ?2, {GENERATION})"
    store.db.conn.executemany(sql, [(first, second), (second, first)])


def new_faces(store: Store) -> dict[int, str]:
    """Return the IDs of the people whose face has come from another desk, each under a number."""
    sql = "SELECT number, id FROM hub_new_faces JOIN people ON uuid = person"
    return dict(store.db.execute(sql))


def needs_comparing(store: Store) -> bool:
    """Has a face come from another desk, at a site where more than one desk has taken shots?"""
    return bool(new_faces(store)) and store.value(_DESKS_OF_SHOTS) > 1


def enrolled_apart(store: Store, first_id: str, second_id: str) -> bool:
    """Were two people's shots taken at more than one desk? One desk has compared them already."""
    sql = f"{_DESKS_OF_SHOTS} WHERE person IN ({UUID_OF}, {UUID_OF})"
    return bool(store.value(sql, first_id, second_id) > 1)


def forget_new_faces(store: Store, numbers: Iterable[int]) -> None:
    store.db.conn.executemany("DELETE FROM hub_new_faces WHERE number = ?", zip(numbers))


def accepted(store: Store) -> set[str]:
    return {key for (key,) in store.db.execute("SELECT * FROM accepted_conflicts")}


def accept(store: Store, key: str) -> None:
    store.db.execute("INSERT OR IGNORE INTO accepted_conflicts VALUES (?)", (key,))


def _clashes(pairs: Iterable[Any]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return {key: values for key, values in groups.items() if len(values) > 1}
