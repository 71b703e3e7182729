"""What the three panels beside the feed have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Signal

from facedesk.core.faces.pipeline import Pipeline, Scene
from facedesk.core.faces.vision.images import PHOTO_SUFFIXES
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.system.language import tr
from facedesk.gui.live.looks import watch
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.worker import Look, PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.dialogs import choose_files

Result = TypeVar("Result")


class Panel(Card):
    """`look` is what the pipeline's thread does with each frame while the panel is on show."""

    look_changed = Signal()

    def __init__(self, context: Context, stage: Stage, recognition: PipelineThread) -> None:
        super().__init__()
        self.context, self.stage, self.recognition = context, stage, recognition
        self.look: Look = watch
        self._turn = 0

    def look_with(self, look: Look) -> None:
        if look is not self.look:
            self.look = look
            self.look_changed.emit()

    def show_scene(self, scene: Scene) -> None:
        hint = scene.hint if scene.faces else Hint.NO_FACE
        self.stage.hint.say(tr(hint.text) if hint else "")

    def open_photos(self, paths: list[Path]) -> None:
        """Take photos that were chosen, or dropped on the window."""

    def choose_photos(self) -> None:
        kinds = tr("Photos ({})").format(" ".join(f"*{end}" for end in PHOTO_SUFFIXES))
        if paths := choose_files(self, tr("Open photos"), kinds):
            self.open_photos(paths)

    def forget(self) -> None:
        """Drop all that is on show, and any answer that is still on its way."""
        self._turn += 1

    def ask(
        self,
        work: Callable[[Pipeline], Result],
        done: Callable[[Result], object],
        failed: Callable[[Exception], object],
    ) -> None:
        turn = self._turn
        self.recognition.ask(
            work,
            lambda result: turn == self._turn and done(result),
            lambda error: turn == self._turn and failed(error),
        )
