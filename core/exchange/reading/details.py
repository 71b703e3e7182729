"""A roster's optional columns. An unclear cell is left out, and the person is still saved."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from functools import cache
from typing import Any, Final

from facedesk.core.exchange.reading.columns import Table
from facedesk.core.exchange.reading.layouts import is_blank, key, meanings
from facedesk.core.exchange.reading.tables import clean
from facedesk.core.exchange.reading.times import DateOrder, UnclearDates, date_order, read_date
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.records.text import folded
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import LANGUAGES, later, tr

FIELD_WORDS: Final = {
    "id": later("ID"),
    "name": later("Name"),
    "first": later("First name"),
    "last": later("Last name"),
    "second_last": later("Second last name"),
    "email": later("Email"),
    "department": later("Department"),
    "active": later("Active"),
    "blocked": later("Blocked"),
    "status": later("Status"),
    "expected": later("Expected hours"),
    "pin": later("PIN"),
    "badge": later("Badge"),
    "language": later("Language"),
    "payroll_id": later("Payroll ID"),
    "first_day": later("First day"),
    "last_day": later("Last day"),
    "date": later("Date"),
    "time": later("Time"),
    "half": later("AM or PM"),
    "direction": later("In or out"),
    "in": later("Time in"),
    "out": later("Time out"),
    "out_date": later("Date out"),
    "out_half": later("AM or PM, out"),
    "break_start": later("Break from"),
    "break_end": later("Break until"),
    "break": later("Length of break"),
    "tracked": later("Time clocked in"),
    "in2": later("Second time in"),
    "out2": later("Second time out"),
    "in3": later("Third time in"),
    "out3": later("Third time out"),
    "in4": later("Fourth time in"),
    "out4": later("Fourth time out"),
}
_DAYS: Final = ("first_day", "last_day")
_COMPARED: Final = ("id", "name", "department", "expected", "language", "payroll_id", *_DAYS)


class Details:
    def __init__(self, table: Table, order: DateOrder | None, today: date) -> None:
        self.remarks = 0
        self._today, self._unclear_dates = today, ""
        places = [table.places[name] for name in _DAYS if name in table.places]
        rows = zip(table.numbers, table.rows, strict=True)
        dates = ((number, row[at]) for number, row in rows for at in places)
        try:
            self._order = order or date_order(dates, table.layout.dates)
        except UnclearDates as error:
            self._order, self._unclear_dates = None, str(error)
        at = table.places.get("department")
        named = Counter(clean(row[at]) for row in table.rows) if at is not None else Counter()
        self._departments = {folded(name): name for name, _ in reversed(named.most_common())}
        """Each department's commonest spelling, so that "YARD" and "Yard" are one."""

    def notes(self) -> list[str]:
        dates = tr("{} First and last days were left out. Say how the dates are written.")
        remarks = tr("Rows with a remark: {}.")
        return [
            *([dates.format(self._unclear_dates)] if self._unclear_dates else []),
            *([remarks.format(self.remarks)] if self.remarks else []),
        ]

    def read(self, cells: Mapping[str, str], person: Person) -> tuple[Person, list[str]]:
        """Return the person with the row's details, and a remark on each that was left out."""
        department = self._departments.get(folded(cells.get("department", "")))
        texts = {"department": department, "payroll_id": cells.get("payroll_id")}
        found: dict[str, Any] = {name: text for name, text in texts.items() if text}
        remarks: list[str] = []
        for name in ("expected", "language", "status", *_DAYS):
            try:
                if not is_blank(cell := cells.get(name, "")) and (value := self._value(name, cell)):
                    found[name] = value
            except UserError as error:
                remarks.append(str(error))
        said = [found.pop("status") == "active"] if "status" in found else []
        said += [
            _yes(cells, name) == (name == "active")
            for name in ("active", "blocked")
            if cells.get(name)
        ]
        person = replace(person, **found, active=all(said) if said else person.active)
        # Payrolls keep the day on which someone left, even once they are hired again.
        last, carried = person.last_day, "last_day" in cells
        if (
            last
            and carried
            and said
            and person.active
            and last < self._today
            and (not cells["last_day"] or (person.first_day and last < person.first_day))
        ):
            person = replace(person, last_day=None)
        if person.first_day and person.last_day and person.last_day < person.first_day:
            remarks.append(tr("The last day is before the first, so it was left out."))
            person = replace(person, last_day=None)
        return person, remarks

    def _value(self, name: str, cell: str) -> object:
        if name == "expected":
            return Expected.parse(cell)
        if name in _DAYS:
            nothing = self._unclear_dates or not re.search("[1-9]", cell)
            return None if nothing else read_date(cell, self._order)
        if name == "status":
            # ADP writes "T - Terminated".
            value = meanings("status").get(key(cell)) or meanings("status").get(key(cell[3:]))
        else:
            value = _languages().get(key(re.split(r"[-_(]", cell)[0]))
        if not value:
            message = tr('{field}: "{text}" is not known, so it was left out.')
            raise UserError(message.format(field=tr(FIELD_WORDS[name]), text=cell[:40]))
        return value


def summary(person: Person, secrets: Collection[str]) -> str:
    parts = [person.name, person.department, person.expected, not person.active and tr("inactive")]
    parts += [tr(FIELD_WORDS[kind]) for kind in secrets]
    return ", ".join(str(part) for part in parts if part)


def differences(old: Person, new: Person, secrets: Collection[str]) -> str:
    changed = tr('{field} from "{old}" to "{new}"')
    changes = [
        changed.format(field=tr(FIELD_WORDS[name]), old=before or "", new=after or "")
        for name in _COMPARED
        if (before := getattr(old, name)) != (after := getattr(new, name))
    ]
    changes += [tr("new PIN") if kind == "pin" else tr("new badge") for kind in secrets]
    if old.active != new.active:
        gone = tr("deactivated, which erases their face data")
        changes.append(tr("made active") if new.active else gone)
    return f"{new.name}: {'; '.join(changes)}"


def _yes(cells: Mapping[str, str], name: str) -> bool:
    word = key(cells[name])
    status = meanings("status").get(word) if name == "active" else None
    if not (answer := meanings("yes_or_no").get(word) or status):
        message = tr('{field} must be yes or no, not "{text}".')
        raise UserError(message.format(field=tr(FIELD_WORDS[name]), text=cells[name][:40]))
    return answer in ("yes", "active")


@cache
def _languages() -> dict[str, str]:
    """Return each language's code, by that code and by its name in each of the languages."""
    from babel import Locale

    names = {key(Locale(one).languages[code]): code for one in LANGUAGES for code in LANGUAGES}
    return names | {code: code for code in LANGUAGES}
