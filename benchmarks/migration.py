"""Upgrading a large site from format 1."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from time import perf_counter
from uuid import uuid4

from figures import Figure, show
from material import ROOT, scratch

from facedesk.core.site.opening import open_store


def measure(people: int = 1000, punches: int = 1_000_000) -> Iterator[Figure]:
    with scratch() as work:
        data = shutil.copytree(ROOT / "tests" / "fixtures" / "format-1", work / "data")
        with closing(sqlite3.connect(data / "facedesk.db")) as old, old:
            fill(old, people, punches)
        times = [perf_counter()]
        open_store(data, lambda done, total: times.append(perf_counter())).close()
        times.append(perf_counter())
    what = f"Upgrade {people:,} people and {punches:,} punches from format 1, backup included"
    yield Figure(what, times[-1] - times[0], "s", at_most=30)
    yield Figure("Longest wait for progress", max(b - a for a, b in pairwise(times)), "s")


def fill(old: sqlite3.Connection, people: int, punches: int) -> None:
    old.execute("PRAGMA cache_size = -500000")
    old.executemany(
        "INSERT INTO people VALUES (?1, ?1, '', TRUE, '', ?1)", ((f"p{n}",) for n in range(people))
    )
    desk = str(uuid4())

    def punch(number: int) -> tuple[object, ...]:
        turn, person = divmod(number, people)
        time = 1_720_000_000 + turn // 2 * 86400 + turn % 2 * 8 * 3600 + person
        return str(uuid4()), f"p{person}", time, ("in", "out")[turn % 2], desk

    insert = "INSERT INTO punches VALUES (?, ?, ?, 'America/Chicago', ?, 'face', FALSE, ?)"
    old.executemany(insert, map(punch, range(punches)))


if __name__ == "__main__":
    show(measure())
