"""How a long job reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all. It stops the job by raising `Cancelled`."""


def unwatched(done: int, total: int) -> None:
    """The progress of a job that nobody watches."""
