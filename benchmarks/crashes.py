"""Kills the writing process at 200 random moments, and takes sites through random mishaps."""

from collections.abc import Iterator
from importlib import import_module

from figures import Figure, show
from material import scratch

KILLS = 200


def measure(kills: int = KILLS, lives: int = 10, steps: int = 40) -> Iterator[Figure]:
    """A lost or half-done write raises `AssertionError`, so every kill counted was survived."""
    crashes = import_module("support.crashes")
    each, writes = -(-kills // len(crashes.JOBS)), 0
    for job in crashes.JOBS:
        with scratch() as work:
            writes += crashes.kill_and_check(job, work / "data", each, seed=1)
    survived = each * len(crashes.JOBS)
    what = f"kill -9 survived with nothing lost or half done ({', '.join(crashes.JOBS)})"
    yield Figure(what, survived, "kills", at_least=kills)
    yield Figure("Writes acknowledged before those kills", writes, "writes")
    for seed in range(100, 100 + lives):
        with scratch() as work:
            import_module("support.mishaps").Life(work, seed).live(steps)
    what = "Random steps of work, restores and damage with no silent loss and no erased face back"
    yield Figure(what, lives * steps, "steps")


if __name__ == "__main__":
    show(measure())
