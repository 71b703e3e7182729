import pytest

from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from support.site import (
    add_face,
    punch,
)


@pytest.fixture
def site(data):
    with open_store(data) as store:
        change_settings(store, organisation="Acme")
        for person_id in "12":
            add_face(store, person_id, f"Zebulon {person_id}")
            punch(store, person_id)
    return data
