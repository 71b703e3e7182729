import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from facedesk.core.checkin import visitors
from facedesk.core.checkin.recording import check_in
from facedesk.core.exchange.writing.printouts import roll_call_html
from facedesk.core.faces import face_data
from facedesk.core.hours.roll_call import overview
from facedesk.core.people import pins
from facedesk.core.people.merging import change_id, merge_people
from facedesk.core.people.roster import find_person, get_person, save_person, set_active
from facedesk.core.privacy.erasure import erase_face, erase_person, remove_shot
from facedesk.core.privacy.retention import apply_retention
from facedesk.core.records.punch import Method
from facedesk.core.site import audit
from facedesk.core.site.desks import desk_problems, site_status
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store import log
from facedesk.core.store.backups import make_backup
from facedesk.core.sync.entries import Entry, Sealer
from facedesk.core.sync.errors import HubRefused
from facedesk.core.sync.exchange import Exchange, Exchanged, exchange_once
from facedesk.core.sync.hub import open_hub
from facedesk.core.sync.membership import load_membership, saved_charter
from facedesk.core.sync.sharing import join_site, leave_site, remove_desk, share_site
from support.desks import MORNING, add, add_face, contents, copy_of, punch, settle
from support.hub import PASSPHRASE, lose_hub, sql


def readable(store, hub):
    """Return what a desk's key opens at the hub, as text."""
    key = saved_charter(store).site_key(store.desk_id, load_membership(store).private_key)
    sealer = Sealer(key, log.shared_tables(store))
    opened = (sealer.rows(Entry(*row)) for row in sql(hub, "SELECT * FROM facedesk_entries"))
    return repr([(table.name, rows) for table, rows in filter(None, opened) if rows])


def punch_ids(store):
    return {row[0] for row in contents(store)["punches"]}


def test_people_faces_pins_badges_visitors_and_rules_travel_and_a_desks_own_settings_stay(doors):
    front, side = doors
    add_face(front, "1", b"Ana's crop")
    pins.set_pin(front, "1", "4821")
    pins.set_badge(side, "2", "A77")
    visitors.sign_in(side, "Cleo", "Ana Patel", MORNING)
    change_settings(front, longest_shift_hours=11, theme="dark")
    settle(front, side)
    assert contents(front) == contents(side)
    assert [crop for _, crop in face_data.crops_of(side, "1")] == [b"Ana's crop"]
    assert pins.check_pin(side, "1", "4821", MORNING).name == "Ana Patel"
    assert pins.check_badge(front, "A77", MORNING).name == "Ben Okafor"
    assert (load_settings(side).longest_shift_hours, load_settings(side).theme) == (11, "system")
    assert audit.find_tampering(front) is audit.find_tampering(side) is None


def test_changes_to_different_fields_both_hold_and_the_later_of_two_to_one_field(doors):
    front, side = doors
    save_person(front, replace(get_person(front, "1"), name="Ana Shah", department="Stores"))
    time.sleep(0.1)  # Clocks count milliseconds, and run a few ahead after a burst of writes.
    save_person(side, replace(get_person(side, "1"), department="Office"))
    settle(side, front)
    assert contents(front) == contents(side)
    assert (get_person(front, "1").name, get_person(front, "1").department) == (
        "Ana Shah",
        "Office",
    )


def test_a_punch_follows_its_person_through_a_new_id_and_a_merge(doors):
    front, side = doors
    made = {punch(side, "1").id, punch(side, "2", 1).id}
    change_id(front, "1", "100")
    add(front, "1", "Somebody New")
    merge_people(front, "2", "100")
    settle(front, side)
    assert contents(front) == contents(side)
    assert {row[:2] for row in contents(side)["punches"]} == {
        (key, get_person(side, "100").uuid) for key in made
    }


def test_an_idle_exchange_moves_nothing_and_the_logs_do_not_grow(doors, hub):
    settle(*doors)
    before = sql(hub, "SELECT count(*) FROM facedesk_entries")
    assert [exchange_once(store) for store in doors] == [Exchanged(0, 0)] * 2
    assert sql(hub, "SELECT count(*) FROM facedesk_entries") == before
    assert [site_status(store).waiting for store in doors] == [0, 0]


