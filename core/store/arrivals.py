"""What follows at this desk when rows arrive from another."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Final

from facedesk.core.records.text import folded
from facedesk.core.store.database import Store
from facedesk.core.store.schema import unlogged

MARK: Final = "~"
_MARKED: Final = f"'{MARK}' || substr(uuid, 1, 6)"
GIVEN_ID: Final = f"iif(substr(id, -7) = {_MARKED}, substr(id, 1, length(id) - 7), id)"
"""SQL for a person's staff ID without the mark that `settle_ids` may have added."""


def note_new_faces(store: Store, people: Iterable[str]) -> None:
    store.db.conn.executemany("REPLACE INTO hub_new_faces VALUES (NULL, ?)", zip(people))


def are_on_roster(store: Store, people: Iterable[str]) -> bool:
    return all(store.value("SELECT 1 FROM people WHERE uuid = ?", person) for person in people)


def inactive_with_a_face(store: Store) -> list[str]:
    """Return the IDs of those whom one desk enrolled while another deactivated them."""
    sql = "SELECT id FROM people WHERE NOT active AND uuid IN (SELECT person FROM shots)"
    return [person_id for (person_id,) in store.db.execute(sql)]


def sweep_again(store: Store, people: Mapping[str, Collection[str]]) -> bool:
    """Have the files swept again if rows have come that an erasure rules out, and say if so.

    `people` is whom the rows are about, by table. Call it before the erasures are enforced.
    """
    erased = {person for (person,) in store.db.execute("SELECT person FROM erasures")}
    receipts = [
        receipt
        for name, some in people.items()
        for person in erased.intersection(some)
        for (receipt,) in store.db.execute(
            "SELECT receipt FROM erasures WHERE person = ?1 AND (scope = 'person' AND "
            "(?2 != 'audit' OR EXISTS (SELECT 1 FROM audit WHERE person = ?1 AND salt NOTNULL)) "
            "OR EXISTS (SELECT 1 FROM shots WHERE person = ?1 AND generation < "
            "(SELECT count(*) FROM erasures WHERE person = ?1 AND scope = 'face')))",
            (person, name),
        )
    ]
    store.db.conn.executemany("INSERT OR IGNORE INTO unswept VALUES (?)", zip(receipts))
    return bool(receipts)


def settle_ids(store: Store) -> None:
    """While two people have one staff ID, add a mark to each, so that the ID itself is nobody's.

    Were either to keep it, a punch under way for the other could land on them. Every desk works
    this out from the same rows, so it is not logged, and the mark goes when the clash does.
    """
    rows = store.db.execute(
        f"SELECT uuid, id, {GIVEN_ID}, {_MARKED} FROM people "
        f"WHERE instr(id, '{MARK}') OR id IN (SELECT id FROM people GROUP BY id HAVING count(*) > 1"
        f" UNION SELECT {GIVEN_ID} FROM people WHERE instr(id, '{MARK}'))"
    ).fetchall()
    holders = Counter(given for _, _, given, _ in rows)
    due = {
        uuid: settled
        for uuid, shown, given, mark in rows
        if (settled := given + mark if holders[given] > 1 else given) != shown
    }
    if due:
        with unlogged(store):
            store.db.conn.executemany("UPDATE people SET id = ?2 WHERE uuid = ?1", due.items())
            refresh_people(store, due)


def refresh_people(store: Store, people: Collection[str]) -> None:
    """Work out again what depends on these people's rows, whose fields may come from two desks."""
    with unlogged(store):
        for person in people:
            sql = "SELECT name || char(10) || id || char(10) || department FROM people WHERE uuid=?"
            if text := store.value(sql, person):
                sql = "UPDATE people SET search = ?1 WHERE uuid = ?2 AND search != ?1"
                store.db.execute(sql, (folded(text), person))
        # Shots and punches may have come before their owner did.
        store.db.execute("UPDATE revisions SET number = number + 1 WHERE topic = 'punches'")
        if any(store.value("SELECT 1 FROM shots WHERE person = ?", person) for person in people):
            store.db.execute("UPDATE revisions SET number = number + 1 WHERE topic = 'faces'")
