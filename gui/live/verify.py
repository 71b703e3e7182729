"""The Verify panel. It needs no liveness and never makes a punch."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Final

from facedesk.core.faces.matching.verdict import Verdict
from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.live.panel import Panel
from facedesk.gui.live.people import PersonField, picture
from facedesk.gui.live.stage import Stage
from facedesk.gui.live.verdicts import VerdictView
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.dialogs import describe
from facedesk.gui.widgets.layout import STRETCH, Part, clear, column, row, scrolling
from facedesk.gui.widgets.text import Label

_PICTURE: Final = 104


class Question(IntEnum):
    WHO = 0
    IS_THIS = 1
    SAME = 2


class VerifyPanel(Panel):
    def __init__(self, context: Context, stage: Stage, recognition: PipelineThread) -> None:
        super().__init__(context, stage, recognition)
        self._first: Image | None = None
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
        self.forget()

    def forget(self) -> None:
        super().forget()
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
        self._judge([self.stage.camera.snapshot()])

    def _judge(self, sources: Sequence[Path | Image]) -> None:
        question = self._question.current
        try:
            claimed = self._person.person() if question == Question.IS_THIS else None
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
