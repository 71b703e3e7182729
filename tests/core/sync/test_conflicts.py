from datetime import UTC, datetime, timedelta

import pytest

from facedesk.core.faces import face_data
from facedesk.core.hours.corrections import correct
from facedesk.core.hours.reading import report
from facedesk.core.people import pins
from facedesk.core.people.merging import change_id
from facedesk.core.people.roster import find_person, search_people
from facedesk.core.privacy.erasure import erase_person
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Operator, Role
from facedesk.core.records.punch import Direction, Method, new_punch
from facedesk.core.store.punches import latest_punches
from facedesk.core.sync.conflicts import list_conflicts, resolve_conflict
from facedesk.core.sync.exchange import exchange_once
from facedesk.core.system.errors import UserError
from support.desks import MORNING, add, add_face, contents, punch, settle


def standing(store):
    return latest_punches(store, MORNING - timedelta(1), MORNING + timedelta(1), 99)


def the_conflict(doors):
    settle(*doors)
    assert contents(doors[0]) == contents(doors[1])
    (first,), (second,) = map(list_conflicts, doors)
    assert (first.key, first.description) == (second.key, second.description)
    return first


def choose(doors, conflict, words):
    (number,) = [n for n, choice in enumerate(conflict.choices, 1) if words in choice.label]
    resolve_conflict(doors[1], conflict.key, number)
    settle(*doors)
    assert contents(doors[0]) == contents(doors[1])
    assert list_conflicts(doors[0]) == []


def give_one_id_twice(doors, names=("Cleo Marsh", "Dev Lindqvist")):
    for hours, (store, name) in enumerate(zip(doors, names, strict=True)):
        add(store, "7", name)
        add_face(store, "7", name.encode())
        punch(store, "7", hours)


def test_an_id_given_to_two_people_is_nobodys_and_each_keeps_their_face_and_punches(doors):
    give_one_id_twice(doors)
    conflict = the_conflict(doors)
    assert find_person(doors[0], "7") is None
    (cleo,) = [person for person in conflict.people if person.name == "Cleo Marsh"]
    assert [listed.person for listed in search_people(doors[0], cleo.id)] == [cleo]
    choose(doors, conflict, f"{cleo.id}) keeps")
    for store in doors:
        assert [made.person_id for made in standing(store)] == ["7-2", "7"]
        assert face_data.crops_of(store, "7")[0][1] == b"Cleo Marsh"
        assert face_data.crops_of(store, "7-2")[0][1] == b"Dev Lindqvist"


def test_an_id_comes_back_when_the_other_person_gets_a_new_one(doors):
    give_one_id_twice(doors)
    first, second = the_conflict(doors).people
    with pytest.raises(UserError, match=second.name):
        change_id(doors[0], first.id, "7")
    change_id(doors[0], second.id, "8")
    assert find_person(doors[0], "7").name == first.name


def test_two_people_with_one_id_can_be_merged(doors):
    give_one_id_twice(doors, ("Cleo Marsh", "C. Marsh"))
    choose(doors, the_conflict(doors), "one person: Cleo")
    assert [made.person_id for made in standing(doors[0])] == ["7", "7"]
    assert len(face_data.crops_of(doors[0], "7")) == 2


def test_a_roster_imported_at_two_desks_makes_no_conflict(doors):
    for store in doors:
        add(store, "7", "Cleo Marsh")
        punch(store, "7")
    add_face(doors[1], "7")
    settle(*doors)
    assert list_conflicts(doors[0]) == []
    assert [made.person_id for made in standing(doors[0])] == ["7", "7"]
    assert face_data.crops_of(doors[0], "7")


def test_namesakes_with_one_id_and_a_face_each_are_not_merged_unasked(doors):
    give_one_id_twice(doors, ("Cleo Marsh", "Cleo Marsh"))
    assert len(the_conflict(doors).people) == 2


def test_a_badge_given_to_two_people_opens_for_neither(doors):
    for store, person_id in zip(doors, "12", strict=True):
        pins.set_badge(store, person_id, "A77")
    conflict = the_conflict(doors)
    with pytest.raises(UserError):
        pins.check_badge(doors[0], "A77", MORNING)
    choose(doors, conflict, "Ben")
    assert pins.check_badge(doors[0], "A77", MORNING).id == "2"


def correct_at_both(doors, minutes):
    old = punch(doors[0], "1")
    settle(*doors)
    for store, author, minute in zip(doors, ("Maya", "Noor"), minutes, strict=True):
        time = minute and old.time.replace(minute=minute)
        new = time and new_punch("1", time, "UTC", old.direction, Method.MANUAL)
        correct(store, old, new, author, "Was late", datetime.now(UTC))


@pytest.mark.parametrize(
    ("minutes", "author", "left"),
    [((10, 40), "Noor", [40]), ((10, None), "Maya", [10]), ((10, None), "Noor", [])],
)
def test_a_punch_corrected_twice_keeps_both_until_one_is_chosen(doors, minutes, author, left):
    correct_at_both(doors, minutes)
    conflict = the_conflict(doors)
    assert len(contents(doors[0])["corrections"]) == 2
    choose(doors, conflict, author)
    assert [made.time.minute for made in standing(doors[0])] == left


def test_until_then_only_the_shorter_stay_is_paid_and_only_its_manager_can_choose(doors):
    front, _ = doors
    punch(front, "1", 8, Direction.OUT)
    correct_at_both(doors, (6, 30))
    conflict = the_conflict(doors)
    lines = report(front, Days(MORNING.date(), MORNING.date()), datetime.now(UTC)).lines
    assert [(stay.paid / 3600, bool(stay.flag)) for stay in lines] == [(0, True), (7.5, False)]
    for role, departments in ((Role.RECEPTION, ()), (Role.MANAGER, ("Stores",))):
        front.operator = Operator("", "Sam", role, departments)
        with pytest.raises(UserError, match="no conflict"):
            resolve_conflict(front, conflict.key, 1)
    front.operator = Operator("", "Sam", Role.MANAGER)
    resolve_conflict(front, conflict.key, 1)
    assert list_conflicts(front) == []


def test_a_punch_voided_at_two_desks_makes_no_conflict(doors):
    correct_at_both(doors, (None, None))
    settle(*doors)
    assert list_conflicts(doors[0]) == []


def test_an_erased_authors_name_goes_from_a_correction_that_crossed_the_erasure(doors):
    front, side = doors
    erase_person(front, "2")
    correct(side, punch(side, "1"), None, "Ben Okafor", "Asked by Ben Okafor", datetime.now(UTC))
    exchange_once(side)
    settle(front, side)
    assert "Okafor" not in repr(contents(front))
