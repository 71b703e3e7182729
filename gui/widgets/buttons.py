"""Buttons."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout

from facedesk.core.system.errors import UserError
from facedesk.gui.widgets.dialogs import show_error
from facedesk.gui.widgets.styled_button import Kind, StyledButton

__all__ = ["Button", "Kind", "Segments"]


class Button(StyledButton):
    """A `UserError` from `on_click` is shown to the user."""

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        *,
        icon: str = "",
        kind: Kind = "plain",
        icon_size: int = 20,
    ) -> None:
        super().__init__(text, icon=icon, kind=kind, icon_size=icon_size)
        self._on_click = on_click
        self.clicked.connect(self._act)

    def _act(self) -> None:
        try:
            if self._on_click:
                self._on_click()
        except (UserError, OSError) as error:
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
