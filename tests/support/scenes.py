"""Sample faces, as photos and as frames from a camera."""

import cv2
import numpy as np

from facedesk.core.faces.samples import sample_photos
from facedesk.core.faces.vision.camera import Frame
from facedesk.core.faces.vision.images import read_photo

ADA, BEN, CAL, STRANGER = 10, 5, 22, 18


def photo(person, number=0):
    return read_photo(sample_photos(person)[number])


def room(*faces):
    """A 640x480 frame. Each face is (photo, x of its middle, how many times enlarged)."""
    frame = np.full((480, 640, 3), 60, np.uint8)
    for image, x, times in faces:
        face = cv2.resize(image, None, fx=times, fy=times, interpolation=cv2.INTER_CUBIC)
        height, width = face.shape[:2]
        top, left = 240 - height // 2, x - width // 2
        frame[top : top + height, left : left + width] = face
    return frame


def at_desk(person, number=3):
    return room((photo(person, number), 320, 2))


def filmed(images, per_second=15):
    return [Frame(image, number / per_second, number) for number, image in enumerate(images)]
