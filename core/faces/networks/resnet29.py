"""dlib's face encoder, and a reader for its weights."""

import re
from collections.abc import Iterator
from io import BytesIO

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class Block(nn.Module):
    def __init__(self, first: nn.Conv2d, second: nn.Conv2d) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, x: Tensor) -> Tensor:
        branch: Tensor = self.second(self.first(x).relu())
        if self.first.stride == (1, 1):
            return (x + branch).relu()
        skip = functional.avg_pool2d(x, 2)
        new_channels = self.first.out_channels - self.first.in_channels
        # The unpadded convolution loses a row and a column more than the pool does on even sizes.
        lost = 1 - int(x.shape[-1]) % 2
        skip = functional.pad(skip, (0, 0, 0, 0, 0, new_channels)) if new_channels else skip
        branch = functional.pad(branch, (0, lost, 0, lost)) if lost else branch
        return (skip + branch).relu()


class ResNet29(nn.Module):
    """Maps a normalised 150x150 RGB face to 128 numbers."""

    def __init__(self, weights: bytes) -> None:
        super().__init__()
        reader = _Reader(weights)
        self.stem, *rest = reader.convolutions()
        self.blocks = nn.Sequential(*map(Block, rest[::2], rest[1::2]))
        self.last = reader.linear()

    def forward(self, x: Tensor) -> Tensor:
        x = functional.max_pool2d(self.stem(x).relu(), 3, 2)
        embedding: Tensor = self.last(self.blocks(x).mean((2, 3)))
        return embedding


class _Reader:
    """Reads layers from dlib's serialisation, in which each opens with its name."""

    def __init__(self, data: bytes) -> None:
        self._data, self._stream = data, BytesIO(data)

    def convolutions(self) -> Iterator[nn.Conv2d]:
        """Yield the 29 convolutions, each with the affine layer that follows it folded in."""
        for _ in range(29):
            self._find(rb"con_\d")
            values = self._tensor()
            filters, rows, columns, stride, _, padding, _ = (self._integer() for _ in range(7))
            self._find(rb"affine_")
            scale, offset = self._tensor().chunk(2)
            kernel = values[:-filters].view(filters, -1, rows, columns)
            layer = nn.Conv2d(kernel.shape[1], filters, (rows, columns), stride, padding)
            layer.weight = nn.Parameter(kernel * scale.view(-1, 1, 1, 1))
            layer.bias = nn.Parameter(values[-filters:] * scale + offset)
            yield layer

    def linear(self) -> nn.Linear:
        self._find(rb"fc_2")
        outputs, inputs = self._integer(), self._integer()
        layer = nn.Linear(inputs, outputs, bias=False)
        layer.weight = nn.Parameter(self._tensor().view(inputs, outputs).T.contiguous())
        return layer

    def _find(self, name: bytes) -> None:
        self._stream.seek(next(re.compile(name).finditer(self._data, self._stream.tell())).end())

    def _integer(self) -> int:
        return int.from_bytes(self._stream.read(self._stream.read(1)[0] & 0x0F), "little")

    def _tensor(self) -> Tensor:
        _version, *shape = (self._integer() for _ in range(5))
        return torch.tensor(np.frombuffer(self._stream.read(4 * int(np.prod(shape))), "<f4"))
