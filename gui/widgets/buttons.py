"""Buttons."""

from collections.abc import Callable, Sequence
from typing import Final, Literal

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QPushButton

from facedesk.core.system.errors import UserError
from facedesk.gui.widgets.icons import icon_pixmap
from facedesk.gui.widgets.theme import Colours, colours

Kind = Literal["plain", "primary", "danger", "quiet", "key"]

_INKS: Final = {"primary": "on_accent", "danger": "bad", "quiet": "accent"}


class Button(QPushButton):
    """A button whose icon follows the theme. A `UserError` from `on_click` is shown to the user."""

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        *,
        icon: str = "",
        kind: Kind = "plain",
    ) -> None:
        super().__init__()
        self._icon, self._ink, self._on_click = icon, _INKS.get(kind, "text"), on_click
        self._drawn_for: tuple[Colours, int] | None = None
        self.setText(text)
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._act)

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))
        self._draw_icon()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw_icon()
        super().changeEvent(event)

    def _draw_icon(self) -> None:
        gap = 4 if self.text() else 0
        if self._icon and self._drawn_for != (colours(), gap):
            self._drawn_for = (colours(), gap)
            icon = QIcon(icon_pixmap(self._icon, self._ink, gap=gap))
            icon.addPixmap(icon_pixmap(self._icon, "muted", gap=gap), QIcon.Mode.Disabled)
            self.setIcon(icon)
            self.setIconSize(QSize(20 + gap, 20))

    def _act(self) -> None:
        try:
            if self._on_click:
                self._on_click()
        except (UserError, OSError) as error:
            # Dialogs are made of buttons.
            from facedesk.gui.widgets.dialogs import show_error

            show_error(self, error)


class Segments(QFrame):
    """A row of choices of which exactly one is on. `chosen` carries its position."""

    chosen = Signal(int)

    def __init__(self, choices: Sequence[str]) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        line = QHBoxLayout(self)
        line.setContentsMargins(3, 3, 3, 3)
        line.setSpacing(2)
        for position, choice in enumerate(choices):
            button = Button(choice)
            button.setCheckable(True)
            button.setChecked(position == 0)
            self._group.addButton(button, position)
            line.addWidget(button)
        self._group.idClicked.connect(self.chosen)

    @property
    def current(self) -> int:
        return self._group.checkedId()

    def choose(self, position: int) -> None:
        self._group.button(position).setChecked(True)
        self.chosen.emit(position)
