"""Reading a gallery of 100,000 people, and looking after a site of 1,000."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from threading import Event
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
from facedesk.core.records.punch import Method, new_punch
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.database import Store
from facedesk.core.store.punches import add_punches

NOW = datetime.now(UTC)
PASSPHRASE = "only for this benchmark"
TEMPLATE_BYTES = 97 * 4


def measure(large: int = 100_000, usual: int = 1000, days: int = 250) -> Iterator[Figure]:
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
    with site(usual, shots=3, crop_bytes=12_000) as store:
        yield from mishaps(store, usual, days)


def mishaps(store: Store, people: int, days: int) -> Iterator[Figure]:
    store.make_room_for_many()
    times = [NOW - timedelta(hours=12 * half) for half in range(2 * days, 0, -1)]
    add_punches(
        store,
        (new_punch(str(n), t, "UTC", None, Method.PIN) for t in times for n in range(people)),
    )
    among = f"{people:,} people and {2 * days * people:,} punches"
    backup = make_backup(store.folder, "daily").path
    yield longest_wait(f"an erasure ({among})", store, lambda: erase_person(store, "7"), 2)
    yield longest_wait("a restore", store, lambda: restore(store.folder, backup), 2)
    store.close()
    with store.path.open("rb+") as file:
        file.seek(store.path.stat().st_size // 8192 * 4096)
        file.write(os.urandom(4096))
    yield timed("Repair that site after one bad page", lambda: restore(store.folder, backup))


def longest_wait(during: str, store: Store, work: Callable[[], object], at_most: float) -> Figure:
    """Punch 20 times a second on another connection while `work` runs."""

    def punch() -> float:
        longest = 0.0
        with open_store(store.folder) as desk:
            while not done.wait(0.05):
                start = perf_counter()
                add_punches(desk, [new_punch("1", NOW, "UTC", None, Method.PIN)])
                longest = max(longest, perf_counter() - start)
        return longest

    done = Event()
    with ThreadPoolExecutor(1) as pool:
        waits = pool.submit(punch)
        try:
            work()
        finally:
            done.set()
    return Figure(f"A punch's longest wait during {during}", waits.result(), "s", at_most)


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
