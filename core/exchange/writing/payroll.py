"""A timesheet as rows: for a spreadsheet, and in the layouts that payroll services import."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Final

from facedesk.core.exchange.export_formats import AnyFormat, PayFormat
from facedesk.core.exchange.writing.formats import Rows, as_text
from facedesk.core.hours.pay import Workday
from facedesk.core.hours.report import decimal_hours, hours_and_minutes
from facedesk.core.hours.timesheet import Row, Timesheet
from facedesk.core.system.language import later, tr

KINDS: Final = {
    "regular": later("Regular"),
    "overtime": later("Overtime"),
    "double": later("Double time"),
    "holiday": later("Holiday"),
    "leave": later("Leave"),
}
HEADINGS: Final = (
    *(later("ID"), later("Name"), later("Department"), later("Payroll ID"), *KINDS.values()),
    *(later("Total"), later("To check")),
)
_ADP_CODES: Final = {"Double time": "D", "Holiday": "H", "Vacation": "V", "Sick": "S"}


def record(row: Row) -> dict[str, object]:
    """Return a row as `facedesk timesheet --json` prints it."""
    person = row.person
    who = {"person": person.id, "name": person.name, "department": person.department}
    return {
        **who,
        "payroll_id": person.payroll_id,
        **_figures(row.total),
        "to_check": row.total.to_check + row.adjusted.to_check,
        "adjustment": _hours(row.adjusted.paid),
        "adjustments": [{"date": str(x.date)} | _figures(x) for x in row.adjustments],
    }


def extra_columns(sheet: Timesheet) -> tuple[list[str], list[str]]:
    """Return the kinds of leave that occur, and the kinds of hours that have adjustments."""
    leave = sorted({kind for row in sheet.rows for kind, _ in row.total.leave_by_kind})
    changes = [change for row in sheet.rows for change in row.adjustments]
    return leave, [kind for kind in KINDS if any(getattr(change, kind) for change in changes)]


def figures_of(row: Row, leave: Sequence[str], adjusted: Sequence[str]) -> list[float | int]:
    """Return the numbers under `HEADINGS`, and then under the extra columns."""
    kinds, payable, change = dict(row.total.leave_by_kind), row.payable, row.adjusted
    return [
        *(decimal_hours(seconds) for seconds in (*row.total[1:6], payable.paid)),
        payable.to_check,
        *(decimal_hours(kinds.get(kind, 0)) for kind in leave),
        *(decimal_hours(getattr(change, kind)) for kind in adjusted),
    ]


def person_rows(sheet: Timesheet) -> Rows:
    leave, adjusted = extra_columns(sheet)
    extras = [f"Leave: {kind}" for kind in leave] + [f"Adjustment: {kind}" for kind in adjusted]
    yield *HEADINGS, *map(as_text, extras)
    for row in sheet.rows:
        person, figures = row.person, figures_of(row, leave, adjusted)
        who = map(as_text, (person.id, person.name, person.department, person.payroll_id))
        yield *who, *(f"{x:.2f}" if isinstance(x, float) else x for x in figures)


def gusto_rows(sheet: Timesheet) -> Rows:
    yield (
        *("last_name", "first_name", "gusto_employee_id", "regular_hours", "overtime_hours"),
        *("double_overtime_hours", "holiday_hours", "pto_hours", "sick_hours"),
    )
    for row in sheet.rows:
        first, _, last = row.person.name.rpartition(" ")
        if "," in row.person.name:
            last, _, first = row.person.name.partition(",")
        if row.payable.paid:
            who = (last.strip(), first.strip(), row.person.payroll_id)
            yield *map(as_text, who), *map(_decimal, _by_item(row.payable).values())


def adp_rows(sheet: Timesheet) -> Rows:
    """Workforce Now's paydata import. Each further kind of hours takes a row of its own."""
    yield (
        "Co Code",
        "Batch ID",
        "File #",
        "Reg Hours",
        "O/T Hours",
        "Hours 3 Code",
        "Hours 3 Amount",
    )
    batch = (as_text(sheet.settings.payroll_company_code), f"{sheet.days.last:%y%m%d}")
    for row in sheet.rows:
        who, items = (
            (*batch, as_text(row.person.payroll_id or row.person.id)),
            _by_item(row.payable),
        )
        if items["Regular"] or items["Overtime"]:
            yield *who, _decimal(items["Regular"]), _decimal(items["Overtime"]), "", ""
        for item, code in _ADP_CODES.items():
            if items[item]:
                yield *who, "", "", code, _decimal(items[item])


