"""The look: one accent colour, light and dark."""

import sys
from dataclasses import asdict, dataclass
from string import Template
from typing import Final, Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from facedesk.resources import RESOURCES

Tone = Literal["accent", "good", "warn", "bad", "muted"]

_FONT_PIXELS: Final = 14


@dataclass(frozen=True, slots=True)
class Colours:
    """Each tone has a strong colour for text and icons, and a soft one to go behind them."""

    window: str
    surface: str
    line: str
    edge: str
    text: str
    rail: str
    rail_text: str
    on_accent: str
    accent: str
    accent_hover: str
    accent_soft: str
    good: str
    good_soft: str
    warn: str
    warn_soft: str
    bad: str
    bad_soft: str
    muted: str
    muted_soft: str


LIGHT: Final = Colours(
    window="#f3f5f9",
    surface="#ffffff",
    line="#e2e6ee",
    edge="#c5ccda",
    text="#151b2b",
    rail="#131a2e",
    rail_text="#aab3c9",
    on_accent="#ffffff",
    accent="#3554d1",
    accent_hover="#2a45b5",
    accent_soft="#e8edfd",
    good="#0f7548",
    good_soft="#e0f5ea",
    warn="#8f5400",
    warn_soft="#fdf1d9",
    bad="#bd2637",
    bad_soft="#fde9eb",
    muted="#5a6479",
    muted_soft="#edf0f5",
)

DARK: Final = Colours(
    window="#0f131d",
    surface="#191f2d",
    line="#283043",
    edge="#3d475f",
    text="#eaeef7",
    rail="#090c14",
    rail_text="#9aa4bb",
    on_accent="#0c1226",
    accent="#8aa2ff",
    accent_hover="#a5b8ff",
    accent_soft="#232e55",
    good="#5bd69b",
    good_soft="#14352a",
    warn="#f3bd5c",
    warn_soft="#3b2e14",
    bad="#ff8c97",
    bad_soft="#421d25",
    muted="#9ca6bc",
    muted_soft="#232a3b",
)


def colours() -> Colours:
    """Return the colours in use. A widget that paints itself asks each time that it paints."""
    return DARK if QGuiApplication.palette().window().color().name() == DARK.window else LIGHT


def colour(name: str) -> QColor:
    """Return one field of `colours()`."""
    return QColor(getattr(colours(), name))


def apply_theme(choice: Literal["system", "light", "dark"]) -> None:
    """Dress the whole application. Widgets then get a `PaletteChange` event."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    if application.styleSheet() and wanted is colours():
        return
    apply_font()
    application.setPalette(_palette(wanted))
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    marks = (RESOURCES / "marks").as_posix()
    shade = "dark" if wanted is DARK else "light"
    application.setStyleSheet(sheet.substitute(asdict(wanted), marks=marks, shade=shade))


def apply_font() -> None:
    """Set the style and the font, which widgets take up only if they are made afterwards."""
    font = QApplication.font()
    if font.pixelSize() == _FONT_PIXELS:
        return
    QApplication.setStyle("Fusion")
    if sys.platform == "linux":
        # A bare kiosk has no desktop to choose a font, and Qt's own choice is very wide.
        font.setFamilies(["Inter", "Noto Sans", font.family()])
    font.setPixelSize(_FONT_PIXELS)
    QApplication.setFont(font)


def _palette(shades: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(shades.surface), QColor(shades.window))
    for shade, roles in (
        (shades.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (shades.surface, (role.Base, role.ToolTipBase)),
        (shades.window, (role.AlternateBase,)),
        (shades.muted, (role.PlaceholderText,)),
        (shades.accent, (role.Highlight, role.Accent, role.Link)),
        (shades.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(shade))
    return palette
