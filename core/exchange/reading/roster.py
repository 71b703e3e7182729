"""A roster file, held against the people who are already there."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Final

from facedesk.core.exchange.reading.changes import ID_SPELLINGS, Change, Outcome, id_in, refusal
from facedesk.core.exchange.reading.tables import Layout, Row
from facedesk.core.records.person import Person, check_person
from facedesk.core.records.schedule import Expected
from facedesk.core.system.errors import UserError

ROSTER: Final = Layout(
    {
        "id": f"{ID_SPELLINGS}, number, no, code",
        "name": "name, full name, employee name, staff name, member name, display name, "
        "employee, person, member",
        "first": "first name, given name, forename, first",
        "last": "last name, surname, family name, last",
        "department": "department, dept, department name, team, division, group, section, unit",
        "active": "active, is active, enabled",
        "expected": "expected hours, expected, expected times",
    },
    needed=(("id",), ("name", "first", "last")),
)

_YES: Final = frozenset({"yes", "y", "true", "1", "active"})
_NO: Final = frozenset({"no", "n", "false", "0", "inactive"})


def roster_changes(rows: Iterable[Row], roster: Mapping[str, Person]) -> Iterator[Change]:
    """Report on each row. What the file has no column for stays as it is, and nobody is removed."""
    seen: dict[str, tuple[int, Person]] = {}
    padded = {(person.id.lstrip("0"), person.name): person.id for person in roster.values()}
    for row in rows:
        try:
            old = roster.get(id_in(row))
            person = _person(row.cells, old)
            twin = padded.get((person.id.lstrip("0"), person.name))
            if old is None and twin:
                raise UserError(
                    f"{person.name} is on the roster as {twin}. Did a spreadsheet drop the zeros?"
                )
            number, first = seen.setdefault(person.id, (row.number, person))
            if first != person:
                raise UserError(f"This ID is repeated: row {number} gives it to {first.name}.")
        except UserError as error:
            yield refusal(row, error)
            continue
        if number != row.number:
            yield Change(row.number, person.id, Outcome.REPEATED, f"The same as row {number}.")
        elif old is None:
            yield Change(row.number, person.id, Outcome.ADDED, _summary(person), person)
        elif old == person:
            yield Change(row.number, person.id, Outcome.UNCHANGED, _summary(person))
        else:
            yield Change(row.number, person.id, Outcome.UPDATED, _differences(old, person), person)


def _person(cells: Mapping[str, str], old: Person | None) -> Person:
    name, last = cells.get("name", ""), cells.get("last", "")
    if not name or last not in name:
        name = f"{cells.get('first') or name} {last}"
    person = replace(old, name=name) if old else Person(cells["id"], name)
    if "department" in cells:
        person = replace(person, department=cells["department"])
    if "expected" in cells:
        person = replace(person, expected=Expected.parse(cells["expected"]))
    if active := cells.get("active", "").casefold():
        if active not in _YES | _NO:
            raise UserError(f'Active must be yes or no, not "{cells["active"]}".')
        person = replace(person, active=active in _YES)
    return check_person(person)


def _summary(person: Person) -> str:
    parts = (person.name, person.department, person.expected, not person.active and "inactive")
    return ", ".join(str(part) for part in parts if part)


def _differences(old: Person, new: Person) -> str:
    pairs = {
        "name": (old.name, new.name),
        "department": (old.department, new.department),
        "expected hours": (old.expected, new.expected),
    }
    changes = [
        f'{what} from "{before or ""}" to "{after or ""}"'
        for what, (before, after) in pairs.items()
        if before != after
    ]
    if old.active != new.active:
        changes.append("made active" if new.active else "deactivated, which erases their face data")
    return f"{new.name}: {'; '.join(changes)}"
