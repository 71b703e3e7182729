"""Runs FaceDesk for window.py, watches it from inside for some seconds, and prints what it saw."""

import json
import sys
from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from facedesk.core.faces.pipeline import Scene
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.quality import Hint
from facedesk.gui.services.display import start_qt
from facedesk.gui.shell.window import Window
from facedesk.main import main

TICK_MS = 5


class Probe(QObject):
    """Starts to count once recognition is ready."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seen = {"pictures": 0, "arrivals": 0, "stall": 0.0, "cards": [], "turns": []}
        self._seconds, self._window = seconds, None
        self._waiting_since: dict[str, float] = {}
        self._occupied = True
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self) -> None:
        now = monotonic()
        if self._window:
            self.seen["stall"] = max(self.seen["stall"], now - self._ticked)
            if now - self._began >= self._seconds:
                self.seen["pictures"] += self._window.live.stage.pictures_shown
                self._timer.stop()
                QApplication.exit()
        else:
            for window in QApplication.topLevelWidgets():
                if isinstance(window, Window) and window.recognition.state.device:
                    self._attach(window)
        self._ticked = now

    def _attach(self, window: Window) -> None:
        self._window, self._began = window, monotonic()
        self.seen["pictures"] -= window.live.stage.pictures_shown
        window.camera.watchers.insert(0, self._note_frame)
        window.recognition.saw.connect(self._note_scene)
        window.live.stage.card.changed.connect(self._note_card)

    def _note_frame(self, frame: Frame) -> None:
        occupied = frame.image[:4, :4].mean() > 127
        if occupied and not self._occupied:
            self.seen["arrivals"] += 1
            self._waiting_since = dict.fromkeys(("cards", "turns"), frame.time)
        self._occupied = occupied

    def _note_scene(self, scene: Scene) -> None:
        if scene.hint is Hint.FACE_CAMERA:
            self._answered("turns")

    def _note_card(self) -> None:
        card = self._window.live.stage.card
        if card.result and card.result.headline.startswith("Person"):
            card.repaint()
            self._answered("cards")

    def _answered(self, kind: str) -> None:
        if arrived := self._waiting_since.pop(kind, None):
            self.seen[kind].append(monotonic() - arrived)


if __name__ == "__main__":
    start_qt()
    probe = Probe(float(sys.argv[1]))
    main(sys.argv[2:])
    print(json.dumps(probe.seen))
