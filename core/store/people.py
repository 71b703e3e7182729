"""The roster. Callers name people by staff ID; other tables hold the UUID, which never changes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Final
from uuid import uuid4

from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.records.text import folded, normal_id
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

UUID_OF: Final = "(SELECT uuid FROM people WHERE id = ?)"
"""SQL for the UUID of the person whose staff ID is the next parameter."""

_COLUMNS: Final = """id, name, department, active,
    (SELECT text FROM schedules WHERE person = uuid ORDER BY since DESC LIMIT 1),
    language, payroll_id, first_day, last_day, uuid"""
_HAS: Final = "EXISTS (SELECT 1 FROM credentials WHERE person = people.uuid AND kind = '{}')"
_MOST_WORDS: Final = 20


@dataclass(frozen=True, slots=True)
class Listed:
    """A person, with the ways in which they can check in."""

    person: Person
    shots: int
    has_pin: bool
    has_badge: bool


def put_person(store: Store, person: Person) -> Person:
    """Update the person who has this UUID or, if it is blank, add someone new."""
    row = {
        "id": person.id,
        "name": person.name,
        "department": person.department,
        "active": person.active,
        "language": person.language,
        "payroll_id": person.payroll_id,
        "first_day": person.first_day and str(person.first_day),
        "last_day": person.last_day and str(person.last_day),
        "search": folded(f"{person.name}\n{person.id}\n{person.department}"),
    }
    if person.uuid:
        fields = ", ".join(f"{name} = :{name}" for name in row)
        store.db.execute(
            f"UPDATE people SET {fields} WHERE uuid = :uuid", row | {"uuid": person.uuid}
        )
    else:
        person = replace(person, uuid=str(uuid4()))
        row |= {"uuid": person.uuid, "label": person.uuid}
        store.db.execute(f"INSERT INTO people ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    return person


def find_person(store: Store, person_id: str) -> Person | None:
    typed = normal_id(person_id.encode(errors="replace").decode())
    rows = store.db.execute(f"SELECT {_COLUMNS} FROM people WHERE id = ?", (typed,)).fetchall()
    return _person(rows[0]) if rows else None


def get_person(store: Store, person_id: str) -> Person:
    """Return the person with this ID, or raise `UserError`."""
    person = find_person(store, person_id)
    if person is None:
        raise UserError(tr('Nobody has the ID "{}".').format(person_id))
    return person


def all_people(store: Store) -> Iterator[Person]:
    """Yield everyone, deactivated people too, by ID."""
    return map(_person, store.db.execute(f"SELECT {_COLUMNS} FROM people ORDER BY id"))


def search_people(
    store: Store,
    text: str = "",
    *,
    department: str | None = None,
    active: bool | None = None,
    has_face: bool | None = None,
    limit: int = -1,
    offset: int = 0,
) -> list[Listed]:
    """Return one page of the people whose name, ID or department holds every word of `text`.

    They come in order of name. Case and accents do not count.
    """
    where, parameters = _filter(text, department, active)
    if has_face is not None:
        where += f" AND uuid {'IN' if has_face else 'NOT IN'} (SELECT person FROM shots)"
    rows = store.db.execute(
        f"SELECT {_COLUMNS}, (SELECT count(*) FROM shots WHERE person = people.uuid), "
        f"{_HAS.format('pin')}, {_HAS.format('badge')} FROM people WHERE uuid IN "
        f"(SELECT uuid FROM people WHERE {where} ORDER BY search LIMIT ? OFFSET ?) ORDER BY search",
        (*parameters, limit, offset),
    )
    return [Listed(_person(row), shots, bool(pin), bool(badge)) for *row, shots, pin, badge in rows]


def count_people(
    store: Store, text: str = "", *, department: str | None = None, active: bool | None = None
) -> int:
    """Return how many people `search_people` finds in all."""
    where, parameters = _filter(text, department, active)
    return int(store.value(f"SELECT count(*) FROM people WHERE {where}", *parameters))


def departments(store: Store) -> list[str]:
    rows = store.db.execute("SELECT DISTINCT department FROM people WHERE department != ''")
    return sorted((department for (department,) in rows), key=folded)


def _filter(text: str, department: str | None, active: bool | None) -> tuple[str, list[object]]:
    tests: list[tuple[str, object]] = [("department = ?", department), ("active = ?", active)]
    tests += [("instr(search, ?)", word) for word in folded(text).split()[:_MOST_WORDS]]
    wanted = [(test, value) for test, value in tests if value is not None]
    return " AND ".join(test for test, _ in wanted) or "TRUE", [value for _, value in wanted]


def _person(row: Any) -> Person:
    person_id, name, department, active, hours, language, payroll_id, first, last, uuid = row
    return Person(
        *(person_id, name, department, bool(active), Expected.parse(hours or "")),
        *(language, payroll_id, first and date.fromisoformat(first)),
        *(last and date.fromisoformat(last), uuid),
    )