def test_the_hub_holds_no_name_and_the_data_folder_no_password(doors, hub):
    front, _ = doors
    make_backup(front.folder, "manual")
    tables = ("facedesk_site", "facedesk_desks", "facedesk_entries")
    held = repr([sql(hub, f"SELECT * FROM {table}") for table in tables])
    for secret in ("Ana Patel", "Front", "people", get_person(front, "1").uuid):
        assert secret not in held
    files = b"".join(path.read_bytes() for path in front.folder.rglob("*") if path.is_file())
    assert b"hub-secret" not in files
    assert PASSPHRASE.encode() not in files


def test_an_erasure_reaches_the_hub_an_absent_desk_and_its_backups(doors, hub, new_desk):
    front, side = doors
    ana = get_person(front, "1").uuid
    (shot,) = add_face(front, "1")
    first = punch(front, "1").id
    visitors.sign_in(front, "Cleo", "Ana Patel", MORNING)
    settle(front, side)
    make_backup(side.folder, "manual")
    (unsent,) = add_face(side, "1")
    receipt = erase_person(front, "1").number
    exchange_once(front)
    assert site_status(front).unconfirmed == {receipt: ["Side"]}
    assert not [trace for trace in ("Ana", shot, first) if trace in readable(front, hub)]

    settle(side, front)
    assert site_status(front).unconfirmed == {}
    assert unsent not in readable(front, hub)
    files = b"".join(path.read_bytes() for path in side.folder.rglob("*") if path.is_file())
    assert b"Ana Patel" not in files
    join_site(late := new_desk("late"), hub, PASSPHRASE)
    assert ana not in repr(contents(late)["people"])
    assert audit.find_tampering(late) is None


def test_a_face_sent_before_its_erasure_was_known_is_taken_out_again(doors, hub):
    front, side = doors
    add_face(front, "1")
    settle(front, side)
    erase_face(front, "1")
    (late,) = add_face(side, "1")
    settle(side, front)
    assert face_data.shot_ids(side, "1") == face_data.shot_ids(front, "1") == []
    assert late not in readable(front, hub)
    again = add_face(side, "1")
    settle(side, front)
    assert face_data.shot_ids(front, "1") == again


@pytest.mark.parametrize("erase", [erase_face, erase_person])
@pytest.mark.parametrize("erased", ["1", "2"])
def test_an_erasure_beats_a_merge_that_another_desk_made_meanwhile(doors, erase, erased):
    front, side = doors
    add_face(front, "1")
    punch(front, "1")
    settle(front, side)
    merge_people(front, "1", "2")
    erase(side, erased)
    settle(front, side)
    for store in doors:
        assert contents(store)["shots"] == []
        assert len(punch_ids(store)) == (erase is erase_face)


def test_one_person_merged_two_ways_at_two_desks_ends_as_one_everywhere(doors):
    front, side = doors
    add(front, "3", "A. Patel")
    punch(front, "3")
    settle(front, side)
    merge_people(front, "3", "1")
    merge_people(side, "3", "2")
    settle(front, side)
    assert contents(front) == contents(side)
    (person,), (made,) = contents(side)["people"], contents(side)["punches"]
    assert made[1] == person[0]


def test_a_consent_that_ended_before_a_merge_stays_ended_for_a_desk_that_joins(
    doors, hub, new_desk
):
    front, side = doors
    add_face(front, "1")
    exchange_once(front)
    erase_face(front, "1")
    merge_people(front, "1", "2")
    settle(front, side)
    join_site(late := new_desk("late"), hub, PASSPHRASE)
    assert contents(late)["consents"] == contents(front)["consents"]


def test_an_erasure_from_before_a_merge_leaves_the_other_face_alone(doors):
    front, side = doors
    for person_id in "12":
        add_face(front, person_id, person_id.encode())
    erase_face(front, "2")
    merge_people(front, "1", "2")
    settle(front, side)
    assert [crop for _, crop in face_data.crops_of(side, "2")] == [b"1"]


def test_a_face_enrolled_while_another_desk_deactivated_its_owner_is_erased(doors):
    front, side = doors
    set_active(front, "1", False)
    add_face(side, "1")
    settle(front, side)
    assert contents(front)["shots"] == contents(side)["shots"] == []


