"""The formats in which hours leave FaceDesk."""

from enum import StrEnum
from typing import TypeAlias


class Format(StrEnum):
    """For a report, which has a line for each stay."""

    CSV = "csv"
    XLSX = "xlsx"
    PDF = "pdf"
    ODOO = "odoo"
    FRAPPE = "frappe"
    PUNCHES = "punches"


class PayFormat(StrEnum):
    """For a timesheet, which has a row for each person."""

    CSV = "csv"
    XLSX = "xlsx"
    PDF = "pdf"
    GUSTO = "gusto"
    ADP = "adp"
    QUICKBOOKS = "quickbooks"


AnyFormat: TypeAlias = Format | PayFormat


def suffix(kind: AnyFormat) -> str:
    return {"xlsx": ".xlsx", "pdf": ".pdf", "quickbooks": ".iif"}.get(kind, ".csv")
