"""The timesheet and the roll call, as HTML for paper."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from html import escape
from itertools import cycle
from typing import Final

from facedesk.core.attendance.formats import FLAG_WORDS
from facedesk.core.attendance.shifts import Flag
from facedesk.core.attendance.timesheet import Line, Timesheet, decimal_hours, hours_and_minutes
from facedesk.core.attendance.values import Visitor

_STYLE: Final = """
h1 { font-size: 20pt; margin: 0 }
p { color: #5a6479; margin: 2px 0 }
table { font-size: 9pt }
th.title { background: white; font-size: 12pt; padding-top: 16px }
th { background: #e8edfd }
"""
_BOX: Final = "\N{BALLOT BOX}"
_RIGHT: Final = frozenset({"Hours", "h:mm", "Days", "Late", "Absent", "To check"})


@dataclass(frozen=True, slots=True)
class RollCall:
    """Everyone on site at `time`, which is local. `doubtful` did not check out lately."""

    organisation: str
    time: datetime
    people: Sequence[Line]
    visitors: Sequence[Visitor]
    doubtful: Sequence[Line]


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


def page(title: str, facts: Iterable[str], parts: Iterable[str]) -> str:
    subtitle = escape(" · ".join(filter(None, facts)))
    return (
        f"<html><head><title>{title}</title><style>{_STYLE}</style></head>"
        f"<body><h1>{title}</h1><p>{subtitle}</p>{''.join(parts)}</body></html>"
    )


def table(title: str, widths: Mapping[str, int], rows: Iterable[Sequence[object]]) -> str:
    sides = ["right" if heading in _RIGHT else "left" for heading in widths]
    head = "".join(
        f'<th align="{side}" width="{width}%">{heading}</th>'
        for side, (heading, width) in zip(sides, widths.items(), strict=True)
    )
    # Stripes, because Qt takes three times as long to lay out ruled cells.
    body = "".join(
        f"<tr{stripe}>{''.join(map(_cell, sides, row))}</tr>"
        for stripe, row in zip(cycle(("", ' bgcolor="#f3f5f9"')), rows)
    )
    # In the head, the title is repeated on each page that the table runs on to.
    caption = f'<th class="title" align="left" colspan="{len(widths)}">{escape(title)}</th>'
    return (
        '<table width="100%" cellspacing="0" cellpadding="4">'
        f"<thead><tr>{caption}</tr><tr>{head}</tr></thead>{body}</table>"
    )


def _cell(side: str, value: object) -> str:
    return f'<td align="{side}">{escape(str(value))}</td>'
