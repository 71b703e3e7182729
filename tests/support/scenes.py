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


def lobby(seed=0):
    """An empty 640x480 room with furniture in it. Each seed gives another."""
    random, frame = np.random.default_rng(seed), np.full((480, 640, 3), 130, np.uint8)
    for _ in range(40):
        corner = random.integers(-40, (640, 480))
        far = corner + random.integers(20, 160, 2)
        shade = random.integers(70, 190) + random.integers(-20, 20, 3)
        cv2.rectangle(frame, corner.tolist(), far.tolist(), shade.tolist(), -1)
    return cv2.GaussianBlur(frame, (0, 0), 1.5)


def standing_in(background, person, number=3):
    """A sample face as a head and shoulders, with `background` in sight around them."""
    head = np.zeros(background.shape[:2], np.uint8)
    cv2.ellipse(head, (320, 240), (90, 112), 0, 0, 360, 1, -1)
    frame = cv2.ellipse(background.copy(), (320, 520), (230, 180), 0, 0, 360, (40, 30, 30), -1)
    return np.where(head[..., None], at_desk(person, number), frame)


def held_up(background, person, tilt=0, margin=15):
    """A sample photo, held in front of `background`, with a dark margin around it."""
    sheet = np.zeros(background.shape[:2], np.uint8)
    sheet[128 - margin : 352 + margin, 228 - margin : 412 + margin] = 1
    turn = cv2.getRotationMatrix2D((320, 240), tilt, 1)
    sheet, picture = (cv2.warpAffine(each, turn, (640, 480)) for each in (sheet, at_desk(person)))
    return np.where(sheet[..., None], picture, background)
