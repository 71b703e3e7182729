"""HTML to paper: a PDF file, or a printer."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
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
from facedesk.core.system.language import tr, uses_letter_paper
from facedesk.core.system.pages import Document
from facedesk.gui.services.sheets import draw_sheets
from facedesk.gui.widgets.dialogs import tell


def write_pdf(document: Document, path: Path) -> None:
    """Write the file whole or not at all. Needs no display, and may run off the GUI thread."""
    if QGuiApplication.instance() is None:
        # Qt's offscreen platform finds no fonts on Windows, which always has a display.
        QApplication(["facedesk", *(() if os.name == "nt" else ("-platform", "offscreen"))])
    # Qt does not report a failed write, so it draws into memory.
    memory = QBuffer()
    memory.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(memory)
    writer.setCreator("FaceDesk")
    writer.setPageSize(_paper_size())
    writer.setPageMargins(QMarginsF(), QPageLayout.Unit.Millimeter)
    if isinstance(document, str):
        _draw(document, writer)
    else:
        draw_sheets(document, writer)
    with whole_file(path) as draft:
        draft.write_bytes(memory.data().data())


def print_html(parent: QWidget, html: str) -> bool:
    """Ask for a printer and print. Return False if the user cancels."""
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    # With no printer, Linux offers a PDF. Elsewhere the dialog would close without a word.
    if sys.platform != "linux" and printer.outputFormat() == QPrinter.OutputFormat.PdfFormat:
        tell(parent, tr("No printer is installed"), tr("Add one, or save a PDF instead."), "warn")
        return False
    printer.setPageSize(_paper_size())
    dialog = QPrintDialog(printer, parent)
    if accepted := bool(dialog.exec()):
        _draw(html, printer)
    dialog.deleteLater()
    return accepted


def _paper_size() -> QPageSize:
    sizes = QPageSize.PageSizeId
    return QPageSize(sizes.Letter if uses_letter_paper() else sizes.A4)


def _draw(html: str, paper: QPagedPaintDevice) -> None:
    document = QTextDocument()
    document.setDefaultFont(QFont(QGuiApplication.font().family(), 10))
    document.setHtml(html)
    document.print_(paper)
