"""Whole stories through the real entry point. Only the camera and the clock are replaced."""

import pytest

from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings, mark_set_up
from support.clock import Clock
from support.desk import FrontDesk
from support.desks import hub, server  # noqa: F401
from support.leaks import nothing_leaked


@pytest.fixture(autouse=True)
def tidy(qapp, monkeypatch):
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    with nothing_leaked(monkeypatch):
        yield


@pytest.fixture
def site(folders):
    """A site in UTC that is past its set-up. Stills cannot turn their heads, so liveness is off."""
    with open_store(folders.data) as store:
        change_settings(store, timezone="UTC", liveness=False, sound=False)
        mark_set_up(store)
        yield store


@pytest.fixture
def desk(folders, tmp_path):
    """Call `desk.run(story)` to launch FaceDesk, play `story()` in its window, and quit."""
    return FrontDesk(folders, tmp_path / "camera", Clock())
