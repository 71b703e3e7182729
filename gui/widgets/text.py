"""Text that is always shown as typed, never read as markup."""

from html import escape
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QSizePolicy, QWidget

from facedesk.gui.widgets.theme import Tone

Role = Literal[
    "giant",
    "display",
    "figure",
    "title",
    "lead",
    "heading",
    "strong",
    "body",
    "muted",
    "caption",
    "pill",
]


def restyle(widget: QWidget, name: str, value: str) -> None:
    """Change a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def plain_tip(text: str) -> str:
    """Return a tooltip that shows `text` as typed."""
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>"


class Label(QLabel):
    """Plain text in one of the style sheet's roles."""

    def __init__(
        self,
        text: str = "",
        role: Role = "body",
        *,
        tone: Tone | None = None,
        wrap: bool = False,
        centred: bool = False,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)
        self.setProperty("tone", tone)
        self.setWordWrap(wrap)
        if wrap:
            # Otherwise one very long word would widen the window.
            self.setMinimumWidth(1)
        if centred:
            self.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def set_tone(self, tone: Tone | None) -> None:
        restyle(self, "tone", tone or "")


class Pill(Label):
    """A word or two of status on a tinted ground."""

    def __init__(self, text: str = "", tone: Tone = "muted") -> None:
        super().__init__(text, "pill", tone=tone, centred=True)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)


class Field(QLineEdit):
    """A line of input. Its placeholder also names it for a screen reader."""

    def __init__(self, placeholder: str = "", text: str = "", *, secret: bool = False) -> None:
        super().__init__(text)
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        if secret:
            self.setEchoMode(QLineEdit.EchoMode.Password)
