"""Running any ArcFace-style ONNX encoder: 112x112 RGB floats in, one embedding out."""

from itertools import product
from typing import Final

import numpy as np

from facedesk.core.faces.networks.runtime import onnx_network
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.network import Network
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

_LAYOUTS: Final = {"channels first": (0, 3, 1, 2), "channels last": (0, 1, 2, 3)}
_RANGES: Final = {"-1 to 1": (127.5, 127.5), "0 to 255": (0, 1), "0 to 1": (0, 255)}
_WIDTHS: Final = range(32, 4097)
_EXTERNAL_DATA: Final = b"\x0a\x08location\x12"
"""How ONNX names another file in which it keeps a tensor."""
_LEAST_RECOGNISED: Final = 0.7


def choose_feed(onnx: bytes, faces: Image) -> str:
    """Return how this network wants its input, which the file does not say.

    `faces` holds several aligned crops of each of several people. The right feed is the one that
    best tells those people apart.
    """
    if _EXTERNAL_DATA in onnx:
        raise UserError(tr("That ONNX file keeps its weights in other files. Save it as one file."))
    try:
        network = onnx_network(onnx)
    except Exception as error:
        raise UserError(tr("That file is not an ONNX model that ONNX Runtime can load.")) from error
    merits = {}
    for feed in map(", ".join, product(_LAYOUTS, _RANGES)):
        run = arcface_network(network, feed)
        try:
            embeddings = np.array([[run(face[None])[0][0] for face in own] for own in faces])
        except Exception:
            continue
        if embeddings.shape[2] in _WIDTHS:
            merits[feed] = _merit(np.nan_to_num(embeddings))
    if not merits:
        raise UserError(
            tr(
                "That network is not an ArcFace-style encoder, which takes one 112x112 "
                "colour picture as 32-bit floats and returns 32 to 4,096 numbers."
            )
        )
    best = max(merits, key=merits.__getitem__)
    if merits[best][0] < _LEAST_RECOGNISED:
        raise UserError(tr("That network runs, but it cannot tell the sample faces apart."))
    return best


def arcface_network(network: Network, feed: str) -> Network:
    """Return `network` as one that takes BGR bytes, and gives embeddings of unit length."""
    layout, span = feed.split(", ")
    mean, spread = _RANGES[span]

    def run(pixels: Image) -> list[Floats]:
        rgb = (pixels[..., ::-1].transpose(_LAYOUTS[layout]).astype(np.float32) - mean) / spread
        output = network(np.ascontiguousarray(rgb))[0].reshape(len(pixels), -1)
        return [output / np.linalg.norm(output, axis=1, keepdims=True).clip(1e-12)]

    return run


def _merit(embeddings: Floats) -> tuple[float, float]:
    """Return the share of faces nearest to their own person's, and how far apart people lie."""
    people, each, _ = embeddings.shape
    rows = embeddings.reshape(people * each, -1)
    rows = rows - rows.mean(0)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)
    alike, person = rows @ rows.T, np.arange(len(rows)) // each
    same = person[:, None] == person
    gap = alike[same].mean() - alike[~same].mean()
    np.fill_diagonal(alike, -np.inf)
    return float((person[alike.argmax(1)] == person).mean()), float(gap)
