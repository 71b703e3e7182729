"""A report or a timesheet as a formatted Excel workbook."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Final

from facedesk.core.exchange.writing import payroll
from facedesk.core.exchange.writing.formats import FLAG_WORDS, HEADINGS
from facedesk.core.hours.report import Report, decimal_hours
from facedesk.core.hours.time_off import kind_shown
from facedesk.core.hours.timesheet import Timesheet
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import scratch_folder
from facedesk.core.system.language import later, tr

MOST_ROWS: Final = 1_048_575

_TEXT, _STAMP, _DATE = "@", "yyyy-mm-dd hh:mm", "yyyy-mm-dd"
_WHO: Final = ((12, _TEXT), (28, _TEXT), (18, _TEXT))
_HOURS: Final = ((10, "0.00"), (15, "[h]:mm"))
_STAY_COLUMNS: Final = (*_WHO, (12, _DATE), *[(17, _STAMP)] * 2, *_HOURS, (15, "0"), (18, _TEXT))
_TOTAL_HEADINGS: Final = (
    *(*HEADINGS[:3], *HEADINGS[6:8]),
    *(later("Days"), later("Late"), later("Absent"), later("To check")),
)
_TOTAL_COLUMNS: Final = (*_WHO, *_HOURS, *[(11, "0")] * 4)


def write_workbook(hours: Report | Timesheet, path: Path) -> None:
    """Text is never a formula, a number or a link."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # Rows wait on disk beside the workbook, so no copy is left among the temporary files.
    with scratch_folder(path.parent) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True}
        try:
            with Workbook(path, options) as book:
                book.set_properties({"title": tr("Timesheet, {}").format(hours.days.shown)})
                if isinstance(hours, Report):
                    _add_report(book, hours)
                else:
                    _add_timesheet(book, hours)
        except FileCreateError as error:
            raise OSError(str(error)) from error


def _add_report(book: Any, report: Report) -> None:
    if len(report.lines) > MOST_ROWS:
        raise UserError(tr("That is more rows than Excel can hold. Choose a shorter range."))
    flags = {flag: tr(words) for flag, words in FLAG_WORDS.items()}
    stays = (
        (
            *(line.person.id, line.person.name, line.person.department),
            *(line.date, line.start, line.end, decimal_hours(line.paid), line.worked),
            *(line.minutes_late or None, flags[line.flag]),
        )
        for line in report.lines
    )
    totals = (
        (
            *(total.person.id, total.person.name, total.person.department),
            *(decimal_hours(total.paid), timedelta(seconds=total.paid)),
            *(total.days, total.late, total.absent, total.to_check),
        )
        for total in report.totals
    )
    page = _add_sheet(book, tr("Shifts"), list(map(tr, HEADINGS)), _STAY_COLUMNS, stays)
    flagged = book.add_format({"bg_color": "#fdf1d9"})
    rule = {"type": "formula", "criteria": '=$J2<>""', "format": flagged}
    page.conditional_format(1, 0, max(len(report.lines), 1), len(HEADINGS) - 1, rule)
    _add_sheet(book, tr("Totals"), list(map(tr, _TOTAL_HEADINGS)), _TOTAL_COLUMNS, totals)


def _add_timesheet(book: Any, sheet: Timesheet) -> None:
    leave, adjusted = payroll.extra_columns(sheet)
    extras = [tr("Leave: {}").format(kind_shown(kind)) for kind in leave]
    extras += [tr("Adjustment: {}").format(tr(payroll.KINDS[kind])) for kind in adjusted]
    columns = (*_WHO, (14, _TEXT), *[(14, "0.00")] * 6, (12, "0"), *[(22, "0.00")] * len(extras))
    rows = (
        (
            *(row.person.id, row.person.name, row.person.department, row.person.payroll_id),
            *payroll.figures_of(row, leave, adjusted),
        )
        for row in sheet.rows
    )
    _add_sheet(book, tr("Timesheet"), [*map(tr, payroll.HEADINGS), *extras], columns, rows)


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
    for place, heading in enumerate(headings):
        page.write_string(0, place, heading, banner)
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
    page.ignore_errors({"number_stored_as_text": f"A2:D{number + 2}"})
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(0)
    return page