def test_retention_counts_the_other_door_and_waits_while_it_is_not_heard(doors):
    front, side = doors
    change_settings(front, face_retention_months=1)
    today = datetime.now(UTC)
    for person_id in "12":
        add_face(front, person_id)
    settle(front, side)
    for day in range(0, 60, 5):
        assert apply_retention(front, today + timedelta(day)) == []
    check_in(side, "1", Method.PIN, today + timedelta(58))
    settle(side, front)
    with front.transaction():
        front.db.execute("UPDATE hub_desks SET heard = heard + 80 * 86400")
    erased = [apply_retention(front, today + timedelta(day)) for day in range(60, 80, 5)]
    assert [receipt.person_id for receipts in erased for receipt in receipts] == ["2"]


def test_a_deleted_visit_and_a_removed_shot_leave_the_hub(doors, hub):
    front, side = doors
    visit = visitors.sign_in(front, "Cleo Marsh", "Ana Patel", MORNING)
    add_face(front, "1")
    (shot,) = add_face(front, "1")
    settle(front, side)
    crop = repr(front.value("SELECT crop FROM shots WHERE uuid = ?", shot))
    assert crop in readable(front, hub)
    visitors.erase_visit(side, visit.id)
    remove_shot(side, shot)
    settle(side, front)
    assert contents(front) == contents(side)
    assert not [trace for trace in ("Cleo Marsh", crop) if trace in readable(front, hub)]


def test_a_desk_put_back_to_an_old_image_brings_no_face_back_and_loses_no_punch(
    doors, new_desk, tmp_path
):
    front, side = doors
    add_face(side, "1")
    copy_of(side, tmp_path / "image")
    made = {punch(side, "2").id}
    erase_face(side, "1")
    settle(side, front)
    old = new_desk("image")
    made.add(punch(old, "2", 8).id)
    pins.set_pin(old, "2", "4821")
    settle(old, front)
    assert contents(old) == contents(front)
    assert (punch_ids(front), face_data.shot_ids(old, "1")) == (made, [])
    assert audit.find_tampering(front) is audit.find_tampering(old) is None


def test_a_lost_hub_is_refilled_from_any_desk_with_each_row_sent_once(doors, hub, new_desk):
    front, side = doors
    add_face(front, "1")
    made = {punch(front, "1", hours).id for hours in range(30)}
    settle(front, side)
    lose_hub(hub)
    made.add(punch(front, "2").id)
    exchange_once(side)
    join_site(third := new_desk("third"), hub, PASSPHRASE)
    assert face_data.crops_of(third, "1")
    assert exchange_once(front).sent == 1
    settle(front, side, third)
    assert punch_ids(third) == made


def test_a_hub_put_back_to_an_old_dump_gets_what_it_lacks(doors, hub, new_desk):
    front, side = doors
    for table in ("desks", "entries"):
        sql(hub, f"CREATE TABLE old_{table} AS TABLE facedesk_{table}")
    made = {punch(front, "1").id}
    settle(front, side)
    for table in ("desks", "entries"):
        sql(hub, f"TRUNCATE facedesk_{table}; INSERT INTO facedesk_{table} TABLE old_{table}")
    for hours in range(1, 4):
        made.add(punch(front, "2", hours).id)
        exchange_once(front)
    join_site(third := new_desk("third"), hub, PASSPHRASE)
    exchange_once(side)
    assert punch_ids(third) == punch_ids(side) == made


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE facedesk_entries SET sealed = sealed || 'x' WHERE {}",
        "UPDATE facedesk_entries SET sealed = (SELECT card FROM facedesk_desks LIMIT 1) WHERE {}",
        "DELETE FROM facedesk_entries WHERE {}",
    ],
)
def test_an_entry_that_the_hub_damages_is_never_applied_and_is_sent_again(doors, hub, damage):
    front, side = doors
    made = punch(front, "1").id
    exchange_once(front)
    newest = "(desk, number) IN (SELECT desk, number FROM facedesk_desks WHERE desk = %s)"
    sql(hub, damage.format(newest), front.desk_id)
    settle(side, front)
    assert punch_ids(side) == {made}


def test_a_removed_desk_can_read_nothing_new_and_an_absent_one_carries_on(doors, hub, new_desk):
    front, side = doors
    join_site(away := new_desk("away"), hub, PASSPHRASE)
    made = {punch(side, "1").id}
    exchange_once(side)
    with pytest.raises(HubRefused, match="not the site's passphrase"):
        remove_desk(front, "side", "a wrong guess")
    assert remove_desk(front, "side", PASSPHRASE) == "Side"
    add(front, "3", "Cleo Marsh")
    made.add(punch(away, "2").id)
    settle(front, away)
    assert (punch_ids(front), get_person(away, "3").name) == (made, "Cleo Marsh")
    assert readable(side, hub) == "[]"
    with pytest.raises(HubRefused, match="was removed"):
        exchange_once(side)
    assert find_person(side, "3") is None

    made.add(punch(side, "1", 8).id)
    join_site(side, hub, PASSPHRASE)
    settle(front, side, away)
    assert punch_ids(away) == made


