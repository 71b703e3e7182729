"""The timesheet and the roll call, as HTML for paper."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Final

from facedesk.core.exchange.writing.formats import FLAG_WORDS
from facedesk.core.hours.report import Line, Timesheet, decimal_hours, hours_and_minutes
from facedesk.core.hours.roll_call import RollCall
from facedesk.core.hours.stays import Flag
from facedesk.core.system.pages import page, table

_BOX: Final = "\N{BALLOT BOX}"


def timesheet_html(sheet: Timesheet) -> str:
    """Return the totals, and then each person's shifts."""
    totals = [
        (
            *(total.person.id, total.person.name, total.person.department),
            *(total.days, *_hours(total.worked)),
            *(total.late or "", total.absent or "", total.to_check or ""),
        )
        for total in sheet.totals
    ]
    columns = {"ID": 9, "Name": 22, "Department": 15, "Days": 7, "Hours": 10, "h:mm": 10}
    parts = [
        table(
            "Totals",
            columns | {"Late": 6, "Absent": 9, "To check": 12},
            [*totals, ("", "All", "", "", *_hours(sheet.worked), "", "", sheet.to_check or "")],
        )
    ]
    columns = {"Date": 22, "In": 12, "Out": 16, "Hours": 11, "h:mm": 11, "": 4, "Flag": 24}
    for total, lines in zip(sheet.totals, sheet.by_person(), strict=True):
        rows = [
            (f"{line.date:%a %Y-%m-%d}", *line.clock_times, *_hours(line.worked), "", remark(line))
            for line in lines
        ]
        rows.append(("Total", "", "", *_hours(total.worked), "", ""))
        parts.append(table(f"{total.person.name} ({total.person.id})", columns, rows))
    return page("Timesheet", (sheet.organisation, str(sheet.days), sheet.timezone), parts)


def roll_call_html(roll: RollCall) -> str:
    """Return a list to tick off at the assembly point."""

    def people(title: str, lines: Sequence[Line]) -> str:
        rows = [
            (_BOX, line.person.name, line.person.id, line.person.department, since(line.start))
            for line in lines
        ]
        columns = {"Here": 8, "Name": 36, "ID": 16, "Department": 24, "Since": 16}
        return table(f"{title} ({len(rows)})", columns, rows)

    def since(time: datetime | None) -> str:
        return f"{time.astimezone(roll.time.tzinfo):%a %H:%M}" if time else ""

    guests = [(_BOX, guest.name, guest.host, since(guest.arrived)) for guest in roll.visitors]
    columns = {"Here": 8, "Name": 36, "Host": 40, "Since": 16}
    parts = [people("On site", roll.people), table(f"Visitors ({len(guests)})", columns, guests)]
    if roll.doubtful:
        parts.append(people("Never checked out, so perhaps on site", roll.doubtful))
    return page("Roll call", (roll.organisation, f"{roll.time:%A %Y-%m-%d %H:%M}"), parts)


def remark(line: Line) -> str:
    """Return a line's flag in words."""
    words = FLAG_WORDS[line.flag]
    return f"{words} by {line.minutes_late} min" if line.flag is Flag.LATE else words


def _hours(worked: timedelta) -> tuple[str, str]:
    return f"{decimal_hours(worked):.2f}", hours_and_minutes(worked)
