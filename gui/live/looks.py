"""What the pipeline's thread does with each frame.

A look is handed over whole and shares no field with a widget. To change it, hand over another.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from facedesk.core.faces.burst import Burst
from facedesk.core.faces.pipeline import Pipeline, Scene
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.quality import Hint
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.system.errors import UserError


def watch(pipeline: Pipeline, frame: Frame) -> Scene:
    """Follow faces, and recognise nobody."""
    return pipeline.watch(frame.image, frame.time)


class Recognise:
    """Recognises anyone or, given the ID that someone has `claimed`, only that person."""

    def __init__(self, claimed: str | None) -> None:
        self._claimed = claimed
        self._told: Pipeline | None = None

    def __call__(self, pipeline: Pipeline, frame: Frame) -> Scene:
        if pipeline is not self._told:
            self._told = pipeline
            pipeline.expect(None)
            # An ID with no face is left to its PIN, and the desk does not say which IDs exist.
            with suppress(UserError):
                pipeline.expect(self._claimed)
        return pipeline.see(frame.image, frame.time, frame.repeated)


class TakeShots:
    """Takes guided shots. It gives `report` itself, any new shots, and whether that is enough."""

    def __init__(self, report: Callable[["TakeShots", list[Shot], bool], object]) -> None:
        self._report = report
        self._burst: Burst | None = None

    def __call__(self, pipeline: Pipeline, frame: Frame) -> Scene:
        scene = watch(pipeline, frame)
        burst = self._burst = self._burst or Burst(pipeline.recogniser.engine)
        if burst.done:
            return scene
        before = len(burst.shots)
        hint = burst.offer(frame.image, frame.time)
        self._report(self, burst.shots[before:], burst.done)
        return replace(scene, hint=hint or Hint.MOVE_A_LITTLE)
