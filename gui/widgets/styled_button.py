"""The look of a button. Pages use `Button`, which also shows what went wrong in a dialog."""

from typing import Final, Literal

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QPushButton

from facedesk.gui.widgets.icons import icon_pixmap
from facedesk.gui.widgets.theme import Colours, colours

Kind = Literal["plain", "primary", "danger", "quiet", "key"]

_INKS: Final = {"primary": "on_accent", "danger": "bad", "quiet": "accent"}


class StyledButton(QPushButton):
    """A button whose icon follows the theme."""

    def __init__(
        self, text: str, *, icon: str = "", kind: Kind = "plain", icon_size: int = 20
    ) -> None:
        super().__init__()
        self._icon, self._ink = icon, _INKS.get(kind, "text")
        self._icon_size = icon_size
        self.is_busy = False
        self._drawn_for: tuple[Colours, int] | None = None
        self.setText(text)
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def set_busy(self, busy: bool) -> None:
        """Take no second press while what the first asked for is being saved."""
        self.is_busy = busy
        self.setEnabled(not busy)

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))
        self._draw_icon()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw_icon()
        super().changeEvent(event)

    def _draw_icon(self) -> None:
        size, gap = self._icon_size, 4 if self.text() else 0
        if self._icon and self._drawn_for != (colours(), gap):
            self._drawn_for = (colours(), gap)
            icon = QIcon(icon_pixmap(self._icon, self._ink, size, gap=gap))
            icon.addPixmap(icon_pixmap(self._icon, "muted", size, gap=gap), QIcon.Mode.Disabled)
            self.setIcon(icon)
            self.setIconSize(QSize(size + gap, size))
