"""The cascade: a first stage proposes, R-Net sifts, and O-Net confirms and places landmarks."""

from collections.abc import Sequence
from typing import Final

import cv2
import numpy as np

from facedesk.core.faces.vision.alignment import cut, resize, window
from facedesk.core.faces.vision.face import Box, Face, Floats, Image
from facedesk.core.faces.vision.network import Networks
from facedesk.core.faces.vision.proposals import haar_proposer, pnet_proposer, shifted, suppress

# On crops this small, waking OpenCV's threads costs more than they save.
cv2.setNumThreads(1)

_RNET_SIDE: Final = 24
_ONET_SIDE: Final = 48
_CONFIRMED: Final = 0.7
_FIRST_BATCH: Final = 2
_MOST_PROPOSALS: Final = 64
_PROPOSALS_PER_FACE_AREA: Final = 0.25
"""A picture with room for many faces has more false proposals to get past."""
_MIRRORED_LANDMARKS: Final = [1, 0, 2, 4, 3]


class Detector:
    def __init__(self, networks: Networks, first_stage: str = "mtcnn") -> None:
        haar = first_stage == "haar"
        self._propose = haar_proposer() if haar else pnet_proposer(networks.network("pnet"))
        self._rnet, self._onet = networks.network("rnet"), networks.network("onet")

    def detect(
        self, image: Image, smallest: float, known: Sequence[Face] = (), mirror: bool = False
    ) -> list[Face]:
        """Return the faces from about `smallest` pixels high, except those that are `known`.

        With `mirror`, each is also looked at in a mirror, which places its landmarks better.
        """
        small, shrunk = image, 1
        while smallest / shrunk >= 1.6 * _RNET_SIDE and min(small.shape[:2]) >= 2:
            height, width = (length // 2 for length in small.shape[:2])
            small, shrunk = resize(small[: 2 * height, : 2 * width], width, height), shrunk * 2
        room = image.shape[0] * image.shape[1] / smallest**2
        most = max(_MOST_PROPOSALS, int(room * _PROPOSALS_PER_FACE_AREA))
        proposals = self._propose(small, smallest / shrunk)[:most]
        faces = list(known)
        # Most proposals are parts of the likeliest face, and need no look once that is found.
        for batch in np.split(proposals, [_FIRST_BATCH]):
            fresh = [_is_new(Box(*row), faces) for row in (batch * shrunk).tolist()]
            for row in (self._sift(small, batch[fresh]) * shrunk).tolist():
                first = _is_new(Box(*row), faces) and self._confirm(image, Box(*row), roll=0)
                # A second look, centred and upright, gives the landmarks that following gives.
                face = first and self._confirm(image, first.box, first.roll, mirror)
                if face and _is_new(face.box, faces):
                    faces.append(face)
        return faces[len(known) :]

    def follow(self, image: Image, face: Face) -> Face | None:
        """Find a face again near where it was, at a small part of the cost of detecting it."""
        return self._confirm(image, face.box, face.roll)

    def _sift(self, image: Image, boxes: Floats) -> Floats:
        if not len(boxes):
            return boxes
        squares = [Box(*row).squared() for row in boxes.tolist()]
        crops = [cut(image, window(square, _RNET_SIDE), _RNET_SIDE) for square in squares]
        offsets, odds = self._rnet(np.stack(crops))
        likely = odds[:, 1] > _CONFIRMED
        boxes = shifted(_rows(squares), offsets)[likely]
        return boxes[suppress(boxes, odds[likely, 1], 0.6)]

    def _confirm(self, image: Image, box: Box, roll: float, mirror: bool = False) -> Face | None:
        square = box.squared()
        to_image = window(square, _ONET_SIDE, roll)
        crop = cut(image, to_image, _ONET_SIDE)
        offsets, marks, odds = self._onet(np.stack([crop, crop[:, ::-1]]) if mirror else crop[None])
        if (confidence := float(odds[0, 1])) < _CONFIRMED:
            return None
        corners = offsets[0].reshape(2, 2) + np.array([[0], [1]])
        landmarks, unsteadiness = marks[0].reshape(2, 5).T, 0.0
        if mirror:
            again = marks[1].reshape(2, 5).T[_MIRRORED_LANDMARKS] * (-1, 1) + (1, 0)
            unsteadiness = float(np.hypot(*(again - landmarks).T).mean())
            landmarks = (landmarks + again) / 2
        shares = np.vstack([landmarks, corners.mean(0)])
        points = (shares * _ONET_SIDE - 0.5) @ to_image[:, :2].T + to_image[:, 2]
        x, y = (points[5] + 0.5).tolist()
        wide, high = ((corners[1] - corners[0]) * square.width / 2).tolist()
        found = Box(x - wide, y - high, x + wide, y + high)
        return Face(found, points[:5].astype(np.float32), confidence, unsteadiness)


def _rows(boxes: Sequence[Box]) -> Floats:
    return np.array([(b.left, b.top, b.right, b.bottom) for b in boxes], np.float32)


def _is_new(box: Box, faces: Sequence[Face]) -> bool:
    return box.is_apart_from(face.box for face in faces)
