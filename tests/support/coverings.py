"""Masks and hard hats, drawn over real faces. Colours are blue, green, red."""

import cv2
import numpy as np

from facedesk.core.faces.vision.alignment import ARCFACE_LANDMARKS, similarity

MASKS = ((225, 200, 150), (235, 235, 235), (35, 32, 32), (170, 190, 120), (110, 60, 40))
HATS = ((30, 210, 245), (240, 240, 240), (20, 120, 245), (180, 90, 20), (40, 40, 200))


def with_mask(image, face, colour=MASKS[0]):
    """From the bridge of the nose to under the chin, with pleats."""
    outline = [(56, 61), (70, 65), (94, 68), (91, 96), (74, 118), (56, 122)]
    outline += [(112 - x, y) for x, y in outline[::-1]]
    pleats = 0.92 + 0.08 * np.sin(np.arange(image.shape[0]) * 70 / face.box.height)
    return _painted(image, face, outline, np.multiply.outer(pleats, colour)[:, None])


def with_hard_hat(image, face, colour=HATS[0]):
    """Its brim is just above the eyebrows, and shades the eyes."""
    shaded = _painted(image, face, [(14, 30), (98, 30), (94, 56), (18, 56)], image * 0.6, soft=12)
    dome = cv2.ellipse2Poly((56, 30), (50, 58), 0, 180, 360, 10).tolist()
    return _painted(shaded, face, [*dome, (114, 38), (56, 36), (-2, 38)], np.array(colour))


def _painted(image, face, outline, paint, soft=1):
    """`outline` is in the pixels of the face's 112x112 crop."""
    to_image = similarity(ARCFACE_LANDMARKS, face.landmarks)
    corners = cv2.transform(np.array([outline], np.float32), to_image).round().astype(np.int32)
    cover = cv2.fillPoly(np.zeros(image.shape[:2], np.float32), corners, 1)
    cover = cv2.GaussianBlur(cover, (0, 0), soft * face.box.width / 200)[..., None]
    grain = np.random.default_rng(0).normal(0, 3, image.shape)
    return (image * (1 - cover) + (paint + grain) * cover).clip(0, 255).astype(np.uint8)
