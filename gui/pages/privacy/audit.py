"""The audit log, and whether it is intact."""

from typing import Final

from PySide6.QtGui import QShowEvent

from facedesk.core.site import audit
from facedesk.core.site.audit import AuditEntry
from facedesk.core.system.language import show_moment, tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.cards import Banner, Card, EmptyState
from facedesk.gui.widgets.layout import STRETCH, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Field, Label, Pill

_SHOWN: Final = 2000
"""The newest entries. A search reaches older ones."""


class AuditCard(Card):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._rows: Rows[AuditEntry] = Rows(
            [
                Column(tr("When"), self._when, 160),
                Column(tr("What"), lambda entry: entry.title, 210),
                Column(tr("By"), lambda entry: entry.operator, 120),
                Column(tr("Whose ID"), lambda entry: entry.person_id or "", 120),
                Column(tr("Detail"), lambda entry: entry.description),
            ]
        )
        advice = tr("Enrollments, erasures, corrections, exports and changes appear here.")
        table = Table(self._rows, EmptyState("scroll", tr("No entries"), advice))
        table.setFixedHeight(340)
        self._verdict, self._alarm = Pill(tr("Checking…")), Banner()
        self._search = Field(tr("Search the log"))
        self._search.setFixedWidth(300)
        self._search.textChanged.connect(self._list)
        heading = Label(tr("Audit log"), "heading")
        self.body.addLayout(row(heading, self._verdict, STRETCH, self._search))
        self.body.addWidget(self._alarm)
        self.body.addWidget(table)
        context.changed.connect(self._list)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list()
        self._context.jobs.run(
            lambda store, _: audit.find_tampering(store), self._show_verdict, parent=self
        )

    def _list(self) -> None:
        if self.isVisible():
            found = audit.entries(self._context.store, search=self._search.text(), limit=_SHOWN)
            self._rows.show(found)

    def _show_verdict(self, tampering: str | None) -> None:
        self._verdict.setText(tr("Altered") if tampering else tr("Intact"))
        self._verdict.set_tone("bad" if tampering else "good")
        self._alarm.say(tampering or "", "bad")

    def _when(self, entry: AuditEntry) -> str:
        return show_moment(entry.time.astimezone(self._context.zone))
