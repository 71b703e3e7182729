"""The Verify panel. It needs no liveness and never makes a punch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Final

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent

from facedesk.core.faces.matching.verdict import Verdict
from facedesk.core.faces.pipeline import Pipeline, Scene
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.records.person import Person
from facedesk.core.system.errors import UserError, describe
from facedesk.core.system.language import tr
from facedesk.gui.live.looks import watch
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.people import PersonField, picture
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.verdicts import VerdictView
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.layout import STRETCH, Part, clear, column, row, scrolling
from facedesk.gui.widgets.text import Label

_PICTURE: Final = 104


class Question(IntEnum):
    WHO = 0
    IS_THIS = 1
    SAME = 2


@dataclass(frozen=True, slots=True, eq=False)
class _Follow:
    """A look that gives `report` itself and the verdict on the face in view, on every frame."""

    claimed: Person | None
    report: Callable[["_Follow", Verdict | None], object]

    def __call__(self, pipeline: Pipeline, frame: Frame) -> Scene:
        scene = pipeline.verify(frame.image, frame.time, self.claimed.id if self.claimed else None)
        self.report(self, scene.verdict)
        return scene


class VerifyPanel(Panel):
    _followed = Signal(object, object)

    def __init__(self, context: Context, stage: Stage, recognition: PipelineThread) -> None:
        super().__init__(context, stage, recognition)
        self._first: Image | None = None
        self._shown: Verdict | None = None
        self._question = Segments([tr("Who is this?"), tr("Is this…?"), tr("Compare")])
        self._question.chosen.connect(self.forget)
        self._person = PersonField(context.store, tr("Name or ID"))
        self._answer = column()
        self.body.addLayout(
            column(
                Label(tr("Verify"), "title"),
                self._question,
                self._person,
                (scrolling(self._answer), 1),
                row(
                    Button(tr("Open photo"), self.choose_photos, icon="image"),
                    Button(tr("Use camera"), self.use_camera, icon="camera", kind="primary"),
                ),
            )
        )
        context.changed.connect(self._forget_erased)
        self._followed.connect(self._show_followed)
        self._person.textChanged.connect(self.forget)
        stage.camera.changed.connect(self._forget_followed)
        self.forget()

    def forget(self) -> None:
        super().forget()
        self.look_with(watch)
        self._first = None
        self._person.setVisible(self._question.current == Question.IS_THIS)
        icon, title, advice = (
            ("user-focus", tr("Who is this?"), tr("See the closest people enrolled.")),
            ("identification-card", tr("Is this the person?"), tr("Say who, above.")),
            ("users", tr("One person, or two?"), tr("Give two pictures.")),
        )[self._question.current]
        use = tr("Use the camera, or open or drop a photo. Nothing is recorded.")
        self._show(EmptyState(icon, title, f"{advice} {use}"))

    def open_photos(self, paths: list[Path]) -> None:
        self._judge(paths)

    def use_camera(self) -> None:
        """Follow whoever is in view or, to compare two pictures, take one."""
        image = self.stage.camera.snapshot()
        if self._question.current == Question.SAME:
            self._judge([image])
            return
        self.forget()
        try:
            claimed = self._claimed()
        except UserError as error:
            self._fail(error)
            return

        def follow(_: object) -> None:
            self._await_face()
            self.look_with(_Follow(claimed, self._followed.emit))

        self.ask(
            lambda pipeline: claimed and pipeline.recogniser.enrolled(claimed.id),
            follow,
            self._fail,
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self._forget_followed()

    def _claimed(self) -> Person | None:
        return self._person.person() if self._question.current == Question.IS_THIS else None

    def _show_followed(self, look: _Follow, verdict: Verdict | None) -> None:
        if look is not self.look or verdict == self._shown:
            return
        if verdict is None:
            self._await_face()
            return
        self._shown, name = verdict, look.claimed.name if look.claimed else ""
        self._show(VerdictView(self.context.store, verdict, name), STRETCH)

    def _await_face(self) -> None:
        self._shown = None
        advice = tr("The answer follows whoever is at the camera. Nothing is recorded.")
        self._show(EmptyState("user-focus", tr("Looking…"), advice))

    def _forget_followed(self) -> None:
        if self.look is not watch:
            self.forget()

    def _judge(self, sources: Sequence[Path | Image]) -> None:
        question = self._question.current
        self.look_with(watch)
        try:
            claimed = self._claimed()
        except UserError as error:
            self._fail(error)
            return
        if question == Question.SAME and len(sources) == 1 and self._first is not None:
            sources = [self._first, *sources]
        sources = sources[: 2 if question == Question.SAME else 1]

        def work(pipeline: Pipeline) -> tuple[list[Image], Verdict | None]:
            images = [read_photo(each) if isinstance(each, Path) else each for each in sources]
            if question == Question.SAME:
                return images, pipeline.recogniser.compare(*images) if len(images) == 2 else None
            if claimed:
                return images, pipeline.recogniser.verify(claimed.id, images[0])
            return images, pipeline.recogniser.identify(images[0])

        def done(answer: tuple[list[Image], Verdict | None]) -> None:
            images, verdict = answer
            pictures = row(
                STRETCH, *(picture(each, _PICTURE, radius=12) for each in images), STRETCH
            )
            if verdict is None:
                self._first = images[0]
                self._show(pictures, Label(tr("Now the second one."), centred=True), STRETCH)
                return
            name, pair = claimed.name if claimed else "", question == Question.SAME
            self._show(pictures, VerdictView(self.context.store, verdict, name, pair), STRETCH)

        self._first = None
        self._show(EmptyState("hourglass", tr("Looking…")))
        self.ask(work, done, self._fail)

    def _fail(self, error: Exception) -> None:
        self._show(EmptyState("warning", tr("Cannot tell"), describe(error)))

    def _forget_erased(self, topic: str) -> None:
        if topic == "faces":
            self.forget()

    def _show(self, *parts: Part) -> None:
        clear(self._answer)
        self._answer.addLayout(column(*parts))
