"""The result card, readable from two metres."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from facedesk.gui.services.sound import Chime
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import clear, column, row
from facedesk.gui.widgets.text import Label, restyle
from facedesk.gui.widgets.theme import Tone


@dataclass(frozen=True, slots=True)
class Result:
    """What a card says, what it offers, and for how many seconds."""

    tone: Tone
    icon: str
    status: str
    headline: str
    detail: str = ""
    offers: tuple[tuple[str, Callable[[], object]], ...] = ()
    chime: Chime | None = None
    seconds: float = 6


class ResultCard(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.result: Result | None = None
        self._glyph = Glyph("check", size=80, disc=True)
        self._status = Label(role="lead", wrap=True)
        self._headline = Label(role="display", wrap=True)
        self._detail = Label(role="heading", tone="muted", wrap=True)
        self._offers = row()
        words = column(self._status, self._headline, self._detail, gap=0)
        self.setLayout(column(row(self._glyph, (words, 1), gap=18), self._offers, margin=18))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.dismiss)
        self.hide()

    def present(self, result: Result, room: int) -> None:
        """Show a result, as large as `room` pixels of width allow."""
        self.result = result
        restyle(self, "tone", result.tone)
        self._glyph.set(result.icon, result.tone)
        self._glyph.setFixedSize(*[120 if room > 900 else 80] * 2)
        self._status.setText(result.status)
        self._status.set_tone(result.tone)
        restyle(self._status, "role", "figure" if room > 900 else "lead")
        self._headline.setText(result.headline)
        each = (room - 160) / max(len(result.headline), 12)
        size = (
            "giant" if each > 44 else "display" if each > 22 else "figure" if each > 8 else "strong"
        )
        restyle(self._headline, "role", size)
        self._detail.setText(result.detail)
        self._detail.setVisible(bool(result.detail))
        clear(self._offers)
        for text, act in result.offers:
            self._offers.addWidget(Button(text, partial(self._take, act)))
        self._timer.start(round(result.seconds * 1000))
        self.show()
        self.changed.emit()

    def dismiss(self) -> None:
        self.result = None
        self._timer.stop()
        self.hide()
        self.changed.emit()

    def _take(self, act: Callable[[], object]) -> None:
        self.dismiss()
        act()
