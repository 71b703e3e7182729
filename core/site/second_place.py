"""The second place: a folder off this computer, for a portable backup each day."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Final

from facedesk.core.site.sealing import seal, unseal
from facedesk.core.store.database import Store, stamp
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

if TYPE_CHECKING:
    from facedesk.core.site.archive import Label

MARKER: Final = "FaceDesk backups.txt"
"""With its disk unplugged, a folder may still be there, empty. This file is not."""
_FACT: Final = "second place"


@dataclass(frozen=True, slots=True)
class SecondPlace:
    folder: Path
    passphrase: str
    saved: datetime
    """When a backup last got there."""

    def backups(self, site: str) -> dict[Path, "Label"]:
        """Return the site's backups there, oldest first. Raise if the place is out of reach."""
        from facedesk.core.site.archive import SUFFIX, read_label

        if not (self.folder / MARKER).is_file():
            raise UserError(tr("{} is out of reach. Is it connected?").format(self.folder))
        labels = {path: read_label(path) for path in sorted(self.folder.glob(f"*{SUFFIX}"))}
        return {path: label for path, label in labels.items() if label and label.site == site}


def second_place(store: Store) -> SecondPlace | None:
    if not (stored := store.desk_fact(_FACT)):
        return None
    folder, passphrase, saved = json.loads(stored)
    return SecondPlace(Path(folder), unseal(store, passphrase), datetime.fromisoformat(saved))


def keep_second_place(store: Store, place: SecondPlace | None) -> None:
    fields = place and [str(place.folder), seal(store, place.passphrase), stamp(place.saved)]
    store.set_desk_fact(_FACT, json.dumps(fields) if fields else "")
