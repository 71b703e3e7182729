"""Someone who is not on the roster."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Visitor:
    """One visit by someone who is not on the roster."""

    id: str
    name: str
    host: str
    arrived: datetime
    left: datetime | None = None
