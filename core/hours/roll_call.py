"""Who is on site."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from facedesk.core.hours.report import Line
from facedesk.core.records.visitor import Visitor


@dataclass(frozen=True, slots=True)
class RollCall:
    """Everyone on site at `time`, which is local. `doubtful` did not check out lately."""

    organisation: str
    time: datetime
    people: Sequence[Line]
    visitors: Sequence[Visitor]
    doubtful: Sequence[Line]
