"""What enrollment asks before it saves a face."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextEdit, QWidget

from facedesk.core.people.enrollment_steps import Agreement, Draft
from facedesk.core.privacy.consent import notice_text
from facedesk.core.records.consent import Consent, check_consent
from facedesk.core.records.person import Person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import LANGUAGES, is_right_to_left, language, speaking, tr
from facedesk.gui.live.people import picture, portrait
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import STRETCH, column, follow_language, row, scrolling
from facedesk.gui.widgets.text import Field, Label

_NAMESAKES_IN_VIEW: Final = 4
_AROUND_NOTICE: Final = 350


class ConsentDialog(Dialog):
    """The notice, in the language that the person picks. Enter does not agree to it."""

    def __init__(self, parent: QWidget, context: Context, name: str, spoken: str) -> None:
        self._notice = QTextEdit(readOnly=True, tabChangesFocus=True)
        self._notice.setProperty("role", "notice")
        self._notice.setMinimumHeight(min(390, parent.window().height() - _AROUND_NOTICE))
        self.signature = Field()
        languages = Segments(list(LANGUAGES.values()))
        languages.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        super().__init__(parent, "", languages, (self._notice, 1), self.signature, width=740)
        self._context, self._name, self._language = context, name, spoken
        self.agreement: Agreement | None = None
        self._refuse = self.add_cancel()
        self.agree = self.add_action("", self._sign)
        self.agree.setDefault(False)
        with speaking(spoken):
            languages.choose(list(LANGUAGES).index(language()) if language() in LANGUAGES else 0)
        languages.chosen.connect(self._choose)
        self._translate()
        self.signature.setFocus()

    def _choose(self, position: int) -> None:
        chosen = list(LANGUAGES)[position]
        self._language = "" if chosen == language() else chosen
        self._translate()

    def _translate(self) -> None:
        with speaking(self._language):
            self._wording = notice_text(self._context.store, self._language)
            follow_language(self)
            # The mark keeps a name in Latin letters from turning an Arabic sentence round.
            mark = "\N{RIGHT-TO-LEFT MARK}" if is_right_to_left() else ""
            self.set_title(mark + tr("{}, please read this first").format(self._name))
            self._notice.setPlainText(self._wording)
            self.signature.setPlaceholderText(tr("To sign, type your full name"))
            self.signature.setAccessibleName(self.signature.placeholderText())
            self._refuse.setText(tr("I do not agree"))
            self.agree.setText(tr("I agree"))
            self.problem.say("")

    def _sign(self) -> None:
        if not self.signature.text().strip():
            with speaking(self._language):
                raise UserError(tr("To agree, type your name first."))
        consent = Consent(self._wording, self.signature.text(), self._context.now())
        self.agreement = Agreement(self._name, check_consent(consent), self._language)


def ask_consent(parent: QWidget, context: Context, name: str, spoken: str) -> Agreement | None:
    dialog = ConsentDialog(parent, context, name, spoken)
    return dialog.agreement if dialog.ask() else None


def ask_which_person(
    parent: QWidget, context: Context, draft: Draft, namesakes: Sequence[Person]
) -> Draft | None:
    """Return the draft as one of the namesakes' or as someone else's, or None if cancelled."""
    answers: list[Draft] = []

    def choose(person: Person) -> None:
        answers.append(draft.for_person(person))
        dialog.accept()

    people = column()
    for person in namesakes:
        about = Label(" · ".join(filter(None, (person.id, person.department))), "muted", wrap=True)
        words = column(Label(person.name, "strong", wrap=True), about, gap=0)
        button = Button(tr("This person"), partial(choose, person))
        people.addLayout(row(portrait(context.store, person, 44), (words, 1), button))
    listed = scrolling(people)
    listed.setFixedHeight(60 * min(len(namesakes), _NAMESAKES_IN_VIEW) + 12)
    title = tr("{} is already on the roster").format(draft.name)
    dialog = Dialog(parent, title, listed, tone="accent", width=520)
    dialog.add_cancel()
    other = replace(draft, is_not_a_namesake=True)
    dialog.add_action(tr("Someone else of that name"), partial(answers.append, other), "plain")
    return answers[0] if dialog.ask() else None


def ask_if_same_face(
    parent: QWidget, context: Context, draft: Draft, known: Person
) -> Draft | None:
    """Return the draft as `known`'s or as a look-alike's, or None if cancelled."""
    faces = row(STRETCH, gap=24)
    for face, name, person_id in (
        (picture(draft.shots[0].portrait(240), 120), draft.name, draft.person_id),
        (portrait(context.store, known, 120), known.name, known.id),
    ):
        caption = Label(name, "strong", wrap=True, centred=True)
        faces.addLayout(column(face, caption, Label(person_id, "caption", centred=True), gap=2))
    faces.addStretch(1)
    text = tr(
        "If this is {0}, the shots are added to {0}. If it is someone else, both are marked as "
        "look-alikes, and the desk will ask each of them for a PIN.",
    )
    title = tr("This face is already enrolled")
    dialog = Dialog(parent, title, faces, text=text.format(known.name), tone="warn", width=520)
    answers: list[Draft] = []
    dialog.add_cancel()
    for text, answer in (
        (tr("Different person"), replace(draft, is_a_look_alike=True)),
        (tr("Same person"), replace(draft.for_person(known), department="")),
    ):
        dialog.add_action(text, partial(answers.append, answer), "plain")
    return answers[0] if dialog.ask() else None
