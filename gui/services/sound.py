"""Short chimes, through the system's own player: Qt Multimedia would double the download."""

import sys
from shutil import which
from typing import Final, Literal

from PySide6.QtCore import QProcess

from facedesk.resources import RESOURCES

Chime = Literal["in", "out", "refused"]

_PLAYERS: Final = ("afplay", "paplay", "pw-play", "aplay")


def play(chime: Chime) -> None:
    """Start the sound and return. A PC with no player stays silent."""
    path = str(RESOURCES / "sounds" / f"{chime}.wav")
    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(path, winsound.SND_FILENAME | winsound.SND_ASYNC)
    elif player := next(filter(None, map(which, _PLAYERS)), None):
        process = QProcess()
        process.setProgram(player)
        process.setArguments([path])
        process.setStandardErrorFile(QProcess.nullDevice())
        process.startDetached()
