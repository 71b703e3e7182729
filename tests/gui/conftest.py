"""Fixtures for the window's tests."""

from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from facedesk.core.store.database import open_store
from facedesk.core.store.settings import change_settings
from facedesk.gui.context import Context
from facedesk.gui.theme import apply_theme
from support.leaks import nothing_leaked


@dataclass
class Clock:
    """Stands still until a test sets `time`."""

    time: datetime = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)

    def __call__(self):
        return self.time


@pytest.fixture(autouse=True)
def themed_and_tidy(qapp, monkeypatch):
    apply_theme("light")
    with nothing_leaked(monkeypatch):
        yield


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def context(folders, clock):
    """A new site, in UTC, on Monday 2 March 2026 at 09:00."""
    with open_store(folders.data) as store:
        change_settings(store, timezone="UTC")
        context = Context(folders, store, clock)
        yield context
        context.close()
        context.deleteLater()
