import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facedesk.core.backup import damage
from facedesk.core.backup.local import newest_good_backup
from facedesk.core.backup.portable import recover_keys, write_portable
from facedesk.core.backup.restore import Exact, plan_exact, restore
from facedesk.core.people import operators, pins
from facedesk.core.people.roster import all_people, find_person, save_person
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store.backups import backup_folder, list_backups, make_backup
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.system.errors import Cancelled, UserError
from support.operators import check_admin_pin
from support.site import (
    DAY,
    NOW,
    PASSPHRASE,
    add_face,
    count,
    enrolled,
    files_holding,
    move_to_new_computer,
    punch,
    run_sql,
    stored_pieces,
    wreck_table,
)


@pytest.fixture
def site(data):
    with open_store(data) as store:
        change_settings(store, organisation="Acme")
        for person_id in "12":
            add_face(store, person_id, f"Zebulon {person_id}")
            punch(store, person_id)
    return data


def copy_elsewhere(data, path):
    """Return a backup that the site's erasures cannot reach."""
    return make_backup(data, "manual").path.rename(path)


def test_a_portable_backup_restores_everything_on_a_new_computer(site, tmp_path, monkeypatch):
    file = tmp_path / "site.facedesk"
    with open_store(site) as store:
        pins.set_pin(store, "1", "2468")
        pins.set_badge(store, "2", "B-2")
        operators.set_admin_pin(store, "1357")
        assert write_portable(store, file, "Caf\u00e9 au lait") == []
    assert b"Zebulon" not in file.read_bytes()
    move_to_new_computer(monkeypatch, tmp_path / "new home")
    assert restore(tmp_path / "new", file, "Cafe\u0301 au lait").warnings == ()
    with open_store(tmp_path / "new") as store:
        assert (enrolled(store), count(store, "punches")) == ({"1", "2"}, 2)
        assert pins.check_pin(store, "1", "2468", NOW).id == "1"
        assert pins.check_badge(store, "B-2", NOW).id == "2"
        check_admin_pin(store, "1357", NOW)
        assert load_settings(store).organisation == "Acme"
        assert audit.find_tampering(store) is None
        assert len(audit.entries(store, search="enrolled")) == 2


def test_a_lost_key_comes_back_from_a_backup_without_losing_newer_records(
    site, tmp_path, monkeypatch
):
    with open_store(site) as store:
        write_portable(store, tmp_path / "good", PASSPHRASE)
        add_face(store, "3")
    move_to_new_computer(monkeypatch, tmp_path / "new home")
    with open_store(site) as store:
        (warning,) = write_portable(store, tmp_path / "keyless", PASSPHRASE)
        assert "faces" in warning
        with pytest.raises(UserError, match="does not hold this site's face key"):
            recover_keys(store, tmp_path / "keyless", PASSPHRASE)
        recover_keys(store, tmp_path / "good", PASSPHRASE)
        assert enrolled(store) == {"1", "2", "3"}


