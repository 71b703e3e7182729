import time
from dataclasses import replace
from datetime import timedelta

from facedesk.core.checkin import visitors
from facedesk.core.checkin.recording import check_in
from facedesk.core.exchange.writing.printouts import roll_call_html
from facedesk.core.faces import face_data
from facedesk.core.hours.roll_call import overview
from facedesk.core.people import pins
from facedesk.core.people.merging import change_id, merge_people
from facedesk.core.people.roster import get_person, save_person
from facedesk.core.records.punch import Method
from facedesk.core.site import audit
from facedesk.core.site.desks import desk_problems, site_status
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.store.backups import make_backup
from facedesk.core.sync.exchange import Exchange, Exchanged, exchange_once
from facedesk.core.sync.hub import open_hub
from support.desks import MORNING, add, add_face, contents, punch, settle
from support.hub import PASSPHRASE, sql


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
