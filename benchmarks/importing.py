"""Importing 300,000 punches through the command, while the desk goes on checking people in."""

import random
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from figures import Figure, show

from facedesk.core.records.punch import Direction, Method, new_punch
from facedesk.core.site.opening import open_store
from facedesk.core.store.punches import add_punches

PEOPLE = 1000


def measure(scratch: Path, punches: int) -> Iterator[Figure]:
    def start(*arguments: object) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "facedesk.main", "--data", scratch / "site", *arguments]
        with (scratch / "output").open("wb") as output:
            return subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)

    def timed(*arguments: object) -> float:
        began = perf_counter()
        if start(*arguments).wait():
            raise SystemExit((scratch / "output").read_text("utf-8")[-2000:])
        return perf_counter() - began

    roster, log = scratch / "roster.csv", scratch / "log.csv"
    roster.write_text("id,name\n" + "".join(f"{n},Person {n}\n" for n in range(PEOPLE)), "utf-8")
    log.write_text("id,time,direction\n" + "".join(clock_log(punches)), "utf-8")
    timed("config", "set", "timezone", "America/Chicago")
    yield Figure(f"Importing {PEOPLE:,} people", timed("people", "import", roster), "s")
    importing = ("punches", "import", log, "--json")
    yield Figure(f"Importing {punches:,} punches", timed(*importing), "s", at_most=5)
    yield Figure("The same file again", timed(*importing), "s", at_most=5)
    yield Figure("Undoing it", timed("imports", "undo", 2), "s")

    running, waits = start(*importing), []
    with open_store(scratch / "site") as store:
        while running.poll() is None:
            punch = new_punch("1", datetime.now(UTC), "UTC", Direction.IN, Method.FACE)
            began = perf_counter()
            add_punches(store, [punch])
            waits.append(perf_counter() - began)
            sleep(0.05)
    yield Figure("The slowest punch at the desk meanwhile", 1000 * max(waits), "ms", at_most=100)


def clock_log(punches: int) -> Iterator[str]:
    """Everyone comes and goes each day, in the order in which a clock would log it."""
    chance, first = random.Random(1), datetime.fromisoformat("2024-01-01")
    for turn in range(punches // PEOPLE):
        hour, direction = (17, "out") if turn % 2 else (8, "in")
        opens = first + timedelta(days=turn // 2, hours=hour)
        for second, person in sorted((chance.randrange(3600), n) for n in range(PEOPLE)):
            yield f"{person},{opens + timedelta(seconds=second)},{direction}\n"


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        show(measure(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 300_000))
