"""The dialogs that add, change and void punches."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QComboBox, QDateEdit, QWidget

from facedesk.core.exchange.reading.times import read_time
from facedesk.core.hours import corrections
from facedesk.core.hours.stays import Stay
from facedesk.core.people.roster import find_person, get_person, search_people
from facedesk.core.records.days import YEARS, Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction, Punch
from facedesk.core.records.text import check_text
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, tr
from facedesk.gui.pages.attendance.tables import Tables
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import STRETCH, form, row
from facedesk.gui.widgets.table import Table
from facedesk.gui.widgets.text import Field, Label


class DateField(QDateEdit):
    def __init__(self, name: str, day: date) -> None:
        super().__init__()
        self.setCalendarPopup(True)
        self.setDisplayFormat("d MMM yyyy")
        self.setKeyboardTracking(False)
        self.setDateRange(QDate(YEARS[0], 1, 1), QDate(YEARS[-1], 12, 31))
        self.setAccessibleName(name)
        self.day = day

    @property
    def day(self) -> date:
        chosen = self.date()
        return date(chosen.year(), chosen.month(), chosen.day())

    @day.setter
    def day(self, day: date) -> None:
        self.setDate(QDate(day.year, day.month, day.day))


class CorrectionDialog(Dialog):
    """Asks who and why, and saves. It voids `old`, if there is one."""

    def __init__(self, parent: QWidget, context: Context, title: str, old: Punch | None) -> None:
        super().__init__(parent, title)
        self.context, self.old = context, old
        self._reason = Field(tr("For example: forgot to check out"))
        self._author = Field()
        self.add_cancel()

    def lay_out(self, *fields: tuple[str, QWidget]) -> None:
        signed = ((tr("Reason"), self._reason), (tr("Your name"), self._author))
        self.body.addLayout(form(*fields, *signed))
        self.body.addWidget(
            Label(tr("The history keeps the original, with who, when and why."), "caption")
        )

    def save(self, new: Punch | None) -> None:
        signed = (self._author.text(), self._reason.text(), self.context.now())
        corrections.correct(self.context.store, self.old, new, *signed)
        self.context.refresh()


class PunchDialog(CorrectionDialog):
    """Adds a punch or, given `old`, changes one. No time is ever suggested for a new one."""

    def __init__(
        self,
        parent: QWidget,
        context: Context,
        person: Person | None,
        day: date,
        direction: Direction = Direction.IN,
        old: Punch | None = None,
    ) -> None:
        title = tr("Change a punch") if old else tr("Add a punch")
        super().__init__(parent, context, title, old)
        self._id = Field(tr("ID, or search by name"), person.id if person else "")
        self._name = Label(person.name if person else "—", "strong", wrap=True)
        self._id.textChanged.connect(self._show_name)
        self._date = DateField(tr("Date"), day)
        self._time = Field(tr("For example: 17:30"), f"{old.local:%H:%M:%S}" if old else "")
        self._direction = QComboBox()
        for value, words in Tables(context, self).directions.items():
            self._direction.addItem(words, value.value)
        self._direction.setCurrentIndex(self._direction.findData(direction.value))
        self._id.setEnabled(person is None)
        self.lay_out(
            (tr("Person"), self._id),
            (tr("Name"), self._name),
            (tr("Date"), self._date),
            (tr("Time"), self._time),
            (tr("Direction"), self._direction),
        )
        self.add_action(tr("Save"), self._save)
        (self._time if person else self._id).setFocus()

    def _person(self) -> Person:
        """Return the person with the typed ID, or the only one whose name fits."""
        store, typed = self.context.store, check_text(self._id.text(), later("Person"))
        fitting = [] if find_person(store, typed) else search_people(store, typed, limit=2)
        return fitting[0].person if len(fitting) == 1 else get_person(store, typed)

    def _show_name(self) -> None:
        try:
            person = self._person()
        except UserError:
            fitting = search_people(self.context.store, self._id.text(), limit=3)
            self._name.setText(", ".join(f"{x.person.name} ({x.person.id})?" for x in fitting))
        else:
            self._name.setText(f"{person.name} ({person.id})")

    def _save(self) -> None:
        person = self._person()
        zone = self.old.zone if self.old else self.context.settings.timezone
        written = f"{self._date.day} {check_text(self._time.text(), later('Time'))}"
        time = read_time(written, ZoneInfo(zone), None)
        direction = Direction(self._direction.currentData())
        self.save(corrections.manual_punch(person.id, time, zone, direction, self.context.now()))


class DayDialog(Dialog):
    """One person's punches around a shift, and what has been done to them."""

    def __init__(self, parent: QWidget, context: Context, line: Stay) -> None:
        super().__init__(parent, f"{line.person.name} · {line.date:%A %d %B %Y}", width=800)
        self._context, self._line = context, line
        self._tables = Tables(context, self)
        self._punches, self._history = self._tables.punches(), self._tables.history(names=False)
        self._table = Table(self._punches, Label(tr("No punches"), "muted", centred=True))
        self._table.setMinimumHeight(226)
        self._table.activated.connect(self._change)
        self._table.selectionModel().selectionChanged.connect(self._enable)
        self._needing_a_punch = (
            Button(tr("Change"), self._change, icon="pencil-simple"),
            Button(tr("Void"), self._void, icon="prohibit", kind="danger"),
        )
        add = Button(tr("Add punch"), self._add, icon="plus")
        past = Table(self._history, Label(tr("No corrections"), "muted", centred=True))
        past.setFixedHeight(134)
        self.body.addWidget(self._table, 1)
        self.body.addLayout(row(add, *self._needing_a_punch, STRETCH))
        self.body.addWidget(past)
        self.add_action(tr("Done"))
        self._load()

    def _load(self) -> None:
        # The next day too: a night shift ends on it.
        days = Days(self._line.date, self._line.date + timedelta(1))
        store, person_id = self._context.store, self._line.person.id
        self._punches.show(corrections.standing(store, days, person_id))
        self._history.show(corrections.history(store, days, person_id))
        self._enable()

    def _selected(self) -> Punch | None:
        place = self._table.selected_row()
        return None if place is None else self._punches.rows[place]

    def _enable(self) -> None:
        for button in self._needing_a_punch:
            button.setEnabled(self._selected() is not None)

    def _add(self) -> None:
        line = self._line
        direction = Direction.OUT if line.start and not line.end else Direction.IN
        PunchDialog(self, self._context, line.person, line.date, direction).ask()
        self._load()

    def _change(self) -> None:
        if old := self._selected():
            ends_the_shift = self._line.end == old.time
            direction = old.direction or (Direction.OUT if ends_the_shift else Direction.IN)
            person = self._line.person
            PunchDialog(self, self._context, person, old.local.date(), direction, old).ask()
            self._load()

    def _void(self) -> None:
        if old := self._selected():
            dialog = CorrectionDialog(self, self._context, tr("Void a punch"), old)
            dialog.lay_out((tr("Punch"), Label(self._tables.punch(old), "strong")))
            dialog.add_action(tr("Void"), lambda: dialog.save(None), "danger")
            dialog.ask()
            self._load()
