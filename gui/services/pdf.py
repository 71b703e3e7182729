"""HTML to paper: a PDF file, or a printer."""

import os
from pathlib import Path
from typing import Final

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF
from PySide6.QtGui import (
    QFont,
    QGuiApplication,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication, QWidget

from facedesk.core.system.files import whole_file

_LETTER_COUNTRIES: Final = (QLocale.Country.UnitedStates, QLocale.Country.Canada)


def write_pdf(html: str, path: Path) -> None:
    """Write the file whole or not at all. Needs no display, and may run off the GUI thread."""
    if QGuiApplication.instance() is None:
        # Qt's offscreen platform finds no fonts on Windows, which always has a display.
        QApplication(["facedesk", *(() if os.name == "nt" else ("-platform", "offscreen"))])
    # Qt does not report a failed write, so it draws into memory.
    memory = QBuffer()
    memory.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(memory)
    writer.setCreator("FaceDesk")
    letter = QLocale.system().territory() in _LETTER_COUNTRIES
    size = QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4
    writer.setPageSize(QPageSize(size))
    writer.setPageMargins(QMarginsF(), QPageLayout.Unit.Millimeter)
    _draw(html, writer)
    with whole_file(path) as draft:
        draft.write_bytes(memory.data().data())


def print_html(parent: QWidget, html: str) -> bool:
    """Ask for a printer and print. Return False if the user cancels."""
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    dialog = QPrintDialog(printer, parent)
    if accepted := bool(dialog.exec()):
        _draw(html, printer)
    dialog.deleteLater()
    return accepted


def _draw(html: str, paper: QPagedPaintDevice) -> None:
    document = QTextDocument()
    document.setDefaultFont(QFont(QGuiApplication.font().family(), 10))
    document.setHtml(html)
    document.print_(paper)
