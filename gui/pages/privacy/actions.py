"""Erasing and exporting a person, from any page: ask, do it in a job, and show the receipt."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtWidgets import QWidget

from facedesk.core.privacy import erasure
from facedesk.core.privacy.documents import receipt_html, receipt_text
from facedesk.core.privacy.erasure import Reason, Receipt
from facedesk.core.records.person import Person
from facedesk.core.site.opening import Store
from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.services.pdf import print_html, write_pdf
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.dialogs import Dialog, choose_destination, confirm, tell
from facedesk.gui.widgets.layout import STRETCH, row


def erase_face(
    parent: QWidget, context: Context, person: Person, reason: Reason = Reason.REQUEST
) -> None:
    _erase(
        parent,
        context,
        tr("Erase the face of {}?").format(person.name),
        tr(
            "Their pictures are erased for good, from the backups too. "
            "Their time records stay, and their PIN or badge goes on working.",
        ),
        tr("Erase face"),
        lambda store, now: erasure.erase_face(store, person.id, reason, now),
    )


def withdraw_consent(parent: QWidget, context: Context, person: Person) -> None:
    _erase(
        parent,
        context,
        tr("Withdraw the consent of {}?").format(person.name),
        tr(
            "Their face is erased for good, from the backups too. "
            "Their time records stay, and they can check in with a PIN or a badge.",
        ),
        tr("Withdraw consent"),
        lambda store, now: erasure.withdraw_consent(store, person.id, now),
    )


def erase_person(
    parent: QWidget, context: Context, person: Person, done: Callable[[], object] = lambda: None
) -> None:
    _erase(
        parent,
        context,
        tr("Erase everything about {}?").format(person.name),
        tr(
            "Their face, their details and all their time records are erased for good, from the "
            "backups too. If the law requires you to keep time records, erase only the face.",
        ),
        tr("Erase person"),
        lambda store, now: erasure.erase_person(store, person.id, now),
        done,
    )


def export_person(parent: QWidget, context: Context, person: Person) -> None:
    from facedesk.core.privacy import export

    def done(exported: export.Exported) -> None:
        if exported.warning:
            tell(parent, tr("Saved in part"), exported.warning, "warn")
        else:
            context.notify(tr("Saved everything about {}").format(person.name))

    title, now = tr("Export a person's data"), context.now()
    if path := choose_destination(parent, title, export.export_name(person.id), "ZIP (*.zip)"):
        context.jobs.run(
            lambda store, _: export.export_person(store, person.id, path, now), done, parent=parent
        )


def save_pdf(parent: QWidget, context: Context, name: str, html: Callable[[Store], str]) -> None:
    if path := choose_destination(parent, tr("Save as PDF"), name, "PDF (*.pdf)"):
        context.jobs.run(
            lambda store, _: write_pdf(html(store), path),
            lambda _: context.notify(tr("Saved {}").format(path.name)),
            parent=parent,
        )


def paper_buttons(
    parent: QWidget, context: Context, name: str, html: Callable[[Store], str]
) -> tuple[Button, Button]:
    """Return buttons that print a document and that save it as the PDF `name`."""

    def print_it() -> None:
        context.jobs.run(lambda store, _: html(store), partial(print_html, parent), parent=parent)

    return (
        Button(tr("Print…"), print_it, icon="printer"),
        Button(
            tr("Save PDF…"),
            lambda: save_pdf(parent, context, name, html),
            icon="file-pdf",
        ),
    )


def _erase(
    parent: QWidget,
    context: Context,
    question: str,
    consequence: str,
    action: str,
    erase: Callable[[Store, datetime], Receipt],
    done: Callable[[], object] = lambda: None,
) -> None:
    def erased(receipt: Receipt) -> None:
        done()
        _show_receipt(window, context, receipt)

    if confirm(parent, question, consequence, action, danger=True):
        # The erasure may close whatever asked for it, and the receipt must still be shown.
        window, now = parent.window(), context.now()
        context.jobs.run(
            lambda store, _: erase(store, now),
            erased,
            title=tr("Erasing"),
            parent=window,
        )


def _show_receipt(parent: QWidget, context: Context, receipt: Receipt) -> None:
    dialog = Dialog(
        parent,
        tr("Erased"),
        text=receipt_text(context.store, receipt),
        tone="warn" if receipt.remaining or receipt.unconfirmed_desks else "good",
        width=560,
    )
    name = f"receipt-{receipt.number}.pdf"
    buttons = paper_buttons(parent, context, name, lambda store: receipt_html(store, receipt))
    dialog.body.addLayout(row(*buttons, STRETCH))
    dialog.add_action(tr("Done"))
    dialog.ask()
