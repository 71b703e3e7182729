"""The erasures again, in a file beside the database, where they outlive damage to it."""

import json
import logging
from pathlib import Path
from typing import Final

from facedesk.core.store.database import Store
from facedesk.core.store.erasures import Erasure, erasures_in
from facedesk.core.store.format_1 import with_uuids
from facedesk.core.system.files import whole_file

_LEDGER: Final = "erasures.json"
_log: Final = logging.getLogger(__name__)


def read_ledger(data_folder: Path) -> list[Erasure]:
    try:
        return list(
            map(Erasure._make, with_uuids(json.loads((data_folder / _LEDGER).read_bytes())))
        )
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):
        _log.error("The list of erasures, %s, is damaged.", _LEDGER)
        return []


def write_ledger(store: Store) -> list[Erasure]:
    """Add the site's erasures to the ledger, and return all of it."""
    known = read_ledger(store.folder)
    listed = list(dict.fromkeys(known + erasures_in(store)))
    if listed != known:
        with whole_file(store.folder / _LEDGER) as draft:
            draft.write_text(json.dumps(listed), "ascii")
    return listed
