"""A pay period that was closed."""

from dataclasses import dataclass
from datetime import datetime

from facedesk.core.records.days import Days


@dataclass(frozen=True, slots=True)
class Period:
    """`approver` closed it at `time`. If it was `reopened`, `author` did that, for `reason`."""

    id: str
    days: Days
    approver: str
    time: datetime
    reopened: datetime | None = None
    author: str = ""
    reason: str = ""
