"""Using every core. Networks and OpenCV release the interpreter lock, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import current_thread
from typing import Final, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES: Final = min(os.cpu_count() or 1, 8)
_WORKER: Final = "in_parallel"


def is_one_of_many() -> bool:
    """Is this thread working on one item of a job that has every core busy?"""
    return current_thread().name.startswith(_WORKER)


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """Yield the results in order, working only a little ahead so that memory stays flat.

    Close the generator to stop the threads early. Work that is itself one item of such a job has
    no core to spare, so it starts no more threads.
    """
    if is_one_of_many():
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(CORES, _WORKER)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * CORES:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