def quickbooks_rows(sheet: Timesheet) -> Rows:
    """QuickBooks Desktop's timer activities (IIF): a row for each person, day and payroll item."""
    yield "!TIMERHDR", "VER", "REL", "COMPANYNAME", "IMPORTEDBEFORE", "FROMTIMER"
    yield "TIMERHDR", 8, 0, as_text(sheet.settings.organisation), "N", "Y"
    yield (
        *("!TIMEACT", "DATE", "JOB", "EMP", "ITEM", "PITEM", "DURATION", "PROJ", "NOTE"),
        *("XFERTOPAYROLL", "BILLINGSTATUS"),
    )
    for row in sheet.rows:
        notes = [(x, x.date, "") for x in row.workdays]
        notes += [(x, sheet.days.first, f"Adjustment for {x.date}") for x in row.adjustments]
        for workday, day, note in notes:
            for item, seconds in _by_item(workday).items():
                if seconds:
                    what = (as_text(row.person.name), "", item, hours_and_minutes(seconds))
                    yield "TIMEACT", f"{day:%m/%d/%Y}", "", *what, "", note, "Y", 0


ROWS: Final[dict[str, Callable[[Timesheet], Rows]]] = {
    PayFormat.CSV: person_rows,
    PayFormat.GUSTO: gusto_rows,
    PayFormat.ADP: adp_rows,
    PayFormat.QUICKBOOKS: quickbooks_rows,
}


def warnings(sheet: Timesheet, kind: AnyFormat | None) -> Iterator[str]:
    if adjusted := sum(bool(row.adjustments) for row in sheet.rows):
        yield tr("People with adjustments from closed periods: {}.").format(adjusted)
    if kind not in (PayFormat.GUSTO, PayFormat.ADP, PayFormat.QUICKBOOKS):
        return
    yield tr("This layout has not been tried against the live service. Check its first import.")
    if kind is PayFormat.ADP and not sheet.settings.payroll_company_code:
        yield tr("ADP needs your company code. Give it under Settings, Hours and pay.")
    by_name = (
        x.person for x in sheet.rows if kind is PayFormat.QUICKBOOKS or not x.person.payroll_id
    )
    for name, count in Counter(person.name for person in by_name).items():
        if count > 1 and kind is not PayFormat.ADP:
            yield tr("{} people are called {}, and the import goes by name.").format(count, name)


def _by_item(hours: Workday) -> dict[str, int]:
    """Paid leave of any kind but sickness counts as vacation."""
    sick = sum(seconds for kind, seconds in hours.leave_by_kind if "sick" in kind)
    worked = {"Regular": hours.regular, "Overtime": hours.overtime, "Double time": hours.double}
    return worked | {"Holiday": hours.holiday, "Vacation": hours.leave - sick, "Sick": sick}


def _figures(hours: Workday) -> dict[str, object]:
    kinds = {kind: _hours(seconds) for kind, seconds in hours.leave_by_kind}
    return {**{kind: _hours(getattr(hours, kind)) for kind in KINDS}, "leave_by_kind": kinds}


def _hours(seconds: int) -> float:
    return round(decimal_hours(seconds), 4)


def _decimal(seconds: int) -> str:
    return f"{decimal_hours(seconds):.2f}"
