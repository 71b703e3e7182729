import pytest

from facedesk.core.site.opening import open_store


@pytest.fixture
def data(tmp_path):
    return tmp_path / "José 李 #1?" / "data"


@pytest.fixture
def store(data):
    with open_store(data) as store:
        yield store
