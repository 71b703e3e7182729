"""What a fixed camera would have recorded: the empty room, and pictures held up in it.

The data has no recording that opens on an empty room, so these are stand-ins.
"""

from functools import cache

import cv2
import numpy as np

from facedesk.core.faces.vision.quality import Hint, measure


@cache
def _cascade():
    return cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt2.xml")


def _head(image):
    """The middle and width of the largest face, by a detector that the desk does not use."""
    grey = cv2.equalizeHist(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
    found = _cascade().detectMultiScale(grey, 1.1, 2, minSize=(len(image) // 6,) * 2)
    guess = (image.shape[1] / 2 - len(image) / 4, len(image) / 4, len(image) / 2, 0)
    left, top, side, _ = map(float, max(found, key=lambda box: box[2], default=guess))
    return left + side / 2, top + side / 2, side


def _figure(image, head=0.7):
    """Roughly where the person is: a head, and a body below it."""
    (x, y, side), mask = _head(image), np.zeros(image.shape[:2], np.uint8)
    cv2.ellipse(mask, ((x, y - 0.1 * side), (2 * head * side, 2.6 * head * side), 0), 1, -1)
    return cv2.ellipse(mask, ((x, y + 2.5 * side), (3.6 * side, 4 * side), 0), 1, -1)


def emptied(image):
    """Paint the person out."""
    mask = _figure(image)
    small, hole = (cv2.resize(each, None, fx=0.125, fy=0.125) for each in (image, mask))
    guessed = cv2.inpaint(small, cv2.dilate(hole, None), 3, cv2.INPAINT_TELEA)
    return np.where(mask[..., None], cv2.resize(guessed, mask.shape[::-1]), image)


def filling(room, picture):
    return cv2.resize(picture, room.shape[1::-1])


def sheet(room, picture, bezel=0, size=0.38, tilt=0, bend=0, shift=(0, 0)):
    """Hold up a portrait cut from `picture`, so that its face is `size` of the frame's height."""
    (x, y, side), (height, width) = _head(picture), room.shape[:2]
    left, top = (int(max(each, 0)) for each in (x - 0.8 * side, y - side))
    part = picture[top : int(y + 1.1 * side), left : int(x + 0.8 * side)]
    part = cv2.copyMakeBorder(part, *[bezel] * 4, cv2.BORDER_CONSTANT, value=(20, 20, 20))
    middle = (x - left + bezel, y - top + bezel)
    place = cv2.getRotationMatrix2D(middle, tilt, size * height / side)
    place[:, 2] += np.array((width / 2, height / 2)) + shift - middle
    layer = cv2.warpAffine(cv2.cvtColor(part, cv2.COLOR_BGR2BGRA), place, (width, height))
    across, down = np.meshgrid(np.float32(range(width)), np.float32(range(height)))
    layer = cv2.remap(layer, across, down + bend * ((across - width / 2) / 160) ** 2, 1)
    return cv2.add(layer[..., :3], (room * (1 - layer[..., 3:] / 255)).astype(np.uint8))


def cut_out(room, picture):
    """A life-size print, cut along the outline of the head and shoulders."""
    picture = filling(room, picture)
    return np.where(_figure(picture, head=0.55)[..., None], picture, room)


def turning_as_asked(pipeline, clip, rate=12):
    """Play head-turn.gif forwards or back as the hints ask, and return the deciding scene."""
    sweep = clip[2:15]
    detector = pipeline.recogniser.engine.detector
    yaws = np.array([measure(image, detector.detect(image, 45)[0]).yaw for image in sweep])
    at = abs(yaws).argmin()
    for step in range(30 * rate):
        scene = pipeline.see(sweep[at], step / rate)
        if scene.decision:
            break
        wanted = {Hint.TURN_LEFT: 0.6, Hint.TURN_RIGHT: -0.6}.get(scene.hint, 0)
        at += np.sign(abs(yaws - wanted).argmin() - at)
    return scene
