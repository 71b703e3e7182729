"""All that vision needs to know of how networks are run."""

from collections.abc import Callable
from typing import Protocol

from facedesk.core.faces.vision.face import Floats, Image

Network = Callable[[Image], list[Floats]]
"""From a batch of BGR pictures to the network's outputs. Several threads may call it at once."""


class Networks(Protocol):
    def network(self, name: str) -> Network: ...
