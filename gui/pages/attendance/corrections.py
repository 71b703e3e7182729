"""The dialogs that add, change and void punches."""

from collections.abc import Callable
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from PySide6.QtWidgets import QComboBox, QWidget

from facedesk.core.exchange.reading.times import read_time
from facedesk.core.hours import corrections
from facedesk.core.hours.fixes import likelier_time
from facedesk.core.hours.periods import closed_periods
from facedesk.core.hours.stays import Stay
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction, Punch
from facedesk.core.records.text import check_text
from facedesk.core.site.opening import Store
from facedesk.core.site.settings import Rulebook
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import later, show_date, show_moment, show_time, tr
from facedesk.gui.pages.attendance.asking import AuthorField, PersonField
from facedesk.gui.pages.attendance.tables import Tables
from facedesk.gui.pages.common.dates import DateField
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import STRETCH, form, row
from facedesk.gui.widgets.table import Table
from facedesk.gui.widgets.text import Field, Label


def closed_notice(context: Context, day: date) -> str:
    if any(day in period.days for period in closed_periods(context.store)):
        return tr("This day's pay period is closed. A change becomes an adjustment in the next.")
    return ""


class CorrectionDialog(Dialog):
    """Asks why, and saves. It voids `old`, if there is one."""

    def __init__(self, parent: QWidget, context: Context, title: str, old: Punch | None) -> None:
        super().__init__(parent, title)
        self.context, self.old = context, old
        self._reason = Field(tr("For example: forgot to check out"))
        self._author = AuthorField(context, self)
        self.add_cancel()

    def lay_out(self, *fields: tuple[str, QWidget]) -> None:
        self.body.addLayout(form(*fields, (tr("Reason"), self._reason), *self._author.rows))
        self.body.addWidget(
            Label(tr("The history keeps the original, with who, when and why."), "caption")
        )

    def write(self, new: Punch | None) -> Callable[[Store], None]:
        old, signed = self.old, (self._author.text(), self._reason.text(), self.context.now())
        return lambda store: corrections.correct(store, old, new, *signed)


class PunchDialog(CorrectionDialog):
    """Adds a punch or, given `old`, changes one."""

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
        self._who = PersonField(context, person)
        self._who.setEnabled(person is None)
        self._date = DateField(tr("Date"), day)
        self._time = Field(tr("For example: 17:30"), f"{old.local:%H:%M:%S}" if old else "")
        self._direction = QComboBox()
        for value, words in Tables(context, self).directions.items():
            self._direction.addItem(words, value.value)
        self._direction.setCurrentIndex(self._direction.findData(direction.value))
        self.lay_out(
            *self._who.rows,
            (tr("Date"), self._date),
            (tr("Time"), self._time),
            (tr("Direction"), self._direction),
        )
        context.jobs.add_write(self, tr("Save"), lambda: self.write(self._questioned()))
        (self._time if person else self._who).setFocus()

    def _questioned(self) -> Punch:
        """Return the punch as typed, or as meant if it would put an out before its in."""
        store, now, person = self.context.store, self.context.now(), self._who.person()
        zone = self.old.zone if self.old else Rulebook(store).on(self._date.day).timezone
        written = f"{self._date.day} {check_text(self._time.text(), later('Time'))}"
        way = Direction(self._direction.currentData())
        time = read_time(written, ZoneInfo(zone), None)
        typed = corrections.manual_punch(person.id, time, zone, way, now)
        meant = way is not Direction.ARRIVAL and likelier_time(store, typed, self.old, now)
        if not meant:
            return typed
        shown = show_time(meant) if meant.date() == time.date() else show_moment(meant)
        text = tr("At {}, the check-out would come before its check-in.").format(show_time(time))
        question = Dialog(self, tr("Did you mean {}?").format(shown), text=text, tone="warn")
        chosen = [meant]
        question.add_cancel()
        question.add_action(
            tr("Keep {}").format(show_time(time)), lambda: chosen.append(time), "plain"
        )
        question.add_action(tr("Use {}").format(shown))
        if not question.ask():
            raise UserError(tr("Nothing was saved. Check the time."))
        return corrections.manual_punch(person.id, chosen[-1], zone, way, now)


class DayDialog(Dialog):
    """One person's punches around a day, and what has been done to them."""

    def __init__(
        self, parent: QWidget, context: Context, person: Person, day: date, stay: Stay | None = None
    ) -> None:
        super().__init__(parent, f"{person.name} · {show_date(day, 'yMMMEd')}", width=800)
        self._context, self._person, self._day, self._stay = context, person, day, stay
        self._tables = Tables(context, self)
        self._punches, self._history = self._tables.punches(), self._tables.history(names=False)
        self._table = Table(self._punches, Label(tr("No punches"), "muted", centred=True))
        self._table.setMinimumHeight(190)
        self._table.activated.connect(self._change)
        self._table.selectionModel().selectionChanged.connect(self._enable)
        self._needing_a_punch = (
            Button(tr("Change"), self._change, icon="pencil-simple"),
            Button(tr("Void"), self._void, icon="prohibit", kind="danger"),
        )
        add = Button(tr("Add punch"), self._add, icon="plus")
        past = Table(self._history, Label(tr("No corrections"), "muted", centred=True))
        past.setFixedHeight(134)
        self.body.addWidget(Banner(closed_notice(context, day)))
        self.body.addWidget(self._table, 1)
        self.body.addLayout(row(add, *self._needing_a_punch, STRETCH))
        self.body.addWidget(past)
        self.add_action(tr("Done"))
        self._load()

    def _load(self) -> None:
        # The next day too: a night shift ends on it.
        days, store = Days(self._day, self._day + timedelta(1)), self._context.store
        self._punches.show(corrections.standing(store, days, self._person.id))
        self._history.show(corrections.history(store, days, self._person.id))
        self._enable()

    def _selected(self) -> Punch | None:
        place = self._table.selected_row()
        return None if place is None else self._punches.rows[place]

    def _enable(self) -> None:
        for button in self._needing_a_punch:
            button.setEnabled(self._selected() is not None)

    def _add(self) -> None:
        stay = self._stay
        direction = Direction.OUT if stay and stay.began and not stay.ended else Direction.IN
        PunchDialog(self, self._context, self._person, self._day, direction).ask()
        self._load()

    def _change(self) -> None:
        if old := self._selected():
            ends_the_stay = self._stay is not None and self._stay.ended == old.time.timestamp()
            direction = old.direction or (Direction.OUT if ends_the_stay else Direction.IN)
            PunchDialog(self, self._context, self._person, old.local.date(), direction, old).ask()
            self._load()

    def _void(self) -> None:
        if old := self._selected():
            dialog = CorrectionDialog(self, self._context, tr("Void a punch"), old)
            dialog.lay_out((tr("Punch"), Label(self._tables.punch(old), "strong")))
            self._context.jobs.add_write(
                dialog, tr("Void"), lambda: dialog.write(None), kind="danger"
            )
            dialog.ask()
            self._load()
