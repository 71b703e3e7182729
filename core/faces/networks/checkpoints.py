"""Reading tensors from a weights file, without ever running code that is in it."""

import pickle
import warnings
from collections import OrderedDict
from collections.abc import Mapping
from io import BytesIO
from typing import Any, Final

import torch
from torch import Tensor

State = Mapping[str, Tensor]

_ZIP: Final = b"PK\x03\x04"
_STORAGES: Final = {"FloatStorage": torch.float32, "LongStorage": torch.int64}


def read_state(weights: bytes) -> State:
    """Read torch's format, its format from before version 1.6, or safetensors."""
    if weights.startswith(_ZIP):
        with warnings.catch_warnings(action="ignore"):  # Torch has deprecated 8-bit tensors.
            state: State = torch.load(BytesIO(weights), map_location="cpu", weights_only=True)
        return state
    if weights[8:9] == b"{":
        from safetensors.torch import load

        return load(weights)
    return _read_old(BytesIO(weights))


def _read_old(stream: BytesIO) -> State:
    """Torch's safe loader refuses this format: five pickles, and then each storage's bytes."""
    kinds: dict[str, torch.dtype] = {}
    _magic, _version, _system, views, keys = (_Inert(stream, kinds).load() for _ in range(5))
    storages = {}
    for key in keys:
        size = int.from_bytes(stream.read(8), "little") * kinds[key].itemsize
        storages[key] = torch.frombuffer(bytearray(stream.read(size)), dtype=kinds[key])
    return {
        name: storages[key].as_strided(shape, strides, offset)
        for name, (key, offset, shape, strides) in views.items()
    }


class _Inert(pickle.Unpickler):
    """Builds nothing but dictionaries, and a description of where each tensor lies."""

    def __init__(self, stream: BytesIO, kinds: dict[str, torch.dtype]) -> None:
        super().__init__(stream, encoding="utf-8")
        self._kinds = kinds

    def find_class(self, module: str, name: str) -> Any:
        if name.startswith("_rebuild_tensor"):
            return lambda *view: view[:4]
        return OrderedDict if name == "OrderedDict" else _STORAGES[name]

    def persistent_load(self, storage: Any) -> str:
        _, kind, key, *_ = storage
        self._kinds[key] = kind
        return str(key)
