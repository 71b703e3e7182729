"""Reports, time cards and the roll call, for paper."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import lru_cache
from itertools import groupby
from typing import Final

from facedesk.core.exchange.writing.formats import FLAG_WORDS
from facedesk.core.exchange.writing.payroll import KINDS
from facedesk.core.hours.pay import Workday, added_up
from facedesk.core.hours.report import Report, decimal_hours, hours_and_minutes
from facedesk.core.hours.roll_call import RollCall
from facedesk.core.hours.stays import Flag, Stay
from facedesk.core.hours.terms import Terms, utc_offset
from facedesk.core.hours.time_off import kind_shown
from facedesk.core.hours.timesheet import Row, Timesheet
from facedesk.core.records.days import Days
from facedesk.core.system.language import (
    current_locale,
    show_date,
    show_moment,
    show_number,
    show_time,
    tr,
)
from facedesk.core.system.pages import Sheet, page, table

_BOX: Final = "\N{BALLOT BOX}"


def report_pages(report: Report) -> Iterator[Sheet]:
    """Yield the totals, and then a page of stays for each person."""
    facts = (report.organisation, report.days.shown, report.timezone)
    rows = [
        (
            *(x.person.id, x.person.name, x.person.department, str(x.days), *_both(x.paid)),
            *(str(count or "") for count in (x.late, x.absent, x.to_check)),
        )
        for x in report.totals
    ]
    rows.append(("", tr("All"), "", "", *_both(report.paid), "", "", str(report.to_check or "")))
    hours = [(tr("Hours"), -10), (tr("h:mm"), -10)]
    columns = [(tr("ID"), 9), (tr("Name"), 24), (tr("Department"), 14), (tr("Days"), -7), *hours]
    columns += [(tr("Late"), -7), (tr("Absent"), -9), (tr("To check"), -10)]
    yield Sheet(tr("Totals"), facts, columns, rows, frozenset({len(rows) - 1}))
    columns = [(tr("Date"), 20), (tr("In"), 14), (tr("Out"), 16), *hours, ("", 4), (tr("Flag"), 26)]
    for total, lines in zip(report.totals, report.by_person(), strict=True):
        stays = [(_day(x.date), *clock_times(x), *_both(x.paid), "", remark(x)) for x in lines]
        stays.append((tr("Total"), "", "", *_both(total.paid), "", ""))
        title = f"{total.person.name} ({total.person.id})"
        yield Sheet(title, facts, columns, stays, frozenset({len(stays) - 1}))


def time_cards(sheet: Timesheet, report: Report, terms: Terms) -> Iterator[Sheet]:
    """Yield a page for each person, with a subtotal for each week and lines to sign on."""
    columns = [(tr("Date"), 15), (tr("In"), 10), (tr("Out"), 12)]
    columns += [*((tr(title), -9) for title in KINDS.values()), ("", 2), (tr("Note"), 18)]
    approvals = [
        tr("Approved by {}, {}").format(period.approver, show_date(period.time))
        for period in sheet.closed
        if sheet.is_closed
    ]
    signatures = (tr("Employee's signature and date"), tr("Manager's signature and date"))
    lines = {own[0].person.uuid: own for own in report.by_person()}
    for row in sheet.rows:
        person = row.person
        rows, strong = _card(row, lines.get(person.uuid, ()), sheet.days, terms)
        facts = (tr("Time card"), sheet.days.shown, person.department, sheet.settings.organisation)
        title = f"{person.name} ({person.id})"
        yield Sheet(title, (*facts, *approvals[-1:]), columns, rows, frozenset(strong), signatures)


def _card(
    row: Row, lines: Sequence[Stay], days: Days, terms: Terms
) -> tuple[list[Sequence[str]], list[int]]:
    stays: defaultdict[date, list[Stay]] = defaultdict(list)
    for line in lines:
        if line.workday in days:
            stays[line.workday].append(line)
    workdays = {day: Workday(day) for day in stays} | {x.date: x for x in row.workdays}
    start = terms.rules(days.last, row.person).week_start
    rows: list[Sequence[str]] = []
    strong = []

    def add_total(title: str, hours: Workday) -> None:
        strong.append(len(rows))
        paid = tr("{} in all").format(_number(hours.paid, current_locale()))
        rows.append((title, "", "", *_figures(hours), "", paid))

    for _, group in groupby(sorted(workdays), lambda day: Days.week_of(day, start).first):
        week = [workdays[day] for day in group]
        for workday in week:
            off = [kind_shown(kind) for kind, _ in workday.leave_by_kind]
            off += [terms.holidays.get(workday.date, "")] * bool(workday.holiday)
            parts = [(*clock_times(x), remark(x)) for x in stays[workday.date]] or [("", "", "")]
            for place, (began, ended, note) in enumerate(parts):
                figures = _figures(workday) if place == 0 else [""] * len(KINDS)
                day = _day(workday.date) if place == 0 else ""
                rows.append((day, began, ended, *figures, "", note or ", ".join(off)))
        add_total(tr("Week"), added_up(week))
    for change in row.adjustments:
        rows.append((_day(change.date), "", "", *_figures(change), "", tr("Adjustment")))
    add_total(tr("Total"), row.payable)
    return rows, strong


def roll_call_html(roll: RollCall) -> str:
    """Return a list to tick off at the assembly point."""

    def people(title: str, stays: Sequence[Stay]) -> str:
        rows = [
            (_BOX, x.person.name, x.person.id, x.person.department, since(x.start or x.end))
            for x in stays
        ]
        columns = {tr("Here"): 8, tr("Name"): 34, tr("ID"): 14, tr("Department"): 24}
        return table(title.format(len(rows)), columns | {tr("Since"): 20}, rows)

    def since(moment: datetime | None) -> str:
        local = moment and moment.astimezone(roll.time.tzinfo)
        return f"{show_date(local, 'E')} {show_time(local)}" if local else ""

    guests = [(_BOX, guest.name, guest.host, since(guest.arrived)) for guest in roll.visitors]
    columns = {tr("Here"): 8, tr("Name"): 34, tr("Host"): 38, tr("Since"): 20}
    parts = [people(tr("On site ({})"), roll.people)]
    parts.append(table(tr("Visitors ({})").format(len(guests)), columns, guests))
    if roll.doubtful:
        parts.append(people(tr("Never checked out, so perhaps on site ({})"), roll.doubtful))
    return page(
        tr("Roll call"), (roll.organisation, show_moment(roll.time), *roll.doors_heard), parts
    )


def remark(line: Stay) -> str:
    """Return a line's flag in words."""
    if line.flag is Flag.LATE:
        return tr("Late by {} min").format(line.minutes_late)
    return tr(FLAG_WORDS[line.flag])


def clock_times(line: Stay) -> tuple[str, str]:
    """Return in and out for a narrow column, such as "22:00" and "06:00 +1"."""
    walls = [x and x + utc_offset(x, line.zone) for x in (line.began, line.ended)]
    start, end = (show_time(time(*divmod(x // 60 % 1440, 60))) if x else "" for x in walls)
    days = walls[1] // 86_400 - walls[0] // 86_400 if walls[0] and walls[1] else 0
    return start, f"{end} +{days}" if days > 0 else end


def hours_shown(seconds: int) -> str:
    """Return decimal hours for people to read, or nothing for none."""
    return _number(seconds, current_locale()) if seconds else ""


def _figures(hours: Workday) -> list[str]:
    return [hours_shown(seconds) for seconds in hours[1:6]]


def _both(seconds: int) -> tuple[str, str]:
    return _number(seconds, current_locale()), hours_and_minutes(seconds)


def _number(seconds: int, locale: str) -> str:
    return _hundredths(round(decimal_hours(seconds) * 100), locale)


@lru_cache(maxsize=8192)
def _hundredths(count: int, locale: str) -> str:
    return show_number(count / 100, 2)


def _day(day: date) -> str:
    return show_date(day, "MMMEd")
