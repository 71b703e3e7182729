"""Exporting hours, and printing the roll call."""

from PySide6.QtWidgets import QRadioButton, QWidget

from facedesk.core.exchange import exports
from facedesk.core.exchange.export_formats import AnyFormat, Format, PayFormat, suffix
from facedesk.core.exchange.writing.printouts import roll_call_html
from facedesk.core.hours.report import Report
from facedesk.core.hours.roll_call import overview
from facedesk.core.hours.timesheet import Timesheet
from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.services.pdf import print_html, write_pdf
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.dialogs import Dialog, choose_destination
from facedesk.gui.widgets.text import Label


class ExportDialog(Dialog):
    """Asks for a format, showing what payroll should know about each."""

    def __init__(self, parent: QWidget, context: Context, hours: Report | Timesheet) -> None:
        super().__init__(parent, tr("Export the timesheet"), width=520)
        self._context, self._hours = context, hours
        people = len(hours.totals if isinstance(hours, Report) else hours.rows)
        self.body.addWidget(Label(tr("{}, people: {}").format(hours.days.shown, people), "muted"))
        formats: dict[AnyFormat, str] = {
            Format.XLSX: tr("Excel workbook"),
            Format.CSV: tr("CSV"),
            Format.PDF: tr("PDF"),
            Format.ODOO: tr("Odoo attendances"),
            Format.FRAPPE: tr("Frappe HR check-ins"),
            Format.PUNCHES: tr("Punches, for another desk"),
        }
        if isinstance(hours, Timesheet):
            formats = {
                PayFormat.XLSX: tr("Excel workbook"),
                PayFormat.CSV: tr("CSV"),
                PayFormat.PDF: tr("Time cards to sign"),
                PayFormat.GUSTO: "Gusto",
                PayFormat.ADP: "ADP Workforce Now",
                PayFormat.QUICKBOOKS: "QuickBooks Desktop",
            }
        self._choices = {kind: QRadioButton(words) for kind, words in formats.items()}
        self._warning = Banner()
        for choice in self._choices.values():
            self.body.addWidget(choice)
            choice.clicked.connect(self._warn)
        self.body.addWidget(self._warning)
        self._choices[Format.XLSX].click()
        self.add_cancel()
        self.add_action(tr("Export"))

    @property
    def kind(self) -> AnyFormat:
        return next(kind for kind, choice in self._choices.items() if choice.isChecked())

    def _warn(self) -> None:
        found = exports.warnings(self._context.store, self._hours, self.kind)
        more = [tr("And {} more.").format(len(found) - 3)] if len(found) > 3 else []
        self._warning.say("\n".join(found[:3] + more), "warn")


def export_hours(parent: QWidget, context: Context, hours: Report | Timesheet) -> None:
    dialog = ExportDialog(parent, context, hours)
    if not dialog.ask():
        return
    kind = dialog.kind
    stem = "timesheet" if suffix(kind) == f".{kind}" else kind
    name, kinds = f"{stem} {hours.days}{suffix(kind)}", f"*{suffix(kind)}"
    if path := choose_destination(parent, tr("Export the timesheet"), name, kinds):
        context.jobs.run(
            lambda store, _: exports.export_file(store, hours, kind, path, write_pdf),
            lambda _: context.notify(tr("Saved {}").format(path.name)),
            title=tr("Exporting"),
            parent=parent,
        )


def roll_call(parent: QWidget, context: Context) -> None:
    """Offer the list of everyone on site at this moment, for printing."""
    _, roll = overview(context.store, context.now())
    html = roll_call_html(roll)
    text = tr("People on site: {}\nVisitors: {}").format(len(roll.people), len(roll.visitors))
    if roll.doubtful:
        text += "\n" + tr("Never checked out, so perhaps on site: {}").format(len(roll.doubtful))
    dialog = Dialog(parent, tr("Roll call"), text="\n".join([text, *roll.doors_heard]))

    def note() -> None:
        context.jobs.write(lambda store: exports.note_roll_call(store, roll), parent=parent)

    def save() -> None:
        name = f"roll call {roll.time:%Y-%m-%d %H.%M}.pdf"
        if path := choose_destination(dialog, tr("Save the roll call"), name, "*.pdf"):
            write_pdf(html, path)
            note()
            context.notify(tr("Saved {}").format(path.name))

    def send() -> None:
        if print_html(dialog, html):
            note()

    dialog.add_cancel(tr("Close"))
    dialog.add_action(tr("Save as PDF"), save, "plain")
    dialog.add_action(tr("Print"), send)
    dialog.ask()
