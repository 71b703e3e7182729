"""The notices across the top of the window."""

from typing import Final

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.system.language import tr
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.layout import row
from facedesk.gui.widgets.theme import Tone

_MOST_NOTICES: Final = 3


class Notices(QWidget):
    """They stay until dismissed, and are kept back while the public is looking."""

    dismiss_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._texts: list[str] = []
        self._public = False
        dismiss = Button(tr("Dismiss"), self.dismiss_requested.emit, kind="quiet")
        self._banner = Banner("", "warn", dismiss)
        self.setLayout(row(self._banner))
        self.setContentsMargins(16, 16, 16, 0)
        self.hide()

    def add(self, text: str, tone: Tone) -> None:
        self._texts = [*(old for old in self._texts if old != text), text][-_MOST_NOTICES:]
        self._banner.say("\n".join(self._texts), tone)
        self.setVisible(not self._public)

    def clear(self) -> None:
        self._texts.clear()
        self.hide()

    def set_public(self, public: bool) -> None:
        self._public = public
        self.setVisible(bool(self._texts) and not public)
