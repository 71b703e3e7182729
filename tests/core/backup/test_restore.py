import pytest

from facedesk.core.backup.local import newest_good_backup
from facedesk.core.backup.restore import Exact, plan_exact, restore
from facedesk.core.faces import face_data
from facedesk.core.hours.corrections import correct
from facedesk.core.people import pins
from facedesk.core.people.merging import merge_people
from facedesk.core.people.roster import all_people, find_person, save_person, set_active
from facedesk.core.privacy.erasure import erase_face, erase_person
from facedesk.core.records.person import Person
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store.backups import backup_folder, list_backups, make_backup
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.system.errors import UserError
from support.site import (
    DAY,
    NOW,
    add_face,
    copy_elsewhere,
    count,
    enrolled,
    files_holding,
    from_release,
    punch,
    stored_pieces,
    wreck_table,
)


def test_a_restore_keeps_later_punches_corrections_and_their_people(site):
    with open_store(site) as store:
        pins.set_badge(store, "1", "B-1")
        backup = make_backup(site, "daily")
        add_face(store, "3")
        correct(store, punch(store, "3"), None, "Admin", "Not here", NOW)
        pins.set_badge(store, "1", None)
        set_active(store, "2", False)
        save_person(store, Person("1", "Renamed by mistake"))
        change_settings(store, organisation="Oops", theme="dark")
        restored = restore(site, backup.path)
        assert restored.kept == {"people": 1, "punches": 1, "corrections": 1, "visits": 0}
        assert (enrolled(store), count(store, "punches")) == ({"1", "3"}, 3)
        assert (pins.has_badge(store, "1"), find_person(store, "2").active) == (False, False)
        assert find_person(store, "1").name == "Zebulon 1"
        assert (load_settings(store).organisation, load_settings(store).theme) == ("Acme", "dark")


def test_going_back_exactly_keeps_a_punch_made_after_the_counts_were_shown(site):
    backup = make_backup(site, "daily")
    with open_store(site) as store:
        add_face(store, "3")
        punch(store, "1", NOW + DAY)
        plan = plan_exact(site, backup.path)
        assert plan.dropped == {"people": 1, "punches": 1, "corrections": 0, "visits": 0}
        late = punch(store, "3", NOW + 2 * DAY)
        restore(site, backup.path, exact=plan)
        assert count(store, "punches") == 3
        assert store.value("SELECT 1 FROM punches WHERE id = ?", late.id)
        assert find_person(store, "3")


def test_the_only_copy_of_a_record_is_never_rotated_away(site, tmp_path):
    old = copy_elsewhere(site, tmp_path / "old.db")
    with open_store(site) as store:
        punch(store, "1", NOW + DAY)
        first = restore(site, old, exact=Exact()).replaced
        for _ in range(4):
            restore(site, old, exact=Exact())
        assert sum(backup.kind == "before-restore" for backup in list_backups(site)) == 4
        restore(site, first)
        assert count(store, "punches") == 3
        restore(site, old)
    assert not first.exists()


def test_a_restore_does_not_undo_a_merge(site):
    backup = make_backup(site, "daily")
    with open_store(site) as store:
        merge_people(store, "2", "1")
        restore(site, backup.path)
        assert [person.id for person in all_people(store)] == ["1"]
        assert (count(store, "punches"), count(store, "shots")) == (2, 4)


def test_another_sites_backup_replaces_this_one_only_when_asked_exactly(site, tmp_path):
    with open_store(tmp_path / "other") as other:
        add_face(other, "9")
    theirs = copy_elsewhere(tmp_path / "other", tmp_path / "theirs.db")
    with pytest.raises(UserError, match="another site"):
        restore(site, theirs)
    replaced = restore(site, theirs, exact=Exact()).replaced
    with open_store(site) as store, Store(replaced) as before:
        assert (enrolled(store), count(before, "punches")) == ({"9"}, 2)
        assert audit.find_tampering(store) is None


def test_a_new_computer_is_a_new_desk_and_is_backed_up_at_once(site, tmp_path):
    with open_store(site) as store:
        change_settings(store, camera="Front door")
        old_desk = store.desk_id
    with open_store(new := tmp_path / "new") as store:
        make_backup(new, "daily")
        assert newest_good_backup(new) is None
        assert restore(new, copy_elsewhere(site, tmp_path / "copy.db")).replaced is None
        assert (store.desk_id != old_desk, load_settings(store).camera) == (True, "")
    assert newest_good_backup(new).kind == "after-restore"


@pytest.mark.parametrize("exact", [None, Exact()])
def test_an_automatic_backup_of_format_1_restores_under_later_erasures(data, exact):
    from_release(data)
    with open_store(data) as store:
        before = count(store, "punches")
        erase_face(store, "2")
        restore(data, data / "before-erasures.db", exact=exact)
        faces = dict(face_data.templates(store, "test"))
        assert faces.keys() == ({"007", "5"} if exact else {"007", "3", "4", "5"})
        assert exact or (count(store, "punches"), faces["4"]) == (
            before,
            b"template Dee Again anew",
        )
        assert audit.find_tampering(store) is None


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
