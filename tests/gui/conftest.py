"""Fixtures for the window's tests."""

import pytest

from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.gui.services.context import Context
from facedesk.gui.services.garbage import collecting_on_this_thread
from facedesk.gui.widgets.theme import apply_theme
from support.clock import Clock
from support.leaks import nothing_leaked


@pytest.fixture(autouse=True)
def themed_and_tidy(qapp, monkeypatch):
    apply_theme("light")
    with nothing_leaked(monkeypatch), collecting_on_this_thread():
        yield


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def store(context):
    """A connection that may write to the site of `context`, whose own can only read."""
    with open_store(context.folders.data) as store:
        yield store


@pytest.fixture
def context(folders, clock):
    """A new site, in UTC, on Monday 2 March 2026 at 09:00."""
    with open_store(folders.data) as store:
        change_settings(store, timezone="UTC")
        context = Context(folders, store, clock)
        yield context
        context.close()
        context.deleteLater()
