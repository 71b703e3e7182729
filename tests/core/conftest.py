import pytest

from facedesk.core.site.opening import open_store
from support.systems import AWKWARD_NAME


@pytest.fixture
def data(tmp_path):
    return tmp_path / AWKWARD_NAME / "data"


@pytest.fixture
def store(data):
    with open_store(data) as store:
        yield store
