"""Conflicts, undoing, and imports that are cut short."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facedesk.core.exchange import import_history, imports, saving
from facedesk.core.hours.corrections import correct, standing
from facedesk.core.people.merging import change_id
from facedesk.core.people.pins import is_pin_of, set_pin
from facedesk.core.people.roster import all_people, change_person, get_person, next_free_id
from facedesk.core.site.opening import open_store
from facedesk.core.system.errors import UserError
from support.attendance import LATER, march, record
from support.site import add_face, count, enrolled

DAYS = "id,time\n" + "".join(f"7,2026-03-{day:02} 09:00\n" for day in range(1, 21))


def undo(site, done):
    return import_history.undo(site, done.number).kept


def state(site):
    punches = site.db.execute("SELECT id FROM standing_punches ORDER BY id").fetchall()
    return list(all_people(site)), punches


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        *((name, "updated") for name in ("Ana Silva", "Anna Patel", "PATEL, ANA", "Ana M. Patel")),
        *((name, "refused") for name in ("Bob Stone", "Raj Patel", "李娜")),
    ],
)
def test_a_wholly_different_name_for_someone_enrolled_is_a_conflict(site, load, name, outcome):
    add_face(site, "7", "Ana Patel")
    (change,) = load("roster", f'id,name\n7,"{name}"').changes
    assert (change.outcome, change.conflict) == (outcome, outcome == "refused")
    assert get_person(site, "7").name == ("Ana Patel" if change.conflict else name)


def test_two_people_in_conflict_both_stay_and_the_face_stays_hers(site, load):
    add_face(site, "7", "Ana Patel")
    before = state(site)
    done = load("roster", "id,name\n7,Bob Stone", same={"7": False})
    assert [get_person(site, one).name for one in enrolled(site)] == ["Ana Patel"]
    assert get_person(site, "7").name == "Bob Stone"
    assert undo(site, done) == ()
    assert state(site) == before


def test_someone_enrolled_before_the_roster_came_gets_no_second_record(site, load):
    add_face(site, next_free_id(site), "Ana Patel")
    assert load("roster", "id,name\nE7,Ana Patel").changes[0].conflict
    load("roster", "id,name\nE7,Ana Patel", same={"E7": True})
    assert [person.id for person in all_people(site)] == list(enrolled(site)) == ["E7"]


def test_an_earlier_id_counts_only_with_the_name_to_back_it(site, load):
    load("roster", "id,name\n7,Ana Patel")
    change_id(site, "7", "E7")
    assert load("roster", "id,name\n7,Ana Patel").summary == "1 unchanged"
    assert load("punches", "id,time\n7,2026-03-02 09:00").changes[0].conflict
    assert load("punches", "id,name,time\n7,Ana,2026-03-02 09:00").changes[0].person_id == "E7"


def test_undoing_a_roster_keeps_what_was_built_on_it(site, load):
    load("roster", "id,name,department,pin\n1,Ada,Sales,2468\n2,Bo,Sales,")
    done = load("roster", "id,name,department,pin\n1,Ada K,Ops,1357\n2,Bo,Ops,\n3,Cy,,\n4,Di,,")
    change_person(site, "2", department="Yard")
    record(site, "02 09:00 in", person_id="4")
    assert len(undo(site, done)) == 2
    people = [(one.id, one.name, one.department) for one in all_people(site)]
    assert people == [("1", "Ada", "Sales"), ("2", "Bo", "Yard"), ("4", "Di", "")]
    assert is_pin_of(site, get_person(site, "1"), "2468")
    with pytest.raises(UserError, match="already been undone"):
        undo(site, done)


def test_undone_punches_can_be_imported_again_and_a_correction_outlives_them(site, load):
    load("roster", "id,name\n7,Ada")
    done = load("punches", DAYS)
    first = standing(site, march(), "7")[0]
    correct(
        site, first, first._replace(id="by hand", time=first.time.replace(hour=8)), "G", "R", LATER
    )
    assert "stay: 1" in undo(site, done)[0]
    assert [punch.id for punch in standing(site, march(), "7")] == ["by hand"]
    assert load("punches", DAYS).summary == "20 added"


def test_the_desk_writes_meanwhile_and_sees_nothing_of_an_unfinished_import(
    site, load, read, monkeypatch
):
    class Killed(BaseException):
        pass

    def meanwhile():
        set_pin(desk, "7", None)
        seen.append((count(desk, "punches"), count(desk, "standing_punches")))
        if len(seen) == 3:
            raise Killed

    load("roster", "id,name\n7,Ada")
    seen = []
    with monkeypatch.context() as patch, open_store(site.folder) as desk:
        patch.setattr(saving, "ROWS_A_TRANSACTION", 4)
        patch.setattr(saving, "let_others_write", meanwhile)
        with pytest.raises(Killed):
            imports.apply(site, read("punches", DAYS), LATER)
    assert seen == [(4, 0), (8, 0), (12, 0)]
    assert len(import_history.history(site)) == 1
    assert load("punches", DAYS).summary == "20 added"
    assert count(site, "punches") == 20


_PEOPLE = st.tuples(
    st.sampled_from("123"), st.sampled_from(["A", "B", ""]), st.sampled_from(["yes", "no"])
)
_PUNCHES = st.tuples(
    st.sampled_from("123"), st.integers(10, 13), st.sampled_from(["in", "out", ""])
)
_FILES = st.one_of(
    st.lists(_PEOPLE.map("{0[0]},Sam,{0[1]},{0[2]}\n".format), min_size=1, max_size=3).map(
        lambda rows: ("roster", "id,name,department,active\n" + "".join(rows))
    ),
    st.lists(_PUNCHES.map("{0[0]},2026-03-02 {0[1]}:00,{0[2]}\n".format), min_size=1).map(
        lambda rows: ("punches", "id,time,direction\n" + "".join(rows))
    ),
)


@given(st.lists(_FILES, min_size=2, max_size=5))
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_undoing_in_reverse_goes_back_through_every_state(site, load, files):
    steps = []
    for kind, content in files:
        before, done = state(site), load(kind, content)
        assert load(kind, content).number is None
        steps += [(before, done)] if done.number else []
    for before, done in reversed(steps):
        assert undo(site, done) == ()
        assert state(site) == before
