"""What the Check-in panel shows between people: the clock and, outside the kiosk, today's list."""

from typing import Final

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from facedesk.core.checkin.recording import RecentPunch, today
from facedesk.core.people.roster import count_people
from facedesk.core.records.punch import Direction
from facedesk.core.system.language import later, show_date, show_time, tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.pictures import avatar
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label, restyle
from facedesk.gui.widgets.theme import Tone

_WAYS: Final = {
    Direction.IN: later("In {}"),
    Direction.ARRIVAL: later("In {}"),
    Direction.BREAK: later("Break {}"),
    Direction.OUT: later("Out {}"),
    None: later("Seen {}"),
}


class Lobby(QWidget):
    pin_requested = Signal()
    visitor_requested = Signal()
    admin_requested = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._sees_faces = context, True
        self._organisation = Label(role="heading", tone="accent", wrap=True)
        self._time = Label(role="display")
        self._date = Label(role="muted", wrap=True)
        self._rows: Rows[RecentPunch] = Rows(
            [
                Column(
                    "", lambda e: e.person.name, picture=lambda e: avatar(e.person.name, None, 30)
                ),
                Column("", _punch_text, 96, True, _punch_tone),
            ]
        )
        self._enroll = Button(
            tr("Enroll someone"), lambda: context.enroll_requested.emit(""), icon="user-plus"
        )
        self._empty = EmptyState("door", tr("Nobody yet today"), "", self._enroll)
        table = Table(self._rows, self._empty)
        table.horizontalHeader().hide()
        table.setAccessibleName(tr("Today"))
        table.setSelectionMode(Table.SelectionMode.NoSelection)
        table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._today = boxed(column(10, Label(tr("Today"), "strong"), table, gap=4))
        self._invitation = Label(role="lead", tone="muted", wrap=True)
        self._welcome = boxed(
            column(STRETCH, Label(tr("Welcome"), "figure"), self._invitation, STRETCH, gap=4)
        )
        admin = Button(tr("Admin"), self.admin_requested.emit, icon="lock-simple", kind="quiet")
        self._admin = boxed(row(STRETCH, admin, STRETCH))
        ways = (
            Button(tr("ID and PIN"), self.pin_requested.emit, icon="dots-nine"),
            Button(tr("Visitor"), self.visitor_requested.emit, icon="identification-badge"),
        )
        for way in ways:
            way.setProperty("large", True)
        heading = column(self._organisation, self._time, self._date, gap=0)
        self.setLayout(
            column(heading, (self._today, 1), (self._welcome, 1), row(*ways), self._admin)
        )
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self._tick)
        timer.start()
        context.changed.connect(self._refresh)
        self.set_kiosk(False)

    def set_kiosk(self, kiosk: bool, with_admin: bool = True) -> None:
        self._today.setVisible(not kiosk)
        self._welcome.setVisible(kiosk)
        self._admin.setVisible(kiosk and with_admin)
        restyle(self._time, "role", "giant" if kiosk else "display")
        restyle(self._date, "role", "lead" if kiosk else "muted")
        restyle(self._organisation, "role", "title" if kiosk else "heading")
        self._refresh()

    def set_sees_faces(self, sees: bool) -> None:
        self._sees_faces = sees
        self._invitation.setText(self._what_to_do())

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _tick(self) -> None:
        if show_time(self._context.now().astimezone(self._context.zone)) != self._time.text():
            self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        context = self._context
        now = context.now().astimezone(context.zone)
        self._organisation.setText(context.settings.organisation)
        self._organisation.setVisible(bool(context.settings.organisation))
        self._time.setText(show_time(now))
        self._date.setText(show_date(now, "MMMMEEEEd"))
        self._invitation.setText(self._what_to_do())
        entries = [] if self._today.isHidden() else today(context.store, now)
        if entries != self._rows.rows:
            self._rows.show(entries)
        if not entries:
            anyone = count_people(context.store) > 0
            self._enroll.setVisible(not anyone)
            self._empty.advice.setText(
                tr("People appear here as they check in.")
                if anyone
                else tr("Enroll the first person. It takes a minute.")
            )

    def _what_to_do(self) -> str:
        settings = self._context.settings
        if not self._sees_faces:
            return tr("Use your ID and PIN, or your badge.")
        if settings.recognition == "id-then-face":
            return tr("Enter your ID, then look at the camera.")
        return {
            "in-out": tr("Look at the camera to check in or out."),
            "out-only": tr("Look at the camera to check out."),
        }.get(settings.desk_mode, tr("Look at the camera to check in."))


def _punch_text(recent: RecentPunch) -> str:
    return tr(_WAYS[recent.punch.direction]).format(show_time(recent.punch.local))


def _punch_tone(recent: RecentPunch) -> Tone:
    direction = recent.punch.direction
    return "warn" if direction is None else "muted" if direction.leaves else "good"
