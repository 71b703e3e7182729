"""Timesheets that leave FaceDesk. Each is written whole or not at all, and audited."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Final

from facedesk.core.exchange.writing import formats
from facedesk.core.exchange.writing.printouts import timesheet_html
from facedesk.core.exchange.writing.workbook import timesheet_xlsx
from facedesk.core.hours.report import Timesheet
from facedesk.core.hours.roll_call import RollCall
from facedesk.core.people.roster import all_people
from facedesk.core.site import audit
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    PDF = "pdf"
    ODOO = "odoo"
    FRAPPE = "frappe"
    PUNCHES = "punches"

    @property
    def suffix(self) -> str:
        return ".csv" if self in _AS_TEXT else f".{self}"


_AS_TEXT: Final = {
    Format.CSV: formats.timesheet_csv,
    Format.ODOO: formats.odoo_csv,
    Format.FRAPPE: formats.frappe_csv,
    Format.PUNCHES: formats.punches_csv,
}


def export_file(
    store: Store, sheet: Timesheet, kind: Format, path: Path, write_pdf: Callable[[str, Path], None]
) -> None:
    if path.resolve().parent == store.folder.resolve():
        raise UserError("That is FaceDesk's own data folder. Choose another.")
    try:
        if kind is Format.PDF:
            write_pdf(timesheet_html(sheet), path)
        else:
            # Excel needs the byte-order mark to see UTF-8; importers may take it for a heading.
            encoding = "utf-8-sig" if kind is Format.CSV else "utf-8"
            text = _AS_TEXT.get(kind)
            content = text(sheet).encode(encoding) if text else timesheet_xlsx(sheet)
            with whole_file(path) as draft:
                draft.write_bytes(content)
    except OSError as error:
        raise UserError(f"{path} could not be written: {error.strerror or error}.") from error
    _audit(store, sheet, kind)


def export_text(store: Store, sheet: Timesheet, kind: Format) -> str:
    if kind not in _AS_TEXT:
        raise UserError(f"The {kind} format needs a file to write to.")
    _audit(store, sheet, kind)
    return _AS_TEXT[kind](sheet)


def note_roll_call(store: Store, roll: RollCall) -> None:
    """Audit a roll call once it is out. In a fire, a full disk must not hold up the printer."""
    details = {"people": len(roll.people), "visitors": len(roll.visitors)}
    audit.record(store, "roll_call_exported", details=details)


def warnings(store: Store, sheet: Timesheet, kind: Format | None) -> list[str]:
    """Return what whoever pays from this timesheet should know first."""
    found = []
    if sheet.to_check:
        found.append(
            f"Shifts that need checking: {sheet.to_check}. "
            "One that lacks a check-in or a check-out is unpaid until it is corrected."
        )
    if kind is Format.ODOO:
        found += formats.namesake_warnings(sheet, all_people(store))
    if kind in (Format.ODOO, Format.FRAPPE):
        found += formats.clock_change_warnings(sheet)
    return found


def _audit(store: Store, sheet: Timesheet, kind: Format) -> None:
    days = sheet.days
    details = {"format": kind, "first": days.first, "last": days.last, "people": len(sheet.totals)}
    audit.record(store, "timesheet_exported", details=details)
