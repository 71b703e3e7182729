"""On-screen keys, for a touch screen with no keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QStackedWidget, QWidget

from facedesk.core.system.language import tr
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.layout import boxed, column, row
from facedesk.gui.widgets.text import Field


def _key(text: str, on_click: Callable[[], object], name: str = "", icon: str = "") -> Button:
    key = Button(text, on_click, icon=icon, kind="key")
    key.setAccessibleName(name)
    key.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return key


class Letters(QWidget):
    """Types into whichever of `fields` has the focus. Each word starts with a capital."""

    def __init__(self, *fields: QLineEdit) -> None:
        super().__init__()
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self._fields = fields
        self._capitals = False
        self._keys: list[Button] = []
        lines = ("1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm-")
        rows = [row(*map(self._letter, line), gap=3) for line in lines]
        rows[-1].insertWidget(0, _key("", self._shift, tr("Shift"), "arrow-fat-up"))
        rows[-1].addWidget(_key("", self._erase, tr("Delete"), "backspace"))
        space = _key(tr("space"), partial(self._type, " "))
        ends = row((self._letter("-"), 1), (space, 5), (self._letter("."), 1), gap=3)
        self.setLayout(column(*rows, ends, gap=4))
        for field in fields:
            field.textChanged.connect(self._follow)
            field.installEventFilter(self)
        self._follow("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._follow(self._field.text())
        return False

    @property
    def _field(self) -> QLineEdit:
        focus = self.window().focusWidget()
        return next((field for field in self._fields if field is focus), self._fields[0])

    def _letter(self, letter: str) -> Button:
        self._keys.append(_key(letter, partial(self._type, letter)))
        return self._keys[-1]

    def _type(self, letter: str) -> None:
        self._field.insert(letter.upper() if self._capitals else letter)

    def _erase(self) -> None:
        self._field.backspace()

    def _shift(self) -> None:
        self._set_capitals(not self._capitals)

    def _follow(self, text: str) -> None:
        self._set_capitals(text[-1:] in ("", " "))

    def _set_capitals(self, capitals: bool) -> None:
        self._capitals = capitals
        for key in self._keys:
            key.setText(key.text().upper() if capitals else key.text().lower())


class Keypad(QWidget):
    """Digits by touch, and anything by keyboard, into `field`."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        self.field = Field()
        self.field.setProperty("role", "code")
        self.field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.field.setMaxLength(200)
        self.field.returnPressed.connect(self._enter)
        self.setFocusProxy(self.field)

        keys = [_key(digit, partial(self.field.insert, digit)) for digit in "1234567890"]
        keys.insert(9, _key("", self.field.backspace, tr("Delete"), "backspace"))
        keys.append(Button(tr("OK"), self._enter, kind="primary"))
        grid = QGridLayout()
        grid.setSpacing(8)
        grid.setContentsMargins(0, 0, 0, 0)
        for position, key in enumerate(keys):
            key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            grid.addWidget(key, *divmod(position, 3))
        self._keys = QStackedWidget()
        self._keys.addWidget(boxed(grid))
        self.setLayout(column(self.field, self._keys))

    def switch_keys(self) -> None:
        """Go from digits to letters, or back."""
        if self._keys.count() == 1:
            enter = Button(tr("OK"), self._enter, kind="primary")
            self._keys.addWidget(boxed(column(Letters(self.field), enter, gap=8)))
        self._keys.setCurrentIndex(1 - self._keys.currentIndex())

    def ask_for(self, what: str, *, secret: bool) -> None:
        """Start again, empty."""
        modes = QLineEdit.EchoMode
        self.field.setText("")
        self.field.setEchoMode(modes.Password if secret else modes.Normal)
        self.field.setPlaceholderText(what)
        self.field.setAccessibleName(what)
        self._keys.setCurrentIndex(0)
        self.field.setFocus()

    def _enter(self) -> None:
        if text := self.field.text():
            # Unlike clear(), this leaves nothing for the next person to undo.
            self.field.setText("")
            self.entered.emit(text)
