"""Keeping a desk in step for as long as it runs."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Final, Literal

from facedesk.core.site.opening import open_store
from facedesk.core.store import desks, log
from facedesk.core.store.database import Store
from facedesk.core.store.failures import explained
from facedesk.core.sync.errors import HubUnreachable
from facedesk.core.system.errors import Cancelled, UserError
from facedesk.core.system.language import tr

HEARTBEAT: Final = 300.0
"""After this many idle seconds a desk says that it is still there. That adds nothing to a log."""

_GLANCE: Final = 0.1
"""How often the desk's own file is looked at for new writes, which costs the hub nothing."""
_LONGEST_REST: Final = 0.2
_RETRIES: Final = (0.5, 1, 2, 5, 10, 15)
_log: Final = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class HubState:
    """`reason` says why the desk is offline or refused. A refusal needs someone to act."""

    kind: Literal["connecting", "online", "offline", "refused"]
    reason: str = ""


def keep_in_step(folder: Path, stop: Event, changed: Callable[[HubState], object]) -> None:
    """Exchange whenever a desk has written, until `stop` is set or it leaves the hub.

    Run it on a thread of its own. It connects again after any failure, and follows a new address.
    """
    state, failures = None, 0

    def report(new: HubState) -> None:
        nonlocal state, failures
        failures = 0 if new.kind == "online" else failures
        if new != state:
            if new.reason:
                _log.warning("%s", new.reason)
            changed(state := new)

    while not stop.is_set():
        try:
            with open_store(folder) as store, explained(store.path):
                if not desks.has_hub(store):
                    return
                with suppress(Cancelled):
                    _follow(store, stop, report)
            continue
        except UserError as error:
            is_offline = isinstance(error, HubUnreachable)
            report(HubState("offline" if is_offline else "refused", str(error)))
        except Exception:
            _log.exception("The exchange with the hub failed.")
            report(HubState("refused", tr("The exchange with the hub failed. See the log.")))
        stop.wait(_RETRIES[min(failures, len(_RETRIES) - 1)])
        failures += 1


def _follow(store: Store, stop: Event, report: Callable[[HubState], None]) -> None:
    from facedesk.core.sync.exchange import Exchange
    from facedesk.core.sync.hub import open_hub
    from facedesk.core.sync.membership import load_membership

    def check_stop(done: int, total: int) -> None:
        if stop.is_set():
            raise Cancelled

    membership = store.desk_fact("hub")
    with open_hub(load_membership(store).url, stop.is_set) as hub:
        hub.listen()
        exchange, reported = Exchange(store, hub, check_stop), -math.inf
        while not stop.is_set() and store.desk_fact("hub") == membership:
            writes, settings = log.outside_writes(store), store.revision("settings")
            if is_due := time.monotonic() - reported >= HEARTBEAT:
                reported = time.monotonic()
            began = time.monotonic()
            exchange.run(report=is_due)
            report(HubState("online"))
            # A busy site is then exchanged in fewer, fuller rounds, with time left for the camera.
            stop.wait(min(time.monotonic() - began, _LONGEST_REST))
            while not (stop.is_set() or hub.wait(_GLANCE)):
                if time.monotonic() - reported >= HEARTBEAT:
                    break
                if writes != (writes := log.outside_writes(store)) and (
                    log.newest_change(store)
                    or desks.must_start_over(store)
                    or store.revision("settings") != settings
                    or store.desk_fact("hub") != membership
                ):
                    break
