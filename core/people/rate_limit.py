"""The wait that wrong PINs earn.

Wrong tries are counted in the database, so that a restart does not shorten a wait, and in memory
while the database cannot be written, so that a full disk does not either.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Final

from facedesk.core.site import audit
from facedesk.core.store import credentials
from facedesk.core.store.database import Store
from facedesk.core.store.failures import StorageError
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

_FIRST_WAIT: Final = 5
_FORGOTTEN_AFTER: Final = timedelta(days=2)
_unsaved: Final[dict[tuple[Path, str], tuple[int, datetime]]] = {}


class WrongPin(UserError):
    """The PIN or badge was not accepted. The message does not say whether the ID exists."""


class TooManyTries(WrongPin):
    def __init__(self, seconds: int) -> None:
        if seconds < 120:
            message = tr("Too many wrong tries. Try again in {} s.").format(seconds)
        else:
            message = tr("Too many wrong tries. Try again in {} min.").format(-(-seconds // 60))
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class RateLimit:
    """After `free` wrong tries, each doubles the wait, up to `longest` seconds."""

    target: str
    free: int
    longest: int
    forgiven_every: timedelta = _FORGOTTEN_AFTER
    """Each such stretch with no wrong try takes one off the count."""


def check_wait(store: Store, limit: RateLimit, now: datetime) -> None:
    """Raise `TooManyTries` if a wait is still running."""
    count, time = _tries(store, limit, now)
    if count < limit.free:
        return
    if time > now:
        # The clock went back: wait from now, not until it catches up.
        _save(store, limit, count, time := now)
    wait = min(_FIRST_WAIT * 2 ** (count - limit.free), limit.longest)
    if (left := wait - (now - time).total_seconds()) > 0:
        raise TooManyTries(math.ceil(left))


def count_wrong(
    store: Store, limit: RateLimit, now: datetime, action: str = "", person_id: str | None = None
) -> None:
    """Count a wrong try. One that earns a wait goes into the audit log as `action`, if given."""
    count = _tries(store, limit, now)[0] + 1
    _save(store, limit, count, now)
    if action and count >= limit.free:
        with suppress(StorageError):
            audit.record(store, action, person_id, {"tries": count}, now)


def forgive(store: Store, limit: RateLimit) -> None:
    count, time = _last(store, limit) or (0, None)
    if count and time:
        _save(store, limit, 0, time)


def forget_old_tries(store: Store, now: datetime) -> None:
    with store.transaction():
        credentials.delete_tries_before(store, now - _FORGOTTEN_AFTER)


def _last(store: Store, limit: RateLimit) -> tuple[int, datetime] | None:
    return _unsaved.get((store.path, limit.target)) or credentials.wrong_tries(store, limit.target)


def _tries(store: Store, limit: RateLimit, now: datetime) -> tuple[int, datetime]:
    count, time = _last(store, limit) or (0, now)
    return max(0, count - max(0, (now - time) // limit.forgiven_every)), time


def _save(store: Store, limit: RateLimit, count: int, time: datetime) -> None:
    # The right PIN must work on a full disk: it lets the admin in to put that right.
    _unsaved[store.path, limit.target] = (count, time)
    with suppress(StorageError):
        with store.transaction():
            credentials.put_wrong_tries(store, limit.target, count, time)
        _unsaved.pop((store.path, limit.target), None)
