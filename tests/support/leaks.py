"""A check that a test leaves no thread or window behind."""

import gc
import threading
from contextlib import contextmanager

from PySide6.QtCore import QThread
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from support.qt import delete_pending


@contextmanager
def nothing_leaked(monkeypatch):
    started, start = [], QThread.start

    def record(thread, *priority):
        started.append(thread)
        start(thread, *priority)

    monkeypatch.setattr(QThread, "start", record)
    threads, windows = set(threading.enumerate()), set(QApplication.topLevelWidgets())
    yield
    delete_pending()
    if set(QApplication.topLevelWidgets()) - windows:
        gc.collect()
    left = [w for w in set(QApplication.topLevelWidgets()) - windows if w.parent() is None]
    names = [type(widget).__name__ for widget in left]
    for widget in left:
        widget.deleteLater()
    delete_pending()
    assert not names, f"widgets left behind (give them to qtbot.addWidget): {names}"
    # Python lists a QThread that has logged as a dummy thread for ever.
    new = set(threading.enumerate()) - threads
    running = [t for t in new if not t.name.startswith("Dummy")]
    running += [t for t in started if isValid(t) and t.isRunning()]
    assert not running, f"threads left running: {running}"
