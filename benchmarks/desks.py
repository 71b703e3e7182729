"""Several desks, with a real PostgreSQL on loopback that syncs to disk."""

import logging
import os
import random
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from threading import Event, Thread
from time import perf_counter, sleep
from unittest.mock import patch

import psutil
from figures import Figure, show
from material import ROOT, facedesk, scratch

from facedesk.core.checkin.recording import check_in
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.samples import sample_photos
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.people.enrollment import enroll
from facedesk.core.people.roster import save_person
from facedesk.core.people.shot_review import take_shot
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method
from facedesk.core.site.opening import open_store
from facedesk.core.store.database import Store
from facedesk.core.store.schema import without_triggers
from facedesk.core.sync import charter
from facedesk.core.sync.background import keep_in_step
from facedesk.core.sync.membership import (
    Membership,
    load_membership,
    save_membership,
    saved_charter,
)
from facedesk.core.sync.sharing import join_site, share_site

sys.path.insert(0, str(ROOT / "tests"))
from support.hub import PASSPHRASE, Server, free_port, postgres, sql

NOW = datetime.now(UTC)
PROCESSES = get_context("spawn")
MANY_PUNCHES = """INSERT INTO punches (id, person, time, zone, direction, basis, method,
    clock_set_back, desk)
WITH RECURSIVE turn (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM turn WHERE n < ?1)
SELECT lower(hex(randomblob(18))) AS id, uuid, CAST(?2 AS INTEGER) - n * 43200 + random() % 900,
    'UTC', iif(n % 2, 'out', 'in'), 'stated', 'face', FALSE, ?3 FROM turn, people ORDER BY 1"""


def measure(punches: int = 1_000_000, desks: int = 50, people: int = 10_000) -> Iterator[Figure]:
    with scratch() as work, postgres(durable=True) as server:
        # Only the timed join pays for the passphrase's slow hash.
        with patch.object(charter, "stretch", cache(charter.stretch)):
            yield from two_doors(work, server)
            yield from rush(work, server, desks, people)
        yield from large_join(work, server, punches)


def two_doors(work: Path, server: Server) -> Iterator[Figure]:
    url, models = server.new_hub(), work / "models"
    with open_store(work / "front") as front, open_store(work / "side") as side:
        add_people(front, 1000)
        staff = map(str, range(1000))

        def commit() -> float:
            return median(timed(lambda: arrive(front, next(staff))) for _ in range(150)) * 1000

        yield Figure("Commit a punch with no hub", alone := commit(), "ms")
        share_site(front, url, PASSPHRASE)
        join_site(side, url, PASSPHRASE)
        with running([front.folder, side.folder]) as processes:

            def punch_travels() -> None:
                before = count_punches(side)
                arrive(front, next(staff))
                wait_until(lambda: count_punches(side) > before)

            punch_travels()
            worst = max(timed(punch_travels) for _ in range(30))
            yield Figure("A punch appears at another desk, worst of 30", worst, "s", 0.5)
            yield Figure(
                "A new face is known there, worst of 5", faces(front, side, models), "s", 0.5
            )
            yield from idle(url, processes)
        with socket.create_server(("127.0.0.1", 0)) as silent:
            for state, port in (("down", free_port()), ("hanging", silent.getsockname()[1])):
                key, moved = load_membership(front).private_key, Server(work, port).url("hub")
                save_membership(front, Membership(moved, key), saved_charter(front))
                with running([front.folder]):
                    sleep(1)
                    yield Figure(
                        f"Commit a punch with the hub {state}",
                        commit(),
                        "ms",
                        round(1.25 * alone, 1),
                    )


def faces(front: Store, side: Store, models: Path) -> float:
    """Time from the enrollment's commit until the other desk has made templates of its own."""
    here, there, times = Recogniser(front, models), Recogniser(side, models), []
    for number, sample in enumerate((10, 5, 18, 3, 7)):
        shots = [take_shot(here.engine, read_photo(path)) for path in sample_photos(sample)[:3]]
        person = Person(f"new {number}", f"Newcomer {number}")
        enroll(here, person, shots, Consent("Notice", person.name, NOW), different_person=True)

        def is_known(person_id: str = person.id) -> bool:
            there.refresh()
            return len(there.gallery.shots(person_id)) == 3

        times.append(timed(lambda: wait_until(is_known)))
    return max(times)


