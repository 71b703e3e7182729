"""The controls that set-up and the Settings page share."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Final
from zoneinfo import available_timezones

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QRegularExpressionValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QCompleter, QLayout, QSpinBox, QWidget

from facedesk.core.people.operators import change_own_pin, set_admin_pin
from facedesk.core.people.pins import LONGEST_PIN, SHORTEST_PIN, check_pin_form
from facedesk.core.records.settings import Value, limits
from facedesk.core.site.settings import change_settings
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog, show_error
from facedesk.gui.widgets.layout import STRETCH, column, form, row, scrolling
from facedesk.gui.widgets.text import Field, Label

_CONTROL_WIDTH: Final = 300


class Choice(QComboBox):
    """A drop-down that scrolling the page past it cannot change."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Number(QSpinBox):
    """A number that scrolling the page past it cannot change."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ZoneChoice(Choice):
    """Every time zone, found by typing any part of its name."""

    def __init__(self, zone: str) -> None:
        super().__init__()
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        zones = sorted(available_timezones() - {"localtime", "Factory"})
        self.addItems([name.replace("_", " ") for name in zones])
        if completer := self.completer():
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.show_zone(zone)

    @property
    def zone(self) -> str:
        return "_".join(self.currentText().split())

    def show_zone(self, zone: str) -> None:
        name = zone.replace("_", " ")
        self.setCurrentIndex(self.findText(name))
        self.setEditText(name)


class NewPin(QWidget):
    """A PIN, typed twice. An `optional` one may be left blank."""

    def __init__(self, optional: bool = False) -> None:
        super().__init__()
        self._optional = optional
        digits = tr("{} to {} digits").format(SHORTEST_PIN, LONGEST_PIN)
        digits = tr("Leave blank to keep it") if optional else digits
        self._first, self._again = Field(digits, secret=True), Field(secret=True)
        for field in (self._first, self._again):
            field.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]*"), self))
            field.setInputMethodHints(field.inputMethodHints() | Qt.InputMethodHint.ImhDigitsOnly)
        self.setLayout(form((tr("New PIN"), self._first), (tr("Once more"), self._again)))
        self.setFocusProxy(self._first)

    def value(self) -> str:
        """Return the PIN, or raise `UserError`."""
        if self._first.text() or not self._optional:
            check_pin_form(self._first.text())
        if self._again.text() != self._first.text():
            self._again.selectAll()
            self._again.setFocus()
            raise UserError(tr("The two PINs differ. Type the same one twice."))
        return self._first.text()


class AdminPinDialog(Dialog):
    """Makes the site's first admin, and signs them in."""

    def __init__(self, parent: QWidget, context: Context) -> None:
        pin = NewPin()
        text = tr("The kiosk shows only the check-in screen until this PIN is entered.")
        super().__init__(parent, tr("Choose an admin PIN"), pin, text=text)
        self.add_cancel()
        context.jobs.add_write(
            self,
            tr("Set PIN"),
            lambda: partial(set_admin_pin, pin=pin.value()),
            partial(setattr, context, "operator"),
        )


class OwnPinDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        pin = NewPin()
        text = tr("Choose one that is hard to guess: no repeats, and no runs such as 1234.")
        super().__init__(parent, tr("Change your PIN"), pin, text=text)
        self.add_cancel()
        context.jobs.add_write(
            self, tr("Set PIN"), lambda: partial(change_own_pin, pin=pin.value())
        )


def explained(title: str, advice: str | Label, control: QWidget) -> QLayout:
    """Lay out one setting: what it is and does on the left, and its control on the right."""
    note = Label(advice, "muted", wrap=True) if isinstance(advice, str) else advice
    control.setAccessibleName(title)
    control.setFixedWidth(_CONTROL_WIDTH)
    return row((column(2, Label(title, "strong"), note, 2, gap=2), 1), control, gap=32)


class Section(QWidget):
    """A tab whose controls save at once, and follow changes made elsewhere.

    Each control's object name is the key of its setting.
    """

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self._shows: dict[str, Callable[[Value], object]] = {}
        self._saving: dict[str, object] = {}
        context.changed.connect(self._follow)

    def hold(self, *cards: QWidget) -> None:
        self.setLayout(column(14, scrolling(column(*cards, STRETCH))))

    @property
    def is_busy(self) -> bool:
        return bool(self._saving)

    def save(self, name: str, value: object) -> None:
        def ended(error: Exception | None) -> None:
            if name in self._saving and self._saving[name] == value:
                del self._saving[name]
            # First, or the control would offer the same value again as it loses the focus.
            self.show_saved()
            if error:
                show_error(self, error)
            else:
                self.context.notify(tr("Saved."))

        if value != self._saving.get(name, getattr(self.context.settings, name)):
            self._saving[name] = value
            write = partial(change_settings, **{name: value})
            self.context.jobs.write(write, lambda _: ended(None), parent=self, failed=ended)

    def bind(self, name: str, control: QWidget, show: Callable[[Value], object]) -> None:
        control.setObjectName(name)
        self._shows[name] = show
        show(getattr(self.context.settings, name))

    def text(self, name: str) -> Field:
        field = Field()
        self.bind(name, field, lambda value: field.setText(str(value)))
        field.editingFinished.connect(lambda: self.save(name, field.text()))
        return field

    def choice(self, name: str, labels: Mapping[Value, str]) -> Choice:
        choice = Choice()
        for value, label in labels.items():
            choice.addItem(label, value)

        def show(value: Value) -> None:
            if choice.findData(value) < 0:
                choice.addItem(str(value), value)
            choice.setCurrentIndex(choice.findData(value))

        self.bind(name, choice, show)
        choice.activated.connect(lambda: self.save(name, choice.currentData()))
        return choice

    def number(self, name: str, unit: str) -> Number:
        number = Number(suffix=f" {unit}")
        number.setKeyboardTracking(False)
        number.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        number.setRange(*limits(name))
        self.bind(name, number, lambda value: number.setValue(int(value)))
        number.valueChanged.connect(lambda value: self.save(name, value))
        return number

    def switch(
        self, name: str, label: str, may_turn_off: Callable[[], bool] = lambda: True
    ) -> QCheckBox:
        switch = QCheckBox(label)
        self.bind(name, switch, lambda value: switch.setChecked(bool(value)))

        def turn(on: bool) -> None:
            if on or may_turn_off():
                self.save(name, on)
            else:
                switch.setChecked(True)

        switch.clicked[bool].connect(turn)  # type: ignore[index]
        return switch

    def show_saved(self) -> None:
        for name, show in self._shows.items():
            if name not in self._saving:
                show(getattr(self.context.settings, name))

    def _follow(self, topic: str) -> None:
        if topic == "settings":
            self.show_saved()
