"""Python collects garbage on whichever thread is busiest, but a widget must die on the GUI's."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer


@contextmanager
def collecting_on_this_thread() -> Iterator[None]:
    was_automatic = gc.isenabled()
    gc.disable()
    timer = QTimer(interval=1000)
    timer.timeout.connect(_collect)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        if was_automatic:
            gc.enable()


def _collect() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)
