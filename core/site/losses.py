"""Records that were confirmed and then lost, as when a crash leaves a bad byte in the log."""

import json
from datetime import datetime
from typing import Final
from zoneinfo import ZoneInfo

from facedesk.core.records.operator import Role
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.site.settings import load_settings
from facedesk.core.store import high_water
from facedesk.core.store.database import Store, stamp
from facedesk.core.store.desks import forget_progress
from facedesk.core.store.erasures import repeat_erasures
from facedesk.core.store.ledger import read_ledger
from facedesk.core.system.language import show_moment, show_number, tr

_LOST: Final = "lost records"


def check_for_loss(store: Store) -> None:
    """Note it if the database is behind its high-water mark. Call it before anything is written."""
    if high_water.shortfall(store.db.conn, store.folder):
        with store.transaction():
            if lost := high_water.shortfall(store.db.conn, store.folder):
                earlier = json.loads(store.desk_fact(_LOST) or "[0]")[0]
                store.set_desk_fact(_LOST, json.dumps([earlier + lost[0], stamp(lost[1])]))
                high_water.catch_up(store.db.conn, store.folder)
                repeat_erasures(store, read_ledger(store.folder))
                forget_progress(store)
                audit.record(store, "records_lost", details={"changes": lost[0]})


def describe_loss(store: Store) -> str | None:
    """Return what was lost, until someone has accepted it."""
    if not (lost := store.desk_fact(_LOST)):
        return None
    changes, until = json.loads(lost)
    last = datetime.fromisoformat(until).astimezone(ZoneInfo(load_settings(store).timezone))
    return tr(
        "The database has lost its latest records: {changes} punches or other changes, saved up "
        "to {time}. Restore a backup made after that if there is one, or add the missing punches "
        "by hand. Then accept the loss in Settings, Backups (command: reset lost-records)."
    ).format(changes=show_number(changes), time=show_moment(last))


def accept_loss(store: Store) -> None:
    """Stop reporting the loss. The audit log, which may have lost entries too, keeps it."""
    require(store, Role.ADMIN)
    with store.transaction():
        if store.desk_fact(_LOST):
            store.set_desk_fact(_LOST, "")
            audit.record(store, "loss_accepted")
            if audit.find_tampering(store):
                audit.renew_seal(store)
