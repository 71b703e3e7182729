import pytest

from facedesk.core.faces import face_data
from facedesk.core.people.roster import find_person, get_person
from facedesk.core.site.desks import site_status
from facedesk.core.sync.errors import HubRefused
from facedesk.core.sync.exchange import exchange_once
from facedesk.core.sync.sharing import join_site, leave_site, remove_desk, share_site
from support.desks import add, add_face, punch, settle
from support.hub import PASSPHRASE, lose_hub, sql
from support.hub_contents import punch_ids, readable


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
