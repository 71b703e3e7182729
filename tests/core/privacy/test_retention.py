import pytest

from facedesk.core.backup.restore import plan_exact, restore
from facedesk.core.checkin.visitors import sign_in
from facedesk.core.health.upkeep import daily_upkeep
from facedesk.core.privacy.retention import apply_retention, expiring_faces
from facedesk.core.site.settings import change_settings
from facedesk.core.store.backups import list_backups, make_backup
from support.site import DAY, NOW, add_face, count, enrolled, files_holding, punch, stored_pieces


@pytest.fixture(autouse=True)
def two_people(store):
    change_settings(store, timezone="UTC")
    add_face(store, "1")
    add_face(store, "2")


def live_through(store, days):
    """Run the desk on each of these days; return on which of them faces were erased."""
    return [day for day in days if apply_retention(store, NOW + day * DAY)]


def test_a_face_goes_after_twelve_months_with_two_weeks_of_notice(store):
    punch(store, "2", NOW + 200 * DAY)
    assert live_through(store, range(0, 352, 3)) == []
    assert daily_upkeep(store, NOW + 351 * DAY) == []
    (notice,) = daily_upkeep(store, NOW + 352 * DAY)
    assert "will be erased" in notice
    (face,) = expiring_faces(store, NOW + 352 * DAY)
    assert (face.person.id, face.last_used, face.days_left) == ("1", NOW.date(), 14)
    assert live_through(store, range(353, 370)) == [366]
    assert (enrolled(store), count(store, "people")) == ({"2"}, 2)


def test_a_check_in_during_the_notice_keeps_the_face(store):
    change_settings(store, face_retention_months=1)
    live_through(store, range(30))
    punch(store, "1", NOW + 29 * DAY)
    assert live_through(store, range(30, 59)) == [31]
    assert enrolled(store) == {"1"}


def test_shortening_the_period_still_gives_notice(store):
    live_through(store, range(0, 100, 5))
    change_settings(store, face_retention_months=1)
    assert live_through(store, range(100, 120)) == [114]


@pytest.mark.parametrize(
    "days",
    [
        range(3650, 3750),
        [day for real in range(10, 100) for day in (-9000, real)],
        [day for real in range(10, 100) for day in (real + 9000, real)],
        range(400, 40_000, 400),
    ],
    ids=["ten years ahead", "reset at each start", "ahead at each start", "leaping"],
)
def test_a_wrong_clock_sets_off_no_purge(store, days):
    sign_in(store, "A visitor", "A host", NOW)
    assert live_through(store, [*range(10), *days]) == []
    daily_upkeep(store, NOW + days[-1] * DAY)
    assert (enrolled(store), count(store, "visits")) == ({"1", "2"}, 1)


def test_a_spell_of_wrong_clock_does_not_stop_retention_for_good(store):
    change_settings(store, face_retention_months=1)
    punch(store, "1", NOW + 9000 * DAY)
    assert live_through(store, [0, 9000, 9001, *range(1, 40)]) == [31]
    assert enrolled(store) == set()


def test_upkeep_backs_up_once_a_day_and_forgets_old_visitors(store, data):
    change_settings(store, backups_kept=3, visitor_retention_days=3)
    for day in range(6):
        sign_in(store, f"Visitor {day}", "A host", NOW + day * DAY)
        for hours in (0, 5):
            assert daily_upkeep(store, NOW + (day + hours / 24) * DAY) == []
    assert [backup.number for backup in list_backups(data)] == [6, 5, 4]
    assert count(store, "visits") == 4


def test_a_face_that_a_restore_stranded_in_a_backup_does_not_stay_for_ever(store, data):
    change_settings(store, backups_kept=2)
    old = make_backup(data, "manual")
    add_face(store, "3")
    stranded, kept = stored_pieces(store, "3"), stored_pieces(store, "1")
    replaced = restore(data, old.path, exact=plan_exact(data, old.path)).replaced
    daily_upkeep(store, NOW)
    assert files_holding(replaced.parent, stranded) == [replaced.name]
    daily_upkeep(store, NOW + DAY)
    assert files_holding(replaced.parent, stranded) == []
    assert replaced.name in files_holding(replaced.parent, kept)
