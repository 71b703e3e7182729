"""A timesheet as CSV: for people to read, and for Odoo, Frappe HR or another desk to import."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.hours.report import Line, Timesheet, decimal_hours, hours_and_minutes
from facedesk.core.hours.stays import Flag
from facedesk.core.records.days import readings
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Punch

HEADINGS: Final = (
    *("ID", "Name", "Department", "Date", "In", "Out"),
    *("Hours", "Hours (h:mm)", "Minutes late", "Flag"),
)
FLAG_WORDS: Final[dict[Flag | None, str]] = {
    None: "",
    Flag.NO_CHECK_OUT: "No check-out",
    Flag.NO_CHECK_IN: "No check-in",
    Flag.CLOCK_SET_BACK: "Clock set back",
    Flag.UNCERTAIN: "Pairing uncertain",
    Flag.ABSENT: "Absent",
    Flag.LATE: "Late",
    Flag.ON_SITE: "On site",
}


def record(line: Line) -> dict[str, object]:
    """Return a line as `facedesk report --json` prints it."""
    return {
        "person": line.person.id,
        "name": line.person.name,
        "department": line.person.department,
        "date": line.date.isoformat(),
        "in": line.start and line.start.isoformat(),
        "out": line.end and line.end.isoformat(),
        "hours": round(decimal_hours(line.worked), 4),
        "minutes_late": line.minutes_late,
        "flag": line.flag,
    }


def timesheet_csv(sheet: Timesheet) -> str:
    people = (total.person for total in sheet.totals)
    who = {p.id: [_as_text(text) for text in (p.id, p.name, p.department)] for p in people}
    return _csv(
        HEADINGS,
        (
            (
                *who[line.person.id],
                line.date,
                _wall(line.start),
                _wall(line.end),
                f"{decimal_hours(line.worked):.2f}",
                hours_and_minutes(line.worked),
                line.minutes_late or "",
                FLAG_WORDS[line.flag],
            )
            for line in sheet.lines
        ),
    )


def odoo_csv(sheet: Timesheet) -> str:
    """A row for each closed shift. Its `id` survives corrections, so importing again updates it."""
    zone = ZoneInfo(sheet.timezone)
    count: Counter[str] = Counter()
    rows = []
    for line in sheet.lines:
        if line.start and line.end:
            # Odoo allows no dot or space in an id, and a person's may have either.
            key = f"facedesk_{sha256(line.person.id.encode()).hexdigest()[:12]}_{line.date:%Y%m%d}"
            count[key] += 1
            times = (_wall(time.astimezone(zone)) for time in (line.start, line.end))
            rows.append((f"{key}_{count[key]}", _as_text(line.person.name), *times))
    return _csv(("id", "employee_id", "check_in", "check_out"), rows)


def frappe_csv(sheet: Timesheet) -> str:
    """A row for each punch that counts."""
    zone = ZoneInfo(sheet.timezone)
    rows = dict.fromkeys(
        (_as_text(punch.person_id), _wall(punch.time.astimezone(zone)), kind, "FaceDesk")
        for punch, kind in _punches(sheet)
    )
    return _csv(("Employee", "Time", "Log Type", "Location / Device ID"), rows)


def punches_csv(sheet: Timesheet) -> str:
    """The punches that count, as `punches import` reads them at another desk."""
    rows = (
        (_as_text(punch.person_id), punch.local.isoformat(), punch.direction, punch.method)
        for punch, _ in _punches(sheet)
    )
    return _csv(("id", "time", "direction", "method"), rows)


def namesake_warnings(sheet: Timesheet, roster: Iterable[Person]) -> Iterator[str]:
    names = Counter(person.name for person in roster)
    for name in dict.fromkeys(total.person.name for total in sheet.totals):
        if names[name] > 1:
            yield (
                f"{names[name]} people are called {name}. Odoo would give all their hours to the "
                "first: tell them apart by name here and there."
            )


def clock_change_warnings(sheet: Timesheet) -> Iterator[str]:
    """Warn of times that lose their meaning in a format that has no offsets."""
    zone = ZoneInfo(sheet.timezone)
    for punch, _ in _punches(sheet):
        wall = punch.time.astimezone(zone)
        if len(readings(wall, zone)) > 1:
            yield (
                f"{_wall(wall)} occurs twice, as the clocks go back. "
                f"Check the hours of {punch.person_id} after importing."
            )


def _punches(sheet: Timesheet) -> Iterator[tuple[Punch, str]]:
    for line in sheet.lines:
        if line.shift and line.shift.start:
            yield line.shift.start, "IN"
        if line.shift and line.shift.end:
            yield line.shift.end, "OUT"


def _csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(headings)
    writer.writerows(rows)
    return text.getvalue()


def _as_text(text: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _wall(time: datetime | None) -> str:
    return f"{time.date()} {time.time()}" if time else ""
