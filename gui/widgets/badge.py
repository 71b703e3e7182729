"""What a badge reader types, read by the keys' positions so that no keyboard layout changes it."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from facedesk.core.system.language import tr
from facedesk.gui.widgets.text import Field

# The letter that each key has on a US keyboard, at the index of the key's code.
_PC_KEYS: Final = "\0\0001234567890-=\0\0qwertyuiop[]\0\0asdfghjkl;'`\0\\zxcvbnm,./\0\0\0 "
_MAC_KEYS: Final = "asdfhgzxcv\0bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0 `"
_X11_OFFSET: Final = 8


@dataclass(frozen=True, slots=True)
class Scan:
    """`code` is the same under any layout. `typed` is what this PC's layout made of the keys."""

    code: str
    typed: str


class BadgeField(Field):
    """While this has the focus, a scan fills it instead of checking anyone in."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholder or tr("Badge (scan it)"), secret=True)


def read_scan(presses: Sequence[QKeyEvent]) -> Scan:
    typed = "".join(press.text() for press in presses)
    letters = [us_letter(press) for press in presses]
    # A remote desktop, or a reader that sends characters, gives no positions.
    return Scan("".join(letters) if all(letters) else typed, typed)


def us_letter(press: QKeyEvent) -> str:
    """Return the unshifted letter that this key has on a US keyboard, or ""."""
    if press.modifiers() & Qt.KeyboardModifier.KeypadModifier:
        return press.text()
    if sys.platform == "darwin":
        keys, code = _MAC_KEYS, press.nativeVirtualKey()
    else:
        keys, code = _PC_KEYS, press.nativeScanCode() - _X11_OFFSET * (sys.platform == "linux")
    return keys[code].strip("\0") if 0 <= code < len(keys) else ""
