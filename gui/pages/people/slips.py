"""Giving PINs to everyone who has none, on slips of paper."""

from functools import partial

from PySide6.QtWidgets import QWidget

from facedesk.core.people.slips import Slips, give_pins, make_slips, without_pin
from facedesk.core.system.language import tr, trn
from facedesk.gui.services.context import Context
from facedesk.gui.services.pdf import print_html, write_pdf
from facedesk.gui.widgets.dialogs import Dialog, choose_destination, tell


def give_pin_slips(parent: QWidget, context: Context, department: str | None) -> None:
    people = without_pin(context.store, department)
    if not people:
        tell(parent, tr("Everyone has a PIN already."))
        return

    def offer(slips: Slips) -> None:
        def to_file() -> None:
            path = choose_destination(dialog, title, "pin-slips.pdf", "PDF (*.pdf)")
            if path:
                write_pdf(slips.html, path)
                dialog.accept()

        def to_printer() -> None:
            if print_html(dialog, slips.html):
                dialog.accept()

        text = trn(
            "{} person gets a PIN. It can be read only on the slip, so hand that over in person.",
            "{} people get a PIN. It can be read only on the slip, so hand those over in person.",
            len(people),
        )
        dialog = Dialog(parent, title, text=text.format(len(people)), tone="accent")
        dialog.add_cancel()
        dialog.add_button(tr("Save as PDF"), to_file, "plain")
        dialog.add_button(tr("Print"), to_printer)
        if dialog.ask():
            done = tr("The PINs on the slips work now.")
            context.jobs.write(partial(give_pins, slips=slips), lambda _: context.notify(done))

    title = tr("PIN slips")
    context.jobs.run(
        lambda store, progress: make_slips(store, people, progress),
        offer,
        title=tr("Making PINs"),
        parent=parent,
    )
