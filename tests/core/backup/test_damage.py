import pytest

from facedesk.core.backup import damage
from facedesk.core.backup.local import newest_good_backup
from facedesk.core.backup.restore import restore
from facedesk.core.faces import face_data
from facedesk.core.health.checks import examine_site
from facedesk.core.health.upkeep import daily_upkeep
from facedesk.core.people import pins
from facedesk.core.people.roster import all_people, find_person, save_person, set_active
from facedesk.core.privacy.erasure import erase_face
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method, new_punch
from facedesk.core.site import audit
from facedesk.core.site.losses import describe_loss
from facedesk.core.site.opening import open_store
from facedesk.core.store.backups import make_backup
from facedesk.core.store.database import DATABASE_NAME, Store
from facedesk.core.store.failures import DatabaseDamaged
from facedesk.core.store.punches import add_punches
from facedesk.core.system.errors import UserError
from support.site import (
    DAY,
    NOW,
    add_face,
    count,
    crash_with_a_bad_log,
    enrolled,
    from_release,
    punch,
    wreck_page_holding,
    wreck_table,
)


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


@pytest.fixture
def busy(site):
    """The IDs of 600 punches made since the site's one backup, after which 2 was deactivated."""
    with open_store(site) as store:
        pins.set_badge(store, "1", "B-1")
        pins.set_badge(store, "2", "B-2")
        make_backup(site, "daily")
        made = [new_punch("1", NOW + day * DAY, "UTC", None, Method.PIN) for day in range(1, 601)]
        add_punches(store, made)
        set_active(store, "2", False)
        pins.set_badge(store, "1", None)
    return [it.id for it in made]


def table_page_of(path, punch_id):
    """Bytes that only the table's own page holds: indexes have the ID or the person, not both."""
    with Store(path) as store:
        return (
            punch_id + store.value("SELECT person FROM punches WHERE id = ?", punch_id)
        ).encode()


def test_one_bad_page_costs_only_its_own_punches_and_they_are_counted(site, busy):
    wreck_page_holding(site / DATABASE_NAME, table_page_of(site / DATABASE_NAME, busy[300]))
    restored = restore(site, newest_good_backup(site).path)
    with open_store(site) as store:
        missing = 602 - count(store, "punches")
    assert 0 < missing < 40
    assert (restored.lost, restored.salvaged) == ({"punches": missing}, 600 - missing)
    assert f"punches: {missing}" in restored.summary
    assert "were made from" in restored.summary


def test_a_garbled_punch_is_mended_from_its_indexes_or_counted_as_lost(site, busy):
    path = site / DATABASE_NAME
    starts = [table_page_of(path, punch_id) for punch_id in busy[:2]]
    content = bytearray(path.read_bytes())
    time, zone = (content.index(start) + len(start) for start in starts)
    content[time + 2] ^= 1
    content[content.index(b"pin", zone)] = ord("q")
    path.write_bytes(content)
    assert restore(site, newest_good_backup(site).path).lost == {"punches": 1}
    with open_store(site) as store:
        saved = store.value("SELECT time FROM punches WHERE id = ?", busy[0])
    assert saved == (NOW + DAY).timestamp()


@pytest.mark.parametrize("part", ["punches", "people", "credentials", "clocks", "site", "header"])
def test_a_bad_root_or_header_costs_no_punch_and_opens_no_door(site, busy, part):
    if part == "header":
        wreck_page_holding(site / DATABASE_NAME, b"SQLite format 3")
    else:
        wreck_table(site / DATABASE_NAME, part)
    backup = newest_good_backup(site).path
    restore(site, backup)
    restore(site, backup)
    with open_store(site) as store:
        assert (count(store, "punches"), enrolled(store)) == (602, {"1"})
        assert (find_person(store, "2").active, pins.has_badge(store, "1")) == (False, False)
        assert (audit.find_tampering(store), describe_loss(store)) == (None, None)


def test_a_deleted_database_is_no_new_site_and_its_backup_opens_no_door(site, busy, tmp_path):
    backup = newest_good_backup(site).path.rename(tmp_path / "only.db")
    (site / DATABASE_NAME).unlink()
    with pytest.raises(DatabaseDamaged, match="missing"):
        open_store(site)
    restored = restore(site, backup)
    assert (restored.lost["punches"], restored.replaced) == (None, None)
    assert "Changes made since the backup: 60" in restored.summary
    with open_store(site) as store:
        assert (find_person(store, "2").active, pins.has_badge(store, "1")) == (False, False)


def test_someone_added_since_the_backup_keeps_their_punches_if_their_own_page_is_bad(site):
    backup = make_backup(site, "daily")
    with open_store(site) as store:
        add_face(store, "X3", "New Today")
        punch(store, "X3")
    wreck_table(site / DATABASE_NAME, "people")
    restore(site, backup.path)
    with open_store(site) as store:
        assert (find_person(store, "X3").name, enrolled(store)) == ("New Today", {"1", "2", "X3"})


@pytest.mark.parametrize("table", ["punches", "people", "shots"])
def test_a_damaged_site_of_format_1_is_repaired_from_its_old_backup(data, table):
    from_release(data)
    with Store(data / DATABASE_NAME) as store:
        punches = count(store, "punches")
    wreck_table(data / DATABASE_NAME, table)
    restore(data, data / "before-erasures.db")
    with open_store(data) as store:
        assert count(store, "punches") == punches
        faces = dict(face_data.templates(store, "test"))
        assert faces["007"] == b"template Ann Day"
        assert faces.get("4") != b"template Dee Again"
        assert audit.find_tampering(store) is None


def test_punches_lost_with_the_log_are_reported_until_the_loss_is_accepted(facedesk, folders):
    with open_store(folders.data) as store:
        add_face(store, "1")
    crash_with_a_bad_log(folders.data, "1", 60)
    with open_store(folders.data) as store:
        punch(store, "1")
        assert "60 punches" in daily_upkeep(store, NOW)[0]
    (finding,) = [it for it in examine_site(folders.data) if not it.ok]
    assert (finding.check, "60 punches" in finding.detail) == ("records", True)
    assert facedesk("reset", "lost-records").status == 0
    assert all(finding.ok for finding in examine_site(folders.data))
