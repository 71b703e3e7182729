"""The result card, readable from two metres."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from facedesk.core.checkin.results import Offer, Result
from facedesk.core.system.language import speaking
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import clear, column, follow_language, row
from facedesk.gui.widgets.text import Label, restyle


class ResultCard(QFrame):
    changed = Signal()
    used = Signal()
    """One of its buttons has been pressed."""

    def __init__(self) -> None:
        super().__init__()
        self.result: Result | None = None
        self._followed: Result | None = None
        self._glyph = Glyph("check", size=80, disc=True)
        self._status = Label(role="lead", wrap=True)
        self._headline = Label(role="display", wrap=True)
        self._detail = Label(role="heading", tone="muted", wrap=True)
        self._answers, self._offers = row(), row()
        words = column(self._status, self._headline, self._detail, gap=0)
        heading = row(self._glyph, (words, 1), gap=18)
        self.setLayout(column(heading, self._answers, self._offers, margin=18))
        self.hide()

    def follow(self, result: Result | None, room: int) -> None:
        """Show the desk's result if it is a new one, as large as `room` pixels of width allow."""
        if result is not self._followed:
            self._followed = result
            if result:
                self._present(result, room)
            else:
                self.dismiss()

    def dismiss(self) -> None:
        self.result = None
        self.hide()
        self.changed.emit()

    def _present(self, result: Result, room: int) -> None:
        self.result = result
        with speaking(result.language):
            follow_language(self, self._status, self._headline, self._detail)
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
        clear(self._answers)
        clear(self._offers)
        for answer in result.answers:
            take = partial(self._take, answer)
            button = Button(answer.text, take, icon=answer.icon, kind="primary", icon_size=28)
            button.setProperty("answer", True)
            self._answers.addWidget(button, 1)
        for offer in result.offers:
            take = partial(self._take, offer)
            self._offers.addWidget(
                Button(offer.text, take, kind="quiet" if result.answers else "plain")
            )
        self.show()
        self.changed.emit()

    def _take(self, offer: Offer) -> None:
        self.used.emit()
        offer.act()
