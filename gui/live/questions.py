"""What enrollment asks before it saves a face."""

from typing import Literal

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from facedesk.core.faces.vision.shot import Shot
from facedesk.core.privacy.consent import notice_text
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.text import check_text
from facedesk.core.system.language import later, tr
from facedesk.gui.live.people import picture, portrait
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import STRETCH, column, form, row
from facedesk.gui.widgets.text import Field, Label


def ask_consent(parent: QWidget, context: Context, name: str) -> Consent | None:
    """Show the site's notice. Enter does not agree to it: that takes the button."""
    wording = notice_text(context.store)
    notice = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    notice.setPlainText(wording)
    notice.setProperty("role", "notice")
    notice.setMinimumHeight(390)
    signer = Field("", name)
    dialog = Dialog(
        parent,
        tr("{}, please read this first").format(name),
        (notice, 1),
        form((tr("Signed"), signer)),
        width=740,
    )
    dialog.add_cancel(tr("I do not agree"))
    agree = dialog.add_action(
        tr("I agree"),
        lambda: check_text(signer.text(), later("Signer's name")),
    )
    agree.setDefault(False)
    return Consent(wording, signer.text(), context.now()) if dialog.ask() else None


def ask_about_duplicate(
    parent: QWidget, context: Context, new: Person, shot: Shot, known: Person
) -> Literal["same", "different"] | None:
    faces = row(STRETCH, gap=24)
    for face, person in (
        (picture(shot.portrait(240), 120), new),
        (portrait(context.store, known, 120), known),
    ):
        name = Label(person.name, "strong", wrap=True, centred=True)
        faces.addLayout(column(face, name, Label(person.id, "caption", centred=True), gap=2))
    faces.addStretch(1)
    text = tr(
        "If this is {0}, the shots are added to {0}. If it is someone else, both are marked as "
        "look-alikes, and the desk will ask each of them for a PIN.",
    )
    title = tr("This face is already enrolled")
    dialog = Dialog(parent, title, faces, text=text.format(known.name), tone="warn", width=520)
    answers: list[Literal["same", "different"]] = []
    dialog.add_cancel()
    dialog.add_action(
        tr("Different person"),
        lambda: answers.append("different"),
        "plain",
    )
    dialog.add_action(tr("Same person"), lambda: answers.append("same"), "plain")
    return answers[0] if dialog.ask() else None
