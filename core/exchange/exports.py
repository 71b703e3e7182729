"""Reports and timesheets that leave FaceDesk. Each is written whole or not at all, and audited."""

import csv
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

from facedesk.core.exchange.export_formats import AnyFormat, Format, PayFormat
from facedesk.core.exchange.writing import formats, payroll, printouts, workbook
from facedesk.core.hours.corrections import standing
from facedesk.core.hours.reading import report_of
from facedesk.core.hours.report import Report
from facedesk.core.hours.roll_call import RollCall
from facedesk.core.hours.scope import Scope
from facedesk.core.hours.terms import Terms
from facedesk.core.hours.timesheet import Timesheet
from facedesk.core.people.roster import all_people
from facedesk.core.records.days import Days
from facedesk.core.site import audit
from facedesk.core.store.database import Store
from facedesk.core.store.timeline import origins
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import check_destination, whole_file
from facedesk.core.system.language import tr
from facedesk.core.system.pages import Document


def export_file(
    store: Store,
    hours: Report | Timesheet,
    kind: AnyFormat,
    path: Path,
    write_pdf: Callable[[Document, Path], None],
) -> None:
    check_destination(store.folder, path)
    try:
        if kind == Format.PDF:
            write_pdf(_printout(store, hours), path)
        else:
            with whole_file(path) as draft:
                _write(store, hours, kind, draft)
    except OSError as error:
        message = tr("{} could not be written: {}.")
        raise UserError(message.format(path, str(error.strerror or error).rstrip("."))) from error
    _audit(store, hours, kind)


def export_text(store: Store, hours: Report | Timesheet, kind: AnyFormat, out: TextIO) -> None:
    if kind in (Format.XLSX, Format.PDF):
        raise UserError(tr("The {} format needs a file to write to.").format(kind))
    _audit(store, hours, kind)
    _write_text(store, hours, kind, out)


def note_roll_call(store: Store, roll: RollCall) -> None:
    """Audit a roll call once it is out. In a fire, a full disk must not hold up the printer."""
    details = {"people": len(roll.people), "visitors": len(roll.visitors)}
    audit.record(store, "roll_call_exported", details=details)


def warnings(store: Store, hours: Report | Timesheet, kind: AnyFormat | None) -> list[str]:
    """Return what whoever pays from these hours should know first."""
    found = []
    if to_check := hours.to_check if isinstance(hours, Report) else hours.payable.to_check:
        message = tr("Stays that need checking: {}. Doubtful time is unpaid until it is settled.")
        found.append(message.format(to_check))
    if isinstance(hours, Timesheet):
        return [*found, *payroll.warnings(hours, kind)]
    if kind is Format.ODOO:
        found += formats.namesake_warnings(hours, all_people(store))
    if kind in (Format.ODOO, Format.FRAPPE):
        found += formats.clock_change_warnings(hours)
    return found


def _write(store: Store, hours: Report | Timesheet, kind: AnyFormat, path: Path) -> None:
    if kind == Format.XLSX:
        workbook.write_workbook(hours, path)
        return
    # Excel and Odoo need the byte-order mark to see UTF-8. Others may take it for a heading.
    encoding = "utf-8-sig" if kind in (Format.CSV, Format.ODOO) else "utf-8"
    with path.open("w", encoding=encoding, newline="") as out:
        _write_text(store, hours, kind, out)


def _write_text(store: Store, hours: Report | Timesheet, kind: AnyFormat, out: TextIO) -> None:
    rows = (
        _report_rows(store, hours, kind) if isinstance(hours, Report) else payroll.ROWS[kind](hours)
    )
    csv.writer(out, "excel-tab" if kind is PayFormat.QUICKBOOKS else "excel").writerows(rows)


def _report_rows(store: Store, report: Report, kind: AnyFormat) -> Iterable[Sequence[object]]:
    if kind is Format.ODOO:
        start, end = (int(time.timestamp()) for time in report.days.widened(1).bounds(UTC))
        firsts = {(who, time): key for who, time, key in origins(store, start, end)}
        return formats.odoo_rows(report, firsts)
    if kind is Format.PUNCHES:
        return formats.punch_rows(report, standing(store, report.days.widened(3), None))
    return formats.frappe_rows(report) if kind is Format.FRAPPE else formats.stay_rows(report)


def _printout(store: Store, hours: Report | Timesheet) -> Document:
    if isinstance(hours, Report):
        return printouts.report_pages(hours)
    with store.snapshot():
        scope = Scope(store, Terms(store), [row.person for row in hours.rows], datetime.now(UTC))
        # The next day too, on which the last night's workday may go on.
        report = report_of(scope, Days(hours.days.first, hours.days.widened(1).last))
    return printouts.time_cards(hours, report, scope.terms)


def _audit(store: Store, hours: Report | Timesheet, kind: AnyFormat) -> None:
    people = len(hours.totals if isinstance(hours, Report) else hours.rows)
    details = {"format": kind, "first": hours.days.first, "last": hours.days.last, "people": people}
    audit.record(store, "timesheet_exported", details=details)
