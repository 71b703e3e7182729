"""A clock for the window."""

from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass
class Clock:
    """Stands still until a test sets `time`."""

    time: datetime = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)

    def __call__(self):
        return self.time
