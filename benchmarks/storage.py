"""Reading a gallery of 100,000 people, and looking after a site of 1,000."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from time import perf_counter

from figures import Figure, show
from material import scratch

from facedesk.core.backup.portable import write_portable
from facedesk.core.backup.restore import restore
from facedesk.core.faces import face_data
from facedesk.core.people.roster import save_person, search_people
from facedesk.core.privacy.erasure import erase_person
from facedesk.core.privacy.retention import apply_retention
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.database import Store

NOW = datetime.now(UTC)
PASSPHRASE = "only for this benchmark"
TEMPLATE_BYTES = 97 * 4


def measure(large: int = 100_000, usual: int = 1000) -> Iterator[Figure]:
    with site(large, shots=1, crop_bytes=100) as store:
        among = f"{large:,} people"
        yield timed(
            f"Decrypt the templates of {among}", lambda: list(face_data.templates(store, "m")), 1
        )
        yield timed(f"Search the names of {among}", lambda: search_people(store, "n 77", limit=200))
        yield timed(f"Daily retention check of {among}", lambda: apply_retention(store, NOW))
    with site(usual, shots=3, crop_bytes=12_000) as store:
        among, file = f"{usual:,} people with 3 shots", store.folder.with_name("portable")
        yield timed(f"Verified backup of {among}", lambda: make_backup(store.folder, "daily"))
        yield timed("Portable backup of them", lambda: write_portable(store, file, PASSPHRASE))
        for _ in range(13):
            make_backup(store.folder, "daily", keep=14)
        yield timed("Erase one of them, from 14 backups too", lambda: erase_person(store, "7"))
        yield timed("Restore the portable backup", lambda: restore(store.folder, file, PASSPHRASE))


@contextmanager
def site(people: int, shots: int, crop_bytes: int) -> Iterator[Store]:
    made = [(os.urandom(crop_bytes), os.urandom(TEMPLATE_BYTES))] * shots
    with scratch() as work, open_store(work / "data") as store:
        with store.transaction():
            for number in range(people):
                person = save_person(store, Person(str(number), f"Person {number}"))
                face_data.add_shots(
                    store, person.id, "m", made, Consent("Notice", person.name, NOW)
                )
        yield store


def timed(what: str, work: Callable[[], object], at_most: float | None = None) -> Figure:
    start = perf_counter()
    work()
    return Figure(what, perf_counter() - start, "s", at_most)


if __name__ == "__main__":
    show(measure())