def idle(url: str, processes: list[psutil.Process], seconds: int = 5) -> Iterator[Figure]:
    def state() -> tuple[list, int, float]:
        statements = "SELECT query_start FROM pg_stat_activity WHERE application_name = 'FaceDesk'"
        ((entries,),) = sql(url, "SELECT count(*) FROM facedesk_entries")
        return sql(url, statements), entries, sum(processes[0].cpu_times()[:2])

    sleep(1)
    before = state()
    sleep(seconds)
    after = state()
    yield Figure(
        f"Idle desks that queried the hub in {seconds} s", len({*after[0]} - {*before[0]}), "", 0
    )
    yield Figure("Entries that they added to the log", after[1] - before[1], "", 0)
    yield Figure("An idle desk's exchange", 100 * (after[2] - before[2]) / seconds, "% of a core")


def rush(
    work: Path, server: Server, desks: int, people: int, seconds: int = 20
) -> Iterator[Figure]:
    """Punch at the rate at which everyone would arrive within ten minutes, for part of them."""
    url, rate = server.new_hub(), people / 600
    with ExitStack() as stack:
        stores = [stack.enter_context(open_store(work / f"desk {n}")) for n in range(desks)]
        add_people(stores[0], people)
        share_site(stores[0], url, PASSPHRASE)
        for store in stores[1:]:
            join_site(store, url, PASSPHRASE)
        stack.enter_context(running([store.folder for store in stores], os.cpu_count() or 1))

        def delay(punches: int) -> float:
            return timed(
                lambda: [wait_until(lambda s=s: count_punches(s) == punches) for s in stores]
            )

        arrive(stores[0], "0")
        delay(1)
        start, count = perf_counter(), int(rate * seconds)
        for number in range(1, count + 1):
            sleep(max(0, start + number / rate - perf_counter()))
            arrive(random.choice(stores), str(number))
        among = f"{desks} desks on one PC, {people:,} people"
        achieved = count / (perf_counter() - start)
        yield Figure(f"{among}: punches over {seconds} s", achieved, "a second", None, 0.97 * rate)
        yield Figure("Until every desk has the last of them", delay(count + 1), "s", 5)


def large_join(work: Path, server: Server, punches: int, people: int = 1000) -> Iterator[Figure]:
    url, models = server.new_hub(), work / "models"
    with open_store(work / "large") as store:
        store.make_room_for_many()
        add_people(store, people)
        with store.transaction(), without_triggers(store):
            store.db.execute(MANY_PUNCHES, (punches // people, NOW.timestamp(), store.desk_id))
    among = f"{people:,} people and {punches:,} punches"
    with patch.dict(os.environ, FACEDESK_PASSPHRASE=PASSPHRASE):
        seconds = timed(lambda: facedesk(work / "large", models, "site", "share", url))
        yield Figure(f"Share a site of {among}", seconds, "s")
        seconds = timed(lambda: facedesk(work / "joiner", models, "site", "join", url))
    with open_store(work / "joiner") as store:
        assert count_punches(store) == punches
    yield Figure("Join it", seconds, "s", 60)


@contextmanager
def running(folders: list[Path], most: int = 2) -> Iterator[list[psutil.Process]]:
    """Keep these desks in step from other processes, as their windows would."""
    shares = filter(None, (folders[start::most] for start in range(most)))
    processes = [PROCESSES.Process(target=keep_all_in_step, args=(some,)) for some in shares]
    for process in processes:
        process.start()
    try:
        yield [psutil.Process(process.pid) for process in processes]
    finally:
        for process in processes:
            process.kill()
            process.join()


def keep_all_in_step(folders: list[Path]) -> None:
    logging.disable()
    for folder in folders:
        Thread(target=keep_in_step, args=(folder, Event(), lambda state: None)).start()


def add_people(store: Store, count: int) -> None:
    with store.transaction():
        for number in range(count):
            save_person(store, Person(str(number), f"Person {number}"))


def arrive(store: Store, person_id: str) -> None:
    check_in(store, person_id, Method.FACE, datetime.now(UTC))


def count_punches(store: Store) -> int:
    return store.value("SELECT count(*) FROM punches")


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        sleep(0.005)


def timed(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