def test_a_removed_desk_that_refills_a_lost_hub_does_not_get_back_in(doors, hub):
    front, side = doors
    remove_desk(front, "Side", PASSPHRASE)
    lose_hub(hub)
    made = punch(side, "1").id
    exchange_once(side)
    exchange_once(front)
    assert made not in punch_ids(front)
    assert readable(side, hub) == "[]"


@pytest.mark.parametrize(("version", "advice"), [(3, "Upgrade this desk"), (1, "Upgrade them")])
def test_a_desk_of_another_version_is_told_to_upgrade_and_writes_nothing(
    doors, hub, new_desk, version, advice
):
    front, _ = doors
    punch(front, "1")
    sql(hub, "UPDATE facedesk_site SET version = %s", version)
    everything = "SELECT * FROM facedesk_site, facedesk_desks"
    before = sql(hub, everything)
    for attempt in (exchange_once, lambda _: join_site(new_desk("new"), hub, PASSPHRASE)):
        with pytest.raises(HubRefused, match=advice):
            attempt(front)
    assert sql(hub, everything) == before


def test_sharing_again_moves_a_hub_up_to_this_version(doors, hub):
    front, side = doors
    made = punch(side, "1").id
    sql(hub, "UPDATE facedesk_site SET version = 1")
    share_site(front, hub, PASSPHRASE)
    settle(side, front)
    assert punch_ids(front) == {made}


def test_a_site_moves_to_another_hub_and_can_start_again_with_a_new_passphrase(doors, server):
    front, side = doors
    made = {punch(side, "1").id}
    share_site(front, moved := server.new_hub(), PASSPHRASE)
    join_site(side, moved, PASSPHRASE)
    settle(front, side)
    assert punch_ids(front) == made
    assert [desk.door for desk in site_status(front).desks] == ["Front", "Side"]

    leave_site(front)
    lose_hub(moved)
    share_site(front, moved, "another passphrase")
    made.add(punch(side, "2").id)
    with pytest.raises(HubRefused, match="Join the site again"):
        exchange_once(side)
    join_site(side, moved, "another passphrase")
    exchange_once(front)
    assert punch_ids(front) == made


def test_a_wrong_clock_is_reported_at_every_desk(doors, hub):
    front, side = doors
    with open_hub(hub) as connection:
        Exchange(side, connection, clock=lambda: time.time() + 3600).run()
    exchange_once(front)
    for store in doors:
        assert desk_problems(store, MORNING) == [
            "The clock at Side is 60 minutes fast. Put it right."
        ]
    heard = site_status(front).desks[1].heard
    assert "has not reached the hub for 9 days" in desk_problems(front, heard + timedelta(9))[-1]


def test_the_roll_call_covers_both_doors_and_says_when_the_other_was_last_heard(doors):
    front, side = doors
    punch(front, "1")
    punch(side, "2")
    settle(front, side)
    _, roll = overview(front, MORNING + timedelta(hours=1))
    assert [stay.person.id for stay in roll.people] == ["1", "2"]
    assert abs(roll.doors[0].heard.timestamp() - time.time()) < 600
    assert "Side was last heard: " in roll_call_html(roll)


def test_a_punch_from_a_fast_clock_flags_no_other_desks_punch(doors):
    front, side = doors
    check_in(side, "1", Method.PIN, MORNING + timedelta(hours=3))
    settle(side, front)
    for person_id in "12":
        assert not check_in(front, person_id, Method.PIN, MORNING).punch.clock_set_back


def test_a_change_stamped_years_ahead_does_not_block_later_changes(doors):
    front, side = doors
    save_person(side, replace(get_person(side, "1"), department="Future"))
    side.db.execute("UPDATE clocks SET clock = clock + 1e12 WHERE field = 'department'")
    settle(side, front)
    save_person(front, replace(get_person(front, "1"), department="Present"))
    settle(front, side)
    assert get_person(side, "1").department == "Present"
