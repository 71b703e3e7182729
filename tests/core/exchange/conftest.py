import pytest

from facedesk.core.exchange import imports
from facedesk.core.exchange.reading.changes import Choices
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from support.attendance import LATER


@pytest.fixture
def site(tmp_path):
    with open_store(tmp_path / "data") as store:
        change_settings(store, timezone="UTC")
        yield store


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(site, saved):
    """Preview a file, given as a path or as its content."""

    def preview(kind, file, **choices):
        path = saved(file) if isinstance(file, str | bytes) else file
        return imports.preview(site, kind, path, LATER, Choices(**choices))

    return preview


@pytest.fixture
def load(site, read):
    return lambda kind, file, **choices: imports.apply(site, read(kind, file, **choices), LATER)
