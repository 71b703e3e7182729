"""Exporting a timesheet, and printing the roll call."""

from PySide6.QtWidgets import QRadioButton, QWidget

from facedesk.core import exports
from facedesk.core.attendance.printouts import roll_call_html
from facedesk.core.attendance.timesheet import Timesheet
from facedesk.core.exports import Format
from facedesk.core.timesheets import overview
from facedesk.gui.context import Context
from facedesk.gui.pdf import print_html, write_pdf
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.dialogs import Dialog, choose_destination
from facedesk.gui.widgets.text import Label


class ExportDialog(Dialog):
    """Asks for a format, showing what payroll should know about each."""

    def __init__(self, parent: QWidget, context: Context, sheet: Timesheet) -> None:
        super().__init__(parent, parent.tr("Export the timesheet"), width=520)
        self._context, self._sheet = context, sheet
        scope = self.tr("{}, people: {}").format(sheet.days, len(sheet.totals))
        self.body.addWidget(Label(scope, "muted"))
        self._choices = {
            Format.XLSX: QRadioButton(self.tr("Excel workbook")),
            Format.CSV: QRadioButton(self.tr("CSV")),
            Format.PDF: QRadioButton(self.tr("PDF")),
            Format.ODOO: QRadioButton(self.tr("Odoo attendances")),
            Format.FRAPPE: QRadioButton(self.tr("Frappe HR check-ins")),
            Format.PUNCHES: QRadioButton(self.tr("Punches, for another desk")),
        }
        self._warning = Banner()
        for choice in self._choices.values():
            self.body.addWidget(choice)
            choice.clicked.connect(self._warn)
        self.body.addWidget(self._warning)
        self._choices[Format.XLSX].click()
        self.add_cancel()
        self.add_action(self.tr("Export"))

    @property
    def kind(self) -> Format:
        return next(kind for kind, choice in self._choices.items() if choice.isChecked())

    def _warn(self) -> None:
        found = exports.warnings(self._context.store, self._sheet, self.kind)
        more = [self.tr("And {} more.").format(len(found) - 3)] if len(found) > 3 else []
        self._warning.say("\n".join(found[:3] + more), "warn")


def export_timesheet(parent: QWidget, context: Context, sheet: Timesheet) -> None:
    dialog = ExportDialog(parent, context, sheet)
    if not dialog.ask():
        return
    kind = dialog.kind
    stem = "timesheet" if kind.suffix == f".{kind}" else kind
    name, kinds = f"{stem} {sheet.days}{kind.suffix}", f"*{kind.suffix}"
    if path := choose_destination(parent, parent.tr("Export the timesheet"), name, kinds):
        context.jobs.run(
            lambda store, _: exports.export_file(store, sheet, kind, path, write_pdf),
            lambda _: context.notify(parent.tr("Saved {}").format(path.name)),
            title=parent.tr("Exporting"),
            parent=parent,
        )


def roll_call(parent: QWidget, context: Context) -> None:
    """Offer the list of everyone on site at this moment, for printing."""
    _, roll = overview(context.store, context.now())
    html = roll_call_html(roll)
    text = parent.tr("People on site: {}\nVisitors: {}").format(
        len(roll.people), len(roll.visitors)
    )
    if roll.doubtful:
        text += parent.tr("\nNever checked out, so perhaps on site: {}").format(len(roll.doubtful))
    dialog = Dialog(parent, parent.tr("Roll call"), text=text)

    def save() -> None:
        name = f"roll call {roll.time:%Y-%m-%d %H.%M}.pdf"
        if path := choose_destination(dialog, parent.tr("Save the roll call"), name, "*.pdf"):
            write_pdf(html, path)
            exports.note_roll_call(context.store, roll)
            context.notify(parent.tr("Saved {}").format(path.name))

    def send() -> None:
        if print_html(dialog, html):
            exports.note_roll_call(context.store, roll)

    dialog.add_cancel(parent.tr("Close"))
    dialog.add_action(parent.tr("Save as PDF"), save, "plain")
    dialog.add_action(parent.tr("Print"), send)
    dialog.ask()
