"""Is this face good enough to judge, and if not, what should the person do?"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.vision.alignment import cut, window
from facedesk.core.faces.vision.face import Box, Face, Image
from facedesk.core.system.language import later, tr

_PATCH: Final = 48


class Hint(StrEnum):
    NO_FACE = "no_face"
    ONE_AT_A_TIME = "one_at_a_time"
    STEP_INTO_ZONE = "step_into_zone"
    STEP_CLOSER = "step_closer"
    CUT_OFF = "cut_off"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    FACE_CAMERA = "face_camera"
    HOLD_STILL = "hold_still"
    TURN_LEFT = "turn_left"
    TURN_RIGHT = "turn_right"
    MOVE_A_LITTLE = "move_a_little"
    LOWER_MASK = "lower_mask"
    RAISE_HAT = "raise_hat"

    @property
    def text(self) -> str:
        """What to tell the person at the camera."""
        return tr(_WORDS[self][0])

    @property
    def cause(self) -> str:
        """What is wrong with a photo."""
        return tr(_WORDS[self][1])


_WORDS: Final = {
    Hint.NO_FACE: (later("Look at the camera"), later("No face was found.")),
    Hint.ONE_AT_A_TIME: (
        later("One person at a time, please"),
        later("There is more than one main face."),
    ),
    Hint.STEP_INTO_ZONE: (
        later("Move to the middle"),
        later("The face is outside the check-in zone."),
    ),
    Hint.STEP_CLOSER: (later("Step closer"), later("The face is too small.")),
    Hint.CUT_OFF: (later("Keep your whole face in view"), later("Part of the face is cut off.")),
    Hint.TOO_DARK: (later("Turn towards the light"), later("The face is too dark.")),
    Hint.TOO_BRIGHT: (later("Step out of the glare"), later("The face is washed out by light.")),
    Hint.FACE_CAMERA: (
        later("Look straight at the camera"),
        later("The face is turned too far away."),
    ),
    Hint.HOLD_STILL: (later("Hold still"), later("The face is blurred.")),
    Hint.TURN_LEFT: (later("Turn your head to your left"), later("The head did not turn.")),
    Hint.TURN_RIGHT: (later("Turn your head to your right"), later("The head did not turn.")),
    Hint.MOVE_A_LITTLE: (
        later("Move your head a little"),
        later("This is too like an earlier shot."),
    ),
    Hint.LOWER_MASK: (
        later("If you wear a mask, lower it"),
        later("A mask seems to hide the face."),
    ),
    Hint.RAISE_HAT: (
        later("If you wear a hard hat, tip it back"),
        later("A hat seems to hide the forehead."),
    ),
}


@dataclass(frozen=True, slots=True)
class Quality:
    width: float
    """Of the face, in pixels."""
    in_view: float
    """The share of the face that is inside the picture."""
    highlights: float
    shadows: float
    """The grey levels below which nine tenths, and one tenth, of the face lie."""
    yaw: float
    pitch: float
    """How far the nose is from its usual place, in eye distances."""
    sharpness: float
    """Fine detail as a share of all contrast, so that it does not depend on the light."""

    @property
    def hint(self) -> Hint | None:
        """The first thing to put right, or None if the face is good."""
        faults = (
            (self.width < 36, Hint.STEP_CLOSER),
            (self.in_view < 0.75, Hint.CUT_OFF),
            (self.highlights < 25, Hint.TOO_DARK),
            (self.shadows > 225, Hint.TOO_BRIGHT),
            (abs(self.yaw) > 0.75 or abs(self.pitch) > 0.55, Hint.FACE_CAMERA),
            (self.sharpness < 0.2, Hint.HOLD_STILL),
        )
        return next((hint for faulty, hint in faults if faulty), None)


def measure(image: Image, face: Face) -> Quality:
    middle = face.box.grown(-0.1 * face.box.width)
    grey = cv2.cvtColor(cut(image, window(middle, _PATCH, face.roll), _PATCH), cv2.COLOR_BGR2GRAY)
    levels = np.sort(grey, axis=None)
    detail = cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_32F))[1].item()
    yaw, pitch = nose_offset(face)
    return Quality(
        width=face.box.width,
        in_view=face.box.shared_area(Box(0, 0, image.shape[1], image.shape[0])) / face.box.area,
        highlights=float(levels[len(levels) * 9 // 10]),
        shadows=float(levels[len(levels) // 10]),
        yaw=yaw,
        pitch=pitch,
        sharpness=detail / (cv2.meanStdDev(grey)[1].item() + 1),
    )


_FLAT_FACE: Final = np.array([(-0.5, -0.55), (0.5, -0.55), (-0.44, 0.55), (0.44, 0.55)], np.float32)


def nose_offset(face: Face) -> tuple[float, float]:
    """Return where the nose falls once the eyes and mouth corners are laid flat and square on.

    However a flat picture is tilted, this undoes the tilt and the nose stays put. A real nose
    stands out of that plane, so it moves as the head turns.
    """
    flatten = cv2.getPerspectiveTransform(face.landmarks[[0, 1, 3, 4]], _FLAT_FACE)
    x, y = cv2.perspectiveTransform(face.landmarks[None, 2:3], flatten).ravel().tolist()
    return x, y
