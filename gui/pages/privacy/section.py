"""The Privacy tab of Settings: the notice, papers to print, retention and the audit log."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QPlainTextEdit, QWidget

from facedesk.core.privacy import consent, documents
from facedesk.core.privacy.erasure import Reason
from facedesk.core.privacy.retention import Expiring, expiring_faces
from facedesk.core.site.opening import Store
from facedesk.core.system.language import LANGUAGES, show_date, tr
from facedesk.gui.pages.common.fields import Choice, Section, explained
from facedesk.gui.pages.privacy.actions import erase_face, paper_buttons
from facedesk.gui.pages.privacy.audit import AuditCard
from facedesk.gui.pages.privacy.dropped import DroppedCard
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label


class PrivacySection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._expiring: Rows[Expiring] = Rows(
            [
                Column(tr("Unused face"), lambda face: face.person.name),
                Column(tr("Last used"), lambda face: show_date(face.last_used), 130),
                Column(tr("Days left"), lambda face: str(face.days_left), 110, right=True),
            ]
        )
        self._table = Table(self._expiring)
        erase = Button(tr("Erase face now…"), self._erase_now, kind="danger")
        advice = Label(tr("A check-in keeps a face. Days count while the desk runs."), "muted")
        self._expiry = boxed(column(self._table, row(advice, STRETCH, erase)))
        self._expiry.hide()
        self._dropped = DroppedCard(context)
        self.hold(self._papers(), self._retention(), self._dropped, AuditCard(context))
        context.changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()
        self._dropped.load()

    def _papers(self) -> Card:
        context = self.context

        def line(
            title: str, about: str, name: str, html: Callable[[Store], str], *extra: QWidget
        ) -> QLayout:
            words = column(Label(title, "strong"), Label(about, "muted", wrap=True), gap=0)
            return row((words, 1), *extra, *paper_buttons(self, context, name, html))

        return Card(
            line(
                tr("Notice"),
                tr("What people agree to before their face is saved."),
                "notice.pdf",
                documents.notice_html,
                Button(tr("Edit…"), self._edit_notice, icon="pencil-simple"),
            ),
            line(
                tr("Door sign"),
                tr("Tells everyone who comes in about the camera."),
                "door-sign.pdf",
                documents.door_sign_html,
            ),
            line(
                tr("Consent register"),
                tr("Who agreed to which wording, and when."),
                "consent-register.pdf",
                lambda store: documents.register_html(store, context.now()),
            ),
            title=tr("Consent"),
        )

    def _retention(self) -> Card:
        return Card(
            explained(
                tr("Erase an unused face after"),
                tr("Counted from its last check-in. You are told two weeks before."),
                self.number("face_retention_months", tr("months")),
            ),
            explained(
                tr("Erase visitors after"),
                tr("Their name, their host and their times."),
                self.number("visitor_retention_days", tr("days")),
            ),
            self._expiry,
            title=tr("How long data is kept"),
        )

    def _load(self) -> None:
        if self.isVisible():
            now = self.context.now()
            self.context.jobs.run(
                lambda store, _: expiring_faces(store, now),
                self._show_expiring,
                parent=self,
                replaces="expiring",
            )

    def _show_expiring(self, faces: list[Expiring]) -> None:
        if faces != self._expiring.rows:
            self._expiring.show(faces)
            self._table.selectRow(0)
            row_height = self._table.verticalHeader().defaultSectionSize()
            self._table.setFixedHeight(row_height * (1 + min(len(faces), 5)))
        self._expiry.setVisible(bool(faces))

    def _erase_now(self) -> None:
        if (chosen := self._table.selected_row()) is not None:
            erase_face(self, self.context, self._expiring.rows[chosen].person, Reason.INACTIVITY)

    def _edit_notice(self) -> None:
        store = self.context.store
        editor = QPlainTextEdit(consent.notice_template(store), tabChangesFocus=True)
        editor.setAccessibleName(tr("Notice"))
        editor.setMinimumHeight(280)
        language = Choice()
        language.setAccessibleName(tr("Language"))
        for code, name in {"": tr("Every language"), **LANGUAGES}.items():
            language.addItem(name, code)
        language.activated.connect(
            lambda: editor.setPlainText(consent.notice_template(store, language.currentData()))
        )
        advice = tr(
            "$organisation and $months are filled in for you. People who have already agreed keep "
            "the wording that they saw. Leave it empty for the standard notice."
        )
        dialog = Dialog(self, tr("Edit the notice"), language, (editor, 1), text=advice, width=720)
        dialog.add_cancel()
        self.context.jobs.add_write(
            dialog,
            tr("Save"),
            lambda: partial(
                consent.set_notice_template,
                template=editor.toPlainText(),
                language=language.currentData(),
            ),
        )
        dialog.ask()
