"""A roster file, held against the people who are already there."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Final

from facedesk.core.exchange.reading.changes import (
    Change,
    Choices,
    Conflict,
    RowOutcome,
    check_id,
    refusal,
    spilling,
)
from facedesk.core.exchange.reading.columns import Table
from facedesk.core.exchange.reading.details import Details, differences, summary
from facedesk.core.exchange.reading.identity import full_name
from facedesk.core.exchange.reading.layouts import key, words
from facedesk.core.exchange.reading.tables import clean, clean_code
from facedesk.core.people.directory import Directory, email_alias
from facedesk.core.people.roster import is_automatic
from facedesk.core.records.names import is_respelling
from facedesk.core.records.person import Person, check_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

_FORMULA_ERRORS: Final = frozenset({"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"})
_CODES: Final = ("id", "payroll_id", "pin", "badge")


@dataclass(frozen=True, slots=True)
class Edit:
    """What to save for one row. `displaced` holds the ID now, and is to get an automatic one."""

    old: Person | None
    new: Person
    displaced: Person | None = None
    alias: str = ""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """A new "pin" or "badge"."""


@dataclass(slots=True)
class RosterReader:
    """What the file has no column for, or leaves blank, stays as it is. Nobody is removed."""

    table: Table
    roster: Directory
    choices: Choices
    today: date
    is_new_secret: Callable[[Person, str, str], bool]
    """Given a person, "pin" or "badge", and the text. Raises `UserError` if it cannot be set."""
    _seen: dict[str, tuple[int, dict[str, str]]] = field(default_factory=dict)

    def rows(self) -> Iterator[tuple[Change, Edit | None]]:
        table = self.table
        details = Details(table, self.choices.dates, self.today)
        for number, row in zip(table.numbers, table.rows, strict=True):
            cells = {
                name: (clean_code if name in _CODES else clean)(row[at])
                for name, at in table.places.items()
            }
            try:
                if number in table.spilling:
                    raise spilling()
                yield self._read(number, cells, details)
            except UserError as error:
                yield refusal(number, cells.get("id", ""), error), None
        table.notes += details.notes()

    def _read(
        self, number: int, cells: dict[str, str], details: Details
    ) -> tuple[Change, Edit | None]:
        if errors := _FORMULA_ERRORS.intersection(cells.values()):
            raise UserError(tr("A cell holds the spreadsheet error {}.").format(min(errors)))
        name, email = self._name(cells), email_alias(cells.get("email", ""))
        optional = self.table.layout.no_ids or "id" not in cells
        code = cells.get("id", "") if optional and not cells.get("id") else check_id(cells["id"])
        check_person(Person(code or "?", name))
        # With no ID, only the email address can tell two people of one name apart.
        first, first_cells = self._seen.setdefault(code or email or f"@{name}", (number, cells))
        if first != number and first_cells == cells:
            same = tr("The same as row {}.").format(first)
            return Change(number, code, RowOutcome.REPEATED, same), None
        if first != number:
            message = tr("This ID is repeated: row {} gives it to {}.")
            raise UserError(message.format(first, self._name(first_cells)))
        old, person_id, displaced = self._find(code, name, cells.get("email", ""))
        if old and (taken := self._seen.setdefault(old.uuid, (number, cells))[0]) != number:
            raise UserError(tr("Row {} is about {} too.").format(taken, old.name))
        # A row that was found by an earlier ID is from an old list, with the name of that time.
        name = old.name if old and code and code != person_id else name
        person = replace(old, id=person_id, name=name) if old else Person(person_id, name)
        person, remarks = details.read(cells, person)
        person, secrets = check_person(person), self._secrets(person, cells, remarks)
        alias = email if email and not self.roster.with_email(cells["email"]) else ""
        if old is None:
            outcome, detail = RowOutcome.ADDED, summary(person, secrets)
        elif old == person and not secrets:
            outcome, detail = RowOutcome.UNCHANGED, summary(person, secrets)
        else:
            outcome, detail = RowOutcome.UPDATED, differences(old, person, secrets)
        if old is None and code and self.roster.all_called(name):
            others = ", ".join(one.id for one in self.roster.all_called(name))
            remarks.append(tr("{} has this name too. If they are one, merge them.").format(others))
        if displaced:
            remarks.append(tr("{} gets an automatic ID.").format(displaced.name))
        details.remarks += bool(remarks)
        detail = " ".join([f"{detail}.", *remarks]) if remarks else detail
        change = Change(number, person.id, outcome, detail)
        edit = Edit(old, person, displaced, alias, secrets)
        return change, None if outcome is RowOutcome.UNCHANGED else edit

    def _name(self, cells: Mapping[str, str]) -> str:
        name, at = full_name(cells), self.table.places.get("name")
        if at is not None and key(self.table.headings[at]) in words("{surname_first}"):
            last, _, first = name.partition(",")
            return f"{first} {last}".strip()
        return name

    def _find(self, code: str, name: str, email: str) -> tuple[Person | None, str, Person | None]:
        """Return who the row is about, if they are known; their ID; and whom that displaces."""
        roster, same = self.roster, self.choices.same.get(code)
        by_email = roster.with_email(email)
        if not code:
            return self._find_without_id(name, email, by_email)
        if holder := roster.by_id.get(code):
            if same or holder.name == holder.id or is_respelling(holder.name, name):
                return holder, code, None
            if not roster.is_in_use(holder):
                return holder, code, None
            if same is False:
                return None, code, holder
            message = tr("Conflict: the file calls {id} {new}, but on the roster that is {old}.")
            raise Conflict(message.format(id=code, new=name, old=holder.name))
        if (now := roster.once_called(code)) and is_respelling(now.name, name):
            return now, now.id, None
        if (twin := roster.with_other_zeros(code)) and twin.name == name and same is not False:
            message = tr("{} is on the roster as {}. Did a spreadsheet drop the zeros?")
            raise UserError(message.format(name, twin.id))
        if by_email and is_automatic(by_email.id) and is_respelling(by_email.name, name):
            return by_email, code, None
        waiting = [one for one in roster.all_called(name) if is_automatic(one.id)]
        if waiting and same is not False:
            if same and len(waiting) == 1:
                return waiting[0], code, None
            message = tr(
                "Conflict: nobody has the ID {id}, but {name} is on the roster as {other}."
            )
            others = ", ".join(one.id for one in waiting)
            raise Conflict(message.format(id=code, name=name, other=others))
        return None, code, None

    def _find_without_id(
        self, name: str, email: str, by_email: Person | None
    ) -> tuple[Person | None, str, None]:
        if by_email and (is_respelling(by_email.name, name) or by_email.name == by_email.id):
            return by_email, by_email.id, None
        namesakes = self.roster.all_called(name)
        namesakes = [one for one in namesakes if not (email and self.roster.has_email(one))]
        if len(namesakes) > 1:
            self.roster.called(name)
        return (
            (namesakes[0], namesakes[0].id, None)
            if namesakes
            else (None, self.roster.new_id(), None)
        )

    def _secrets(
        self, person: Person, cells: Mapping[str, str], remarks: list[str]
    ) -> dict[str, str]:
        secrets = {}
        for kind in ("pin", "badge"):
            try:
                text = cells.get(kind, "")
                # Clocks write 0 for someone who has no card.
                if text.strip("0*•-") and self.is_new_secret(person, kind, text):
                    secrets[kind] = text
            except UserError as error:
                remarks.append(str(error))
        return secrets
