"""Fixtures and shorthand for sites with several desks."""

import shutil
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import cache

import pytest

from facedesk.core.faces import face_data
from facedesk.core.people.roster import save_person
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction, Method, new_punch
from facedesk.core.site.opening import open_store
from facedesk.core.site.passphrase import stretch
from facedesk.core.store import log
from facedesk.core.store.punches import add_punches
from facedesk.core.sync import charter
from facedesk.core.sync.exchange import exchange_once
from facedesk.core.sync.sharing import join_site, share_site
from support.hub import PASSPHRASE, postgres, postgres_programs

MORNING = datetime(2026, 3, 2, 9, tzinfo=UTC)


@cache
def _stretched(passphrase):
    return stretch(passphrase, b"one salt for all tests", 64)


@pytest.fixture(scope="module")
def server():
    if not postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with postgres() as server:
        yield server


@pytest.fixture
def hub(server, monkeypatch):
    """The address of an empty database. Each passphrase is stretched just once, for speed."""
    monkeypatch.setattr(charter, "stretch", lambda passphrase, *_: _stretched(passphrase))
    return server.new_hub()


@pytest.fixture
def new_desk(tmp_path):
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(open_store(tmp_path / name))


@pytest.fixture
def doors(hub, new_desk):
    """The desks Front and Side, of a site with Ana (1) and Ben (2)."""
    front, side = new_desk("front"), new_desk("side")
    add(front, "1", "Ana Patel")
    add(front, "2", "Ben Okafor")
    share_site(front, hub, PASSPHRASE, "Front")
    join_site(side, hub, PASSPHRASE, "Side")
    exchange_once(front)
    return front, side


def add(store, person_id, name):
    return save_person(store, Person(person_id, name))


def add_face(store, person_id, crop=b"crop"):
    consent = Consent("I agree.", "Signed", MORNING)
    return face_data.add_shots(store, person_id, "model", [(crop, b"template")], consent)


def punch(store, person_id, hours=0, direction=Direction.IN):
    made = new_punch(person_id, MORNING + timedelta(hours=hours), "UTC", direction, Method.PIN)
    add_punches(store, [made])
    return made


def settle(*stores):
    """Exchange until nothing moves."""
    for _ in range(8):
        moved = [exchange_once(store) for store in stores]
        if not any(one.sent or one.received for one in moved):
            return
    raise AssertionError(f"The desks keep sending: {moved}")


def contents(store):
    """Return every row that travels."""
    return {
        name: sorted(store.db.execute(f"SELECT * FROM {name}"), key=repr)
        for name in log.shared_tables(store)
    }


def copy_of(store, folder):
    """Copy a desk's whole data folder, as a disk image would."""
    store.checkpoint()
    return shutil.copytree(store.folder, folder, ignore=shutil.ignore_patterns("*-shm", "*.lock"))
