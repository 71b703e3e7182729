"""A report as rows of a CSV: for a spreadsheet, and for Odoo, Frappe HR or another desk."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from typing import Final, TypeAlias
from zoneinfo import ZoneInfo

from facedesk.core.hours.report import Report, decimal_hours, hours_and_minutes
from facedesk.core.hours.stays import Flag, Stay
from facedesk.core.records.days import readings
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis, Punch
from facedesk.core.system.language import later, tr

Rows: TypeAlias = Iterator[Sequence[object]]

HEADINGS: Final = (
    *(later("ID"), later("Name"), later("Department"), later("Date"), later("In"), later("Out")),
    *(later("Hours"), later("Hours (h:mm)"), later("Minutes late"), later("Flag")),
)
FLAG_WORDS: Final[dict[Flag | None, str]] = {
    None: "",
    Flag.NO_CHECK_OUT: later("No check-out"),
    Flag.NO_CHECK_IN: later("No check-in"),
    Flag.CLOCK_SET_BACK: later("Clock set back"),
    Flag.UNCERTAIN: later("Pairing uncertain"),
    Flag.ABSENT: later("Absent"),
    Flag.LATE: later("Late"),
    Flag.ON_SITE: later("On site"),
    Flag.BREAK_ESTIMATED: later("Break time estimated"),
}
_FORMULA: Final = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])""")


def record(line: Stay) -> dict[str, object]:
    """Return a line as `facedesk report --json` prints it."""
    start, end = line.start, line.end
    return {
        "person": line.person.id,
        "name": line.person.name,
        "department": line.person.department,
        "date": line.date.isoformat(),
        "in": start and start.isoformat(),
        "out": end and end.isoformat(),
        "hours": round(decimal_hours(line.paid), 4),
        "minutes_late": line.minutes_late,
        "flag": line.flag,
        "workday": line.workday.isoformat(),
    }


@lru_cache(maxsize=64)
def as_text(text: str) -> str:
    """Keep a spreadsheet from running any of a name as a formula, even one that splits at ";"."""
    return _FORMULA.sub("'", text)


def stay_rows(report: Report) -> Rows:
    yield HEADINGS
    for line in report.lines:
        person = line.person
        yield (
            *(as_text(person.id), as_text(person.name), as_text(person.department), line.date),
            *(_wall(line.began, line.zone), _wall(line.ended, line.zone)),
            *(f"{decimal_hours(line.paid):.2f}", hours_and_minutes(line.paid)),
            *(line.minutes_late or "", FLAG_WORDS[line.flag]),
        )


def odoo_rows(report: Report, firsts: Mapping[tuple[str, int], str]) -> Rows:
    """A row for each paid stay. Its `id` comes from the punch that its check-in began as, so it
    survives corrections to this stay and to others, and importing again updates the row.
    """
    yield "id", "employee_id", "check_in", "check_out"
    for line in report.lines:
        if line.paid:
            first = firsts.get((line.person.uuid, line.time), f"{line.person.uuid} {line.time}")
            # Odoo allows no dot or space in an id.
            key = f"facedesk_{sha256(first.encode()).hexdigest()[:24]}"
            times = (_wall(time, report.timezone) for time in (line.began, line.ended))
            yield key, as_text(line.person.name), *times


def frappe_rows(report: Report) -> Rows:
    """A row for each punch that counts."""
    yield "Employee", "Time", "Log Type", "Location / Device ID"
    yield from dict.fromkeys(
        (as_text(person.payroll_id or person.id), _wall(time, report.timezone), kind, "FaceDesk")
        for person, time, kind in _ends(report)
    )


def punch_rows(report: Report, punches: Iterable[Punch]) -> Rows:
    """The punches of the stays, for `punches import`. A direction that was a guess stays out."""
    times = {(x.person.id, time) for x in report.lines for time in (x.began, x.ended)}
    yield "id", "time", "direction", "method"
    for punch in sorted(punches, key=lambda punch: punch.person_id):
        if (punch.person_id, int(punch.time.timestamp())) in times:
            direction = None if punch.basis is Basis.INFERRED else punch.direction
            method = punch.basis if punch.basis is Basis.ESTIMATED else punch.method
            yield as_text(punch.person_id), punch.local.isoformat(), direction, method


def namesake_warnings(report: Report, roster: Iterable[Person]) -> Iterator[str]:
    names = Counter(person.name for person in roster)
    for name in dict.fromkeys(total.person.name for total in report.totals):
        if names[name] > 1:
            yield tr(
                "{} people are called {}. Odoo would give all their hours to the first: "
                "tell them apart by name here and there."
            ).format(names[name], name)


def clock_change_warnings(report: Report) -> Iterator[str]:
    """Warn of times that lose their meaning in a format that has no offsets."""
    zone = ZoneInfo(report.timezone)
    for person, time, _ in _ends(report):
        if len(readings(datetime.fromtimestamp(time, zone), zone)) > 1:
            yield tr(
                "{} occurs twice, as the clocks go back. Check the hours of {} after importing."
            ).format(_wall(time, zone.key), person.id)


def _ends(report: Report) -> Iterator[tuple[Person, int, str]]:
    """Yield check-ins and check-outs, but no pair in doubt, which the other system would pay."""
    for line in report.lines:
        if line.paid or not (line.began and line.ended):
            for time, kind in ((line.began, "IN"), (line.ended, "OUT")):
                if time:
                    yield line.person, time, kind


def _wall(time: int | None, zone: str) -> str:
    return datetime.fromtimestamp(time, ZoneInfo(zone)).isoformat(" ")[:19] if time else ""