def test_a_bad_backup_is_named_and_changes_nothing(site, tmp_path):
    with open_store(site) as store:
        write_portable(store, tmp_path / "good", PASSPHRASE)
        add_face(store, "3")
    good, plain = (tmp_path / "good").read_bytes(), copy_elsewhere(site, tmp_path / "plain")
    sound = plain.read_bytes()
    run_sql(plain, "PRAGMA user_version = 99")
    for content, passphrase, cause in [
        (good, "another passphrase", "not the passphrase"),
        (good[:-20], PASSPHRASE, "damaged or incomplete"),
        (good[:9000] + bytes([good[9000] ^ 1]) + good[9001:], PASSPHRASE, "damaged or incomplete"),
        (b"", "", "not a FaceDesk backup"),
        (b"id,name\n" * 200, "", "not a FaceDesk backup"),
        (sound[:50_000], "", "damaged"),
        (plain.read_bytes(), "", "newer FaceDesk"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(UserError, match=cause):
            restore(site, tmp_path / "bad", passphrase)
    with open_store(site) as store:
        assert enrolled(store) == {"1", "2", "3"}
    assert not any(backup_folder(site).iterdir())


def test_a_portable_backup_overwrites_nothing_else_and_leaves_nothing_if_cancelled(site, tmp_path):
    def cancel(done, total):
        raise Cancelled

    (tmp_path / "payroll.xlsx").write_text("precious")
    with open_store(site) as store:
        for path in (tmp_path / "payroll.xlsx", store.path, tmp_path, tmp_path / "no" / "folder"):
            with pytest.raises(UserError):
                write_portable(store, path, PASSPHRASE)
        with pytest.raises(Cancelled):
            write_portable(store, tmp_path / "out", PASSPHRASE, progress=cancel)
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["payroll.xlsx"]
    assert not any(backup_folder(site).iterdir())


def test_a_restore_saves_what_it_replaces_keeps_the_log_and_reaches_open_connections(site):
    backup = make_backup(site, "daily")
    with open_store(site) as window:
        add_face(window, "3")
        punch(window, "3")
        revision, logged = window.revision("faces"), count(window, "audit")
        restored = restore(site, backup.path, exact=plan_exact(site, backup.path))
        assert (enrolled(window), count(window, "punches")) == ({"1", "2"}, 2)
        assert window.revision("faces") != revision
        assert (count(window, "audit"), audit.find_tampering(window)) == (logged + 1, None)
        restore(site, restored.replaced)
        assert (enrolled(window), count(window, "punches")) == ({"1", "2", "3"}, 3)
        revision = window.revision("punches")
        punch(window, "3", NOW + DAY)
        assert window.revision("punches") != revision


@pytest.mark.parametrize("damaged", [False, True])
def test_an_older_backup_does_not_bring_back_what_was_erased(site, tmp_path, damaged):
    old = copy_elsewhere(site, tmp_path / "old.db")
    with open_store(site) as store:
        traces = [*stored_pieces(store, "1"), *stored_pieces(store, "2"), b"Zebulon 2"]
        # The clock must not matter.
        erase_face(store, "1", now=NOW - 900 * DAY)
        erase_person(store, "2", now=NOW - 900 * DAY)
    if damaged:
        (site / DATABASE_NAME).write_bytes(b"gone")
    assert restore(site, old).erased_again == 2
    with open_store(site) as store:
        assert (enrolled(store), find_person(store, "2")) == (set(), None)
        assert (count(store, "punches"), audit.find_tampering(store)) == (1, None)
    assert files_holding(site, traces) == []


def test_an_erasure_does_not_touch_the_same_id_at_another_site(site, tmp_path):
    with open_store(tmp_path / "other") as other:
        add_face(other, "1")
        erase_person(other, "1")
    restore(tmp_path / "other", copy_elsewhere(site, tmp_path / "copy.db"))
    with open_store(tmp_path / "other") as other:
        assert enrolled(other) == {"1", "2"}


steps = st.tuples(st.sampled_from(["enroll", "erase", "back up", "restore"]), st.integers(0, 3))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(steps, min_size=6, max_size=12))
def test_a_restore_gives_back_exactly_the_faces_not_erased_since(tmp_path_factory, history):
    folder = tmp_path_factory.mktemp("history")
    backups = {}
    with open_store(folder / "data") as store:
        for number, (step, which) in enumerate([("enroll", 0), ("back up", 0), *history]):
            person_id = str(which % 2)
            if step == "enroll":
                add_face(store, person_id)
            elif step == "erase":
                save_person(store, Person(person_id, "Someone"))
                (erase_face if which < 2 else erase_person)(store, person_id)
                backups = {path: held - {person_id} for path, held in backups.items()}
            elif step == "back up":
                backups[copy_elsewhere(store.folder, folder / str(number))] = enrolled(store)
            else:
                path = list(backups)[which % len(backups)]
                restore(store.folder, path, exact=Exact())
                assert enrolled(store) == backups[path]
        assert audit.find_tampering(store) is None


def test_backups_rotate_by_kind_and_by_order_made_whatever_the_clock_says(site):
    make_backup(site, "before-upgrade", NOW)
    for days in (3, 900, 2, 1):
        make_backup(site, "daily", NOW + days * DAY, keep=2)
    assert [(backup.kind, backup.time) for backup in list_backups(site)] == [
        ("daily", NOW + DAY),
        ("daily", NOW + 2 * DAY),
        ("before-upgrade", NOW),
    ]


def test_a_damaged_database_never_pushes_out_a_good_backup(site):
    good = make_backup(site, "daily")
    wreck_table(site / DATABASE_NAME, "consents")
    with pytest.raises(DatabaseDamaged) as caught:
        make_backup(site, "daily", keep=1)
    assert caught.value.path == site / DATABASE_NAME
    assert list(backup_folder(site).iterdir()) == [good.path]


def test_a_damaged_database_is_set_aside_and_its_newer_punches_are_saved(site):
    good = make_backup(site, "daily")
    with open_store(site) as store:
        save_person(store, Person("3", "New today"))
        for person_id in "13":
            punch(store, person_id, NOW + DAY)
    wreck_table(make_backup(site, "daily").path, "people")
    wreck_table(site / DATABASE_NAME, "templates")
    wreck = (site / DATABASE_NAME).read_bytes()
    assert damage.find_damage(site)
    assert newest_good_backup(site) == good
    restored = restore(site, good.path)
    assert (restored.replaced / DATABASE_NAME).read_bytes() == wreck
    assert (restored.salvaged, damage.find_damage(site)) == (2, None)
    with open_store(site) as store:
        assert [person.id for person in all_people(store)] == ["1", "2", "3"]
        assert (enrolled(store), count(store, "punches")) == ({"1", "2"}, 4)
        assert str(restored.replaced) in erase_face(store, "1").remaining[0]


def test_a_damaged_database_is_not_moved_from_under_an_open_window(site):
    good = make_backup(site, "daily")
    wreck_table(site / DATABASE_NAME, "templates")
    with Store(site / DATABASE_NAME) as window:
        punch(window, "1", NOW + DAY)
        with pytest.raises(UserError, match="still in use"):
            restore(site, good.path)
