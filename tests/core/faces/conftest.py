from datetime import UTC, datetime

import pytest

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.people.enrollment import enroll
from facedesk.core.people.shot_review import take_shot
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.settings import Settings
from facedesk.core.site.opening import open_store


@pytest.fixture(scope="session")
def engine(built_in_models):
    return Engine(built_in_models, Settings(device="cpu"))


@pytest.fixture
def store(folders):
    with open_store(folders.data) as store:
        yield store


@pytest.fixture
def notices():
    return []


@pytest.fixture
def recogniser(store, folders, notices):
    return Recogniser(store, folders.models, notices.append)


@pytest.fixture
def add(recogniser):
    """Enroll a person from pictures."""

    def add(person_id, *images, **options):
        shots = [take_shot(recogniser.engine, image) for image in images]
        consent = Consent("I agree.", person_id, datetime.now(UTC))
        return enroll(recogniser, Person(person_id, person_id), shots, consent, **options)

    return add
