"""The roster."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final

from facedesk.core.records.person import Person, check_person
from facedesk.core.records.schedule import Expected
from facedesk.core.records.text import folded, normal_id
from facedesk.core.site import audit
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError

_COLUMNS: Final = "id, name, department, active, expected"
_HAS: Final = "EXISTS (SELECT 1 FROM credentials WHERE person_id = people.id AND kind = '{}')"
_MOST_WORDS: Final = 20


@dataclass(frozen=True, slots=True)
class Listed:
    """A person, with the ways in which they can check in."""

    person: Person
    shots: int
    has_pin: bool
    has_badge: bool


def save_person(store: Store, person: Person) -> Person:
    """Add or update a person, keeping their shots and punches. Deactivating erases their face."""
    person = check_person(person)
    search = folded(f"{person.name}\n{person.id}\n{person.department}")
    expected = str(person.expected or "")
    with store.transaction():
        before = find_person(store, person.id)
        if before == person:
            return person
        # REPLACE would delete the row first, and the person's shots with it.
        store.db.execute(
            "INSERT INTO people VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE "
            "SET name = ?2, department = ?3, active = ?4, expected = ?5, search = ?6",
            (person.id, person.name, person.department, person.active, expected, search),
        )
        if before and before.active != person.active:
            audit.record(store, "reactivated" if person.active else "deactivated", person.id)
            if not person.active:
                # Imported here because erasure builds on this module.
                from facedesk.core.privacy.erasure import Reason, erase_face_if_held

                erase_face_if_held(store, person.id, Reason.DEACTIVATION)
    return person


def set_active(store: Store, person_id: str, active: bool) -> None:
    with store.transaction():
        save_person(store, replace(get_person(store, person_id), active=active))


def find_person(store: Store, person_id: str) -> Person | None:
    typed = normal_id(person_id.encode(errors="replace").decode())
    rows = store.db.execute(f"SELECT {_COLUMNS} FROM people WHERE id = ?", (typed,)).fetchall()
    return _person(*rows[0]) if rows else None


def get_person(store: Store, person_id: str) -> Person:
    """Return the person with this ID, or raise `UserError`."""
    person = find_person(store, person_id)
    if person is None:
        raise UserError(f'Nobody has the ID "{person_id}".')
    return person


def all_people(store: Store) -> Iterator[Person]:
    """Yield everyone, deactivated people too, by ID."""
    return (_person(*row) for row in store.db.execute(f"SELECT {_COLUMNS} FROM people ORDER BY id"))


def search_people(
    store: Store,
    text: str = "",
    *,
    department: str | None = None,
    active: bool | None = None,
    limit: int = -1,
    offset: int = 0,
) -> list[Listed]:
    """Return one page of the people whose name, ID or department holds every word of `text`.

    They come in order of name. Case and accents do not count.
    """
    where, parameters = _filter(text, department, active)
    rows = store.db.execute(
        f"SELECT {_COLUMNS}, (SELECT count(*) FROM shots WHERE person_id = people.id), "
        f"{_HAS.format('pin')}, {_HAS.format('badge')} FROM people WHERE id IN "
        f"(SELECT id FROM people WHERE {where} ORDER BY search LIMIT ? OFFSET ?) ORDER BY search",
        (*parameters, limit, offset),
    )
    return [
        Listed(_person(*row), shots, bool(pin), bool(badge)) for *row, shots, pin, badge in rows
    ]


def count_people(
    store: Store, text: str = "", *, department: str | None = None, active: bool | None = None
) -> int:
    """Return how many people `search_people` finds in all."""
    where, parameters = _filter(text, department, active)
    return int(store.value(f"SELECT count(*) FROM people WHERE {where}", *parameters))


def departments(store: Store) -> list[str]:
    rows = store.db.execute("SELECT DISTINCT department FROM people WHERE department != ''")
    return sorted((department for (department,) in rows), key=folded)


def next_free_id(store: Store) -> str:
    """Return a number, easy to type on the keypad, for a person who has no ID of their own."""
    highest = store.value(
        "SELECT max(CAST(id AS INTEGER)) FROM people "
        "WHERE length(id) < 7 AND id NOT GLOB '*[^0-9]*'"
    )
    number = max(highest or 0, 1000) + 1
    while find_person(store, str(number)):
        number += 1
    return str(number)


def _filter(text: str, department: str | None, active: bool | None) -> tuple[str, list[object]]:
    tests: list[tuple[str, object]] = [("department = ?", department), ("active = ?", active)]
    tests += [("instr(search, ?)", word) for word in folded(text).split()[:_MOST_WORDS]]
    wanted = [(test, value) for test, value in tests if value is not None]
    return " AND ".join(test for test, _ in wanted) or "TRUE", [value for _, value in wanted]


def _person(person_id: str, name: str, department: str, active: int, expected: str) -> Person:
    return Person(person_id, name, department, bool(active), Expected.parse(expected))
