"""Conversions are made once and kept, so that a usual start never imports torch."""

from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from facedesk.core.faces.networks.weights import BUNDLED, identity, read_weights
from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr

_RECIPE: Final = 2
"""Raise this when a definition or the conversion changes."""


def converted(models: Path, network: str, int8: bool = False) -> bytes:
    """Return a network as ONNX. A kept copy that is damaged or out of date is made again."""
    name = f"{variant(network, int8)}.onnx"
    origin = f"{_RECIPE} {identity(models, network)}"
    for folder in (BUNDLED, models / "converted"):
        with suppress(OSError):
            onnx = (folder / name).read_bytes()
            if (folder / name).with_suffix(".seal").read_bytes() == _seal(origin, onnx):
                return onnx
    onnx = _convert(models, network, int8)
    # A full or read-only folder costs time at the next start, and nothing else.
    with suppress(OSError):
        path = models / "converted" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        for target, content in ((path, onnx), (path.with_suffix(".seal"), _seal(origin, onnx))):
            with whole_file(target) as draft:
                draft.write_bytes(content)
    return onnx


def variant(network: str, int8: bool) -> str:
    return f"{network}{'-int8' * int8}"


def _seal(origin: str, onnx: bytes) -> bytes:
    return f"{origin} {sha256(onnx).hexdigest()}".encode()


def _convert(models: Path, network: str, int8: bool) -> bytes:
    if find_spec("torch") is None:
        raise UserError(
            tr(
                "The model {} is damaged or is not part of this edition of FaceDesk. "
                "Install FaceDesk again; its GPU edition and its Python package can also "
                "add models."
            ).format(network)
        )
    from facedesk.core.faces.networks.conversion import to_int8, to_onnx
    from facedesk.core.faces.networks.definitions import build

    module = build(network, read_weights(models, network))
    return to_int8(to_onnx(module), module.side) if int8 else to_onnx(module)
