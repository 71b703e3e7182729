import keyring
import keyring.backends.fail
import pytest

from facedesk.core.faces import face_data
from facedesk.core.people import pins
from facedesk.core.privacy.erasure import erase_all_faces
from facedesk.core.site import keys
from facedesk.core.site.keys import KeyUnavailable
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store.backups import list_backups, make_backup
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.system.errors import UserError
from support.site import (
    NOW,
    Keyring,
    add_face,
    count,
    enrolled,
    files_holding,
    from_release,
    move_to_new_computer,
    punch,
    run_sql,
)


@pytest.fixture
def system_keyring():
    usual, ring = keyring.get_keyring(), Keyring()
    keyring.set_keyring(ring)
    yield ring
    keyring.set_keyring(usual)


def test_a_locked_keyring_stops_faces_but_not_pins_and_makes_no_second_key(
    data, system_keyring, monkeypatch
):
    monkeypatch.setattr(keys, "USE_KEYRING", True)
    with open_store(data) as store:
        add_face(store, "1")
        pins.set_pin(store, "1", "2468")
    assert len(system_keyring.secrets) == 1
    system_keyring.locked = True
    with open_store(data) as store:
        with pytest.raises(KeyUnavailable, match="locked"):
            add_face(store, "2")
        assert punch(store, pins.check_pin(store, "1", "2468", NOW).id)
        system_keyring.locked = False
        assert enrolled(store) == {"1"}
    assert len(system_keyring.secrets) == 1
    assert not keys.face_key_folder().exists()
    with open_store(data) as store:
        keys.forget_face_key(store)
    assert not system_keyring.secrets


def test_a_lost_key_costs_faces_only_and_is_replaced_only_on_request(data, monkeypatch, tmp_path):
    with open_store(data) as store:
        add_face(store, "1")
        pins.set_pin(store, "1", "2468")
        with pytest.raises(UserError, match="not lost"):
            erase_all_faces(store)
    move_to_new_computer(monkeypatch, tmp_path / "new")
    with open_store(data) as store:
        for needs_key in (enrolled, lambda store: add_face(store, "2")):
            with pytest.raises(KeyUnavailable, match="cannot be found"):
                needs_key(store)
        assert punch(store, pins.check_pin(store, "1", "2468", NOW).id)
        assert erase_all_faces(store) == 1
        add_face(store, "2")
        assert (enrolled(store), count(store, "punches")) == ({"2"}, 1)


@pytest.mark.parametrize("state", ["locked", "out of reach"])
def test_a_keyring_that_does_not_answer_allows_no_reset(data, system_keyring, monkeypatch, state):
    monkeypatch.setattr(keys, "USE_KEYRING", True)
    with open_store(data) as store:
        add_face(store, "1")
    system_keyring.locked = True
    if state == "out of reach":
        keyring.set_keyring(keyring.backends.fail.Keyring())
    with open_store(data) as store, pytest.raises(UserError, match="may still exist"):
        erase_all_faces(store)
    keyring.set_keyring(system_keyring)
    system_keyring.locked = False
    system_keyring.secrets.clear()
    with open_store(data) as store:
        assert erase_all_faces(store) == 1


def test_where_the_keyring_stays_locked_after_a_power_cut_faces_still_work(
    data, system_keyring, monkeypatch
):
    monkeypatch.setattr(keys, "USE_KEYRING", True)
    from_release(data)
    monkeypatch.setattr(keys, "USE_KEYRING", False)
    for system_keyring.locked in (False, True):
        with open_store(data) as store:
            assert dict(face_data.templates(store, "test"))["007"] == b"template Ann Day"


def test_opening_a_site_never_asks_the_keyring(data, system_keyring, monkeypatch, tmp_path):
    """A locked one may wait for its password."""
    from_release(data)
    move_to_new_computer(monkeypatch, tmp_path / "new")
    monkeypatch.setattr(system_keyring, "get_password", lambda *_: pytest.fail("It was asked"))
    with open_store(data) as store:
        assert punch(store, "2", NOW)


CAMERA = "rtsp://admin:hunter2@192.0.2.1/live"


def test_a_cameras_password_is_sealed(store, data, monkeypatch, tmp_path):
    change_settings(store, camera=CAMERA)
    make_backup(data, "daily")
    assert load_settings(store).camera == CAMERA
    assert files_holding(data, [b"hunter2"]) == []
    move_to_new_computer(monkeypatch, tmp_path / "new")
    with open_store(data) as moved:
        assert load_settings(moved).camera == "rtsp://192.0.2.1"


def test_an_upgrade_seals_the_password_in_old_backups_and_leaves_their_format(data):
    from_release(data)
    run_sql(data / DATABASE_NAME, f"INSERT INTO settings VALUES ('camera', '\"{CAMERA}\"')")
    make_backup(data, "daily")
    with open_store(data) as store:
        assert load_settings(store).camera == CAMERA
    assert files_holding(data, [b"hunter2"]) == []
    for backup in list_backups(data):
        with Store(backup.path) as copy:
            assert copy.format == 1
