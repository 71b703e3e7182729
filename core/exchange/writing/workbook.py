"""A timesheet as a formatted Excel workbook."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from io import BytesIO
from typing import Any, Final

from facedesk.core.exchange.writing.formats import FLAG_WORDS, HEADINGS
from facedesk.core.hours.report import Timesheet, decimal_hours
from facedesk.core.system.errors import UserError

MOST_ROWS: Final = 1_048_575

_TEXT, _STAMP = "@", "yyyy-mm-dd hh:mm"
_WHO: Final = ((12, _TEXT), (28, _TEXT), (18, _TEXT))
_HOURS: Final = ((10, "0.00"), (15, "[h]:mm"))
_SHIFT_COLUMNS: Final = (
    *_WHO,
    *((12, "yyyy-mm-dd"), (17, _STAMP), (17, _STAMP)),
    *_HOURS,
    *((15, "0"), (18, _TEXT)),
)
_TOTAL_HEADINGS: Final = (*HEADINGS[:3], *HEADINGS[6:8], "Days", "Late", "Absent", "To check")
_TOTAL_COLUMNS: Final = (*_WHO, *_HOURS, *[(11, "0")] * 4)


def timesheet_xlsx(sheet: Timesheet) -> bytes:
    """Return a sheet of shifts and one of totals. Text is never a formula, a number or a link."""
    from xlsxwriter import Workbook

    if len(sheet.lines) > MOST_ROWS:
        raise UserError("That is more rows than Excel can hold. Choose a shorter range.")
    shifts = (
        (
            *(line.person.id, line.person.name, line.person.department),
            *(line.date, line.start, line.end, decimal_hours(line.worked), line.worked),
            *(line.minutes_late or None, FLAG_WORDS[line.flag]),
        )
        for line in sheet.lines
    )
    totals = (
        (
            *(total.person.id, total.person.name, total.person.department),
            *(decimal_hours(total.worked), total.worked),
            *(total.days, total.late, total.absent, total.to_check),
        )
        for total in sheet.totals
    )
    file = BytesIO()
    # In memory, so that no copy of the records is left among the temporary files.
    with Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"title": f"Timesheet {sheet.days}", "company": sheet.organisation})
        page = _add_sheet(book, "Shifts", HEADINGS, _SHIFT_COLUMNS, shifts)
        flagged = book.add_format({"bg_color": "#fdf1d9"})
        rule = {"type": "formula", "criteria": '=$J2<>""', "format": flagged}
        page.conditional_format(1, 0, max(len(sheet.lines), 1), len(HEADINGS) - 1, rule)
        _add_sheet(book, "Totals", _TOTAL_HEADINGS, _TOTAL_COLUMNS, totals)
    return file.getvalue()


def _add_sheet(
    book: Any,
    name: str,
    headings: Sequence[str],
    columns: Sequence[tuple[int, str]],
    rows: Iterable[Sequence[object]],
) -> Any:
    page = book.add_worksheet(name)
    looks = [book.add_format({"num_format": pattern}) for _, pattern in columns]
    for place, (width, _) in enumerate(columns):
        page.set_column(place, place, width)
    banner = book.add_format({"bold": True, "font_color": "white", "bg_color": "#3554d1"})
    page.write_row(0, 0, headings, banner)
    number = 0
    for number, row in enumerate(rows, 1):
        for place, cell in enumerate(row):
            if isinstance(cell, date):
                page.write_datetime(number, place, cell, looks[place])
            elif isinstance(cell, timedelta):
                page.write_number(number, place, cell / timedelta(days=1), looks[place])
            elif isinstance(cell, int | float):
                page.write_number(number, place, cell, looks[place])
            elif cell:
                page.write_string(number, place, cell, looks[place])
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, number, len(headings) - 1)
    page.ignore_errors({"number_stored_as_text": f"A2:C{number + 2}"})
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(0)
    return page
