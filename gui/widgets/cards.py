"""The surfaces that pages are made of."""

from typing import Final

from PySide6.QtWidgets import QFrame, QWidget

from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import STRETCH, Part, column, row
from facedesk.gui.widgets.text import Label, restyle
from facedesk.gui.widgets.theme import Tone

TONE_ICONS: Final[dict[Tone, str]] = {
    "accent": "info",
    "good": "check-circle",
    "warn": "warning",
    "bad": "warning-octagon",
    "muted": "info",
}


class Page(QWidget):
    """A full page: a title with `actions` to its right, and `body`, a column to add to."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        super().__init__()
        self.subtitle = Label(subtitle, "muted", wrap=True)
        self.actions_row = row()
        self.body = column(gap=16)
        heading = column(Label(title, "title"), self.subtitle, gap=0)
        self.setLayout(column(row((heading, 1), self.actions_row), (self.body, 1), margin=24))

    def add_actions(self, *buttons: QWidget) -> None:
        for button in buttons:
            self.actions_row.addWidget(button)


class Card(QFrame):
    """A raised surface that holds a column, `body`."""

    def __init__(self, *parts: Part, title: str = "", margin: int = 20) -> None:
        super().__init__()
        heading = [Label(title, "heading")] if title else []
        self.body = column(*heading, *parts, margin=margin)
        self.setLayout(self.body)


class Stat(Card):
    """One large figure, `value`, under its caption."""

    def __init__(
        self, caption: str, value: str = "", icon: str = "", tone: Tone = "accent"
    ) -> None:
        super().__init__(margin=14)
        self.value = Label(value, "title")
        glyph = [Glyph(icon, tone, 44, disc=True)] if icon else []
        words = column(Label(caption, "caption"), self.value, gap=0)
        self.body.addLayout(row(*glyph, (words, 1), gap=12))


class Banner(QFrame):
    """A notice within a page. It is hidden while it has nothing to say."""

    def __init__(self, text: str = "", tone: Tone = "accent", *buttons: QWidget) -> None:
        super().__init__()
        self._glyph = Glyph("info")
        self._label = Label(wrap=True)
        self.setLayout(row(self._glyph, (self._label, 1), *buttons, margin=12))
        self.say(text, tone)

    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, tone: Tone = "accent") -> None:
        self._glyph.set(TONE_ICONS[tone], tone)
        self._label.setText(text)
        restyle(self, "tone", tone)
        # Shown with no parent, it would be a window of its own.
        if not text or self.parentWidget():
            self.setVisible(bool(text))


class EmptyState(QWidget):
    """Stands where there is nothing to show yet, and says what to do next."""

    def __init__(self, icon: str, title: str, advice: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self.glyph = Glyph(icon, "accent", 64, disc=True)
        self.title = Label(title, "heading", wrap=True, centred=True)
        self.advice = Label(advice, "muted", wrap=True, centred=True)
        self.setLayout(
            column(
                STRETCH,
                row(STRETCH, self.glyph, STRETCH),
                4,
                self.title,
                self.advice,
                8,
                row(STRETCH, *buttons, STRETCH),
                STRETCH,
                gap=6,
                margin=16,
            )
        )
