"""Kills the writing process at 200 random moments, and checks the site after each."""

import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure, show

from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.keys import forget_face_key

KILLS = 200


def measure(kills: int = KILLS) -> Iterator[Figure]:
    """A lost or half-done write raises `AssertionError`, so every kill counted was survived."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    crashes = import_module("support.crashes")
    each, writes = -(-kills // len(crashes.JOBS)), 0
    for job in crashes.JOBS:
        with TemporaryDirectory() as folder:
            data = Path(folder) / "data"
            writes += crashes.kill_and_check(job, data, each, seed=1)
            with Store(data / DATABASE_NAME) as store:
                forget_face_key(store)
    survived = each * len(crashes.JOBS)
    what = f"kill -9 survived with nothing lost or half done ({', '.join(crashes.JOBS)})"
    yield Figure(what, survived, "kills", at_least=kills)
    yield Figure("Writes acknowledged before those kills", writes, "writes")


if __name__ == "__main__":
    show(measure())
