"""The People page: the roster beside the chosen person."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QMenu

from facedesk.core.people.roster import Listed, count_people, departments, find_person
from facedesk.core.system.language import show_number, tr
from facedesk.gui.pages.people.card import PersonCard
from facedesk.gui.pages.people.photos import enroll_from_folder
from facedesk.gui.pages.people.rows import Portraits, Roster
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import Banner, EmptyState, Page
from facedesk.gui.widgets.icons import icon
from facedesk.gui.widgets.layout import row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Field


class PeoplePage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(tr("People"))
        self._context = context
        self._portraits = Portraits(context.store, self)
        self._stale = True
        self._chosen = ""
        self._totals = {True: 0, False: 0}

        self.search = Field(tr("Search by name, ID or department"))
        self.search.setClearButtonEnabled(True)
        self.search.addAction(icon("magnifying-glass"), Field.ActionPosition.LeadingPosition)
        self.department = QComboBox()
        self.department.setAccessibleName(tr("Department"))
        self.department.setFixedWidth(190)
        self._status = Segments([tr("Active"), tr("Deactivated")])
        self._problem = Banner()
        self._empty = EmptyState("users", "")
        self._rows = Rows(self._columns())
        self.table = Table(self._rows, self._empty)
        self.table.setAccessibleName(tr("People"))
        self.card = PersonCard(context, self._portraits)

        self.menu = QMenu(self)
        self.menu.addAction(tr("Give PINs on slips…"), self._give_pins)
        self.menu.addAction(tr("Import history…"), self._show_imports)
        more = Button(tr("Tools"))
        more.setMenu(self.menu)
        self.add_actions(
            Button(tr("Import roster"), self._import_roster, icon="file-arrow-up"),
            Button(
                tr("Enroll from photos"),
                lambda: enroll_from_folder(self, context),
                icon="folder-open",
            ),
            more,
            Button(
                tr("New person"),
                lambda: context.enroll_requested.emit(""),
                icon="user-plus",
                kind="primary",
            ),
        )
        self.body.addLayout(row((self.search, 1), self.department, self._status))
        self.body.addWidget(self._problem)
        self.body.addLayout(row((self.table, 1), self.card, gap=16), 1)

        # A badge reader or a quick typist then costs one search, not one for each letter.
        self._typing = QTimer(self, singleShot=True, interval=40)
        self._typing.timeout.connect(self._search)
        self.search.textChanged.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._search)
        self.department.activated.connect(self._search)
        self._status.chosen.connect(self._search)
        self.table.selectionModel().selectionChanged.connect(self._show_chosen)
        self.table.activated.connect(self.card.edit)
        self._portraits.failed.connect(self._show_problem, Qt.ConnectionType.QueuedConnection)
        context.changed.connect(self._note_change)
        QShortcut(QKeySequence(QKeySequence.StandardKey.Find), self, self.search.setFocus)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._reload()
        self.search.setFocus()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._note_change("people")
        super().changeEvent(event)

    def _columns(self) -> list[Column[Listed]]:
        return [
            Column(tr("Name"), lambda r: r.person.name, picture=self._portraits.thumbnail),
            Column(tr("ID"), lambda r: r.person.id, 84),
            Column(tr("Department"), lambda r: r.person.department, 116),
            Column(
                tr("Checks in by"),
                lambda r: self._ways(r) or tr("Nothing yet"),
                136,
                tone=lambda r: "muted" if self._ways(r) else "warn",
            ),
        ]

    def _ways(self, listed: Listed) -> str:
        if not listed.person.active:
            return tr("Deactivated")
        ways = {
            tr("Face"): listed.shots,
            tr("PIN"): listed.has_pin,
            tr("Badge"): listed.has_badge,
        }
        return ", ".join(way for way, held in ways.items() if held)

    def _note_change(self, topic: str) -> None:
        if topic != "people":
            return
        # Even while the page is hidden: an erased face must not linger in memory.
        self._portraits.forget()
        self._stale = True
        if self.isVisible():
            self._reload()
        else:
            self.card.show_person("")

    def _reload(self) -> None:
        """Read everything again, and keep the reader's place."""
        self._stale = False
        self._problem.say("")
        self._totals = {on: count_people(self._context.store, active=on) for on in (True, False)}
        department = self.department.currentData()
        self.department.clear()
        self.department.addItem(tr("All departments"), None)
        for name in departments(self._context.store):
            self.department.addItem(name, name)
        self.department.setCurrentIndex(max(self.department.findData(department), 0))
        self.department.setVisible(self.department.count() > 1)

        chosen, position = self._chosen, self.table.selected_row() or 0
        scrolled = self.table.verticalScrollBar().value()
        if (found := self._fill().find_near(chosen, position)) is not None:
            self.table.selectRow(found)
        elif find_person(self._context.store, chosen):
            self.card.show_person(chosen)
        else:
            self._choose_first()
        self.table.verticalScrollBar().setValue(scrolled)

    def _search(self) -> None:
        self._typing.stop()
        self._fill()
        self.table.scrollToTop()
        self._choose_first()

    def _choose_first(self) -> None:
        if self._rows.rows:
            self.table.selectRow(0)
        else:
            self._chosen = ""
            self.card.show_person("")

    def _fill(self) -> Roster:
        store, active = self._context.store, self._status.current == 0
        text, department = self.search.text(), self.department.currentData()
        roster = Roster(store, text, department, active)
        self._rows.show(roster)
        everyone = self._totals[active]
        count = (tr("{} active") if active else tr("{} deactivated")).format(show_number(everyone))
        part = tr("{} of {}").format(show_number(len(roster)), count)
        self.subtitle.setText(count if len(roster) == everyone else part)
        if everyone:
            title, advice = tr("Nobody matches"), tr("Try a part of the name, or an ID.")
        elif active:
            title = tr("Nobody here yet")
            advice = tr("Add a new person, import a roster, or enroll a folder of photos.")
        else:
            title = tr("Nobody is deactivated")
            advice = tr("Deactivate someone who leaves. Their time records stay.")
        self._empty.title.setText(title)
        self._empty.advice.setText(advice)
        return roster

    def _show_chosen(self) -> None:
        if (position := self.table.selected_row()) is not None:
            self._chosen = self._rows.rows[position].person.id
            self.card.show_person(self._chosen)

    def _show_problem(self, text: str) -> None:
        self._problem.say(text, "warn")

    def _import_roster(self) -> None:
        from facedesk.gui.pages.importing.dialog import import_roster

        import_roster(self, self._context)

    def _show_imports(self) -> None:
        from facedesk.gui.pages.importing.history import HistoryDialog

        HistoryDialog(self, self._context).ask()

    def _give_pins(self) -> None:
        from facedesk.gui.pages.people.slips import give_pin_slips

        give_pin_slips(self, self._context, self.department.currentData())
