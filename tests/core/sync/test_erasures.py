from datetime import UTC, datetime, timedelta

import pytest

from facedesk.core.checkin import visitors
from facedesk.core.checkin.recording import check_in
from facedesk.core.faces import face_data
from facedesk.core.people import pins
from facedesk.core.people.merging import merge_people
from facedesk.core.people.roster import get_person, set_active
from facedesk.core.privacy.erasure import erase_face, erase_person, remove_shot
from facedesk.core.privacy.retention import apply_retention
from facedesk.core.records.punch import Method
from facedesk.core.site import audit
from facedesk.core.site.desks import site_status
from facedesk.core.site.settings import change_settings
from facedesk.core.store.backups import make_backup
from facedesk.core.sync.exchange import exchange_once
from facedesk.core.sync.sharing import join_site
from support.desks import MORNING, add, add_face, contents, copy_of, punch, settle
from support.hub import PASSPHRASE
from support.hub_contents import punch_ids, readable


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
