"""The cascade's first stage: a cheap look at the whole picture for places that may hold a face."""

from collections.abc import Callable
from functools import lru_cache
from threading import Lock
from typing import Final

import cv2
import numpy as np
from numpy.typing import NDArray

from facedesk.core.faces.vision.alignment import resize
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.network import Network
from facedesk.core.system.packages import package_folder

Proposer = Callable[[Image, float], Floats]
"""From a picture and the smallest face's size to rows of left, top, right, bottom, best first."""

_CELL: Final = 12
_STRIDE: Final = 2
_LEVEL_STEP: Final = 0.709
_LIKELY: Final = 0.6


def pnet_proposer(pnet: Network) -> Proposer:
    """Every level of the pyramid is packed into one picture, so P-Net runs once."""

    def propose(image: Image, smallest: float) -> Floats:
        height, width = image.shape[:2]
        size, tiles, cells = _layout(width, height, smallest)
        if not tiles:
            return np.empty((0, 4), np.float32)
        mosaic, level = np.zeros((*size, 3), np.uint8), image
        for x, y, wide, high in tiles:
            mosaic[y : y + high, x : x + wide] = level = resize(level, wide, high)
        offsets, odds = pnet(mosaic[None])
        likely = (odds[0, 1] > _LIKELY) & (cells[..., 2] > 0)
        boxes = cells[likely]
        kept = suppress(boxes, odds[0, 1][likely], 0.5)
        return shifted(boxes[kept], offsets[0][:, likely].T[kept])

    return propose


def haar_proposer() -> Proposer:
    path = package_folder("cv2") / "data" / "haarcascade_frontalface_alt2.xml"
    # OpenCV cannot open every path on Windows, so it is given the text.
    storage = cv2.FileStorage(path.read_text(), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade, one_at_a_time = cv2.CascadeClassifier(), Lock()
    cascade.read(storage.getFirstTopLevelNode())

    def propose(image: Image, smallest: float) -> Floats:
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        with one_at_a_time:
            found = cascade.detectMultiScale(grey, 1.15, 1, minSize=(int(smallest), int(smallest)))
        boxes = np.array(found, np.float32).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        return boxes

    return propose


def shifted(boxes: Floats, offsets: Floats) -> Floats:
    """Move each edge by its offset, which a network gives as a share of the box's size."""
    return boxes + offsets * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def suppress(boxes: Floats, odds: Floats, overlap: float) -> NDArray[np.intp]:
    """Return the rows that no likelier box overlaps by more than `overlap`, likeliest first."""
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return np.array(cv2.dnn.NMSBoxes(rectangles.tolist(), odds.tolist(), 0, overlap), np.intp)


@lru_cache(maxsize=16)
def _layout(
    width: int, height: int, smallest: float
) -> tuple[tuple[int, int], list[tuple[int, int, int, int]], Floats]:
    """Return the mosaic's size, each level's place in it, and the box behind each output."""
    tiles: list[tuple[int, int, int, int]] = []
    scale, x, y, bottom = _CELL / smallest, 0, 0, 0
    while min(width, height) * scale >= _CELL:
        wide, high = (_STRIDE * round(length * scale / _STRIDE) for length in (width, height))
        if tiles and x + wide > tiles[0][2] * 1.22:
            x, y = 0, bottom
        tiles.append((x, y, wide, high))
        # The first level has its row to itself; the next two fit side by side below it.
        x, bottom, scale = x + wide, max(bottom, y + high), scale * _LEVEL_STEP
    right = max((x + wide for x, _, wide, _ in tiles), default=_CELL)
    rows, columns = ((max(length, _CELL) - _CELL) // _STRIDE + 1 for length in (bottom, right))
    cells = np.zeros((rows, columns, 4), np.float32)
    for x, y, wide, high in tiles:
        top, left = np.mgrid[0 : high - _CELL + 1 : _STRIDE, 0 : wide - _CELL + 1 : _STRIDE]
        boxes = np.dstack([left, top, left + _CELL, top + _CELL]) * (
            [width / wide, height / high] * 2
        )
        row, column = y // _STRIDE, x // _STRIDE
        cells[row : row + len(boxes), column : column + boxes.shape[1]] = boxes
    return (bottom, right), tiles, cells
