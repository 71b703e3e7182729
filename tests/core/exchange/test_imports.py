import pytest

from facedesk.core.exchange import imports
from facedesk.core.hours.corrections import correct, standing
from facedesk.core.people.roster import all_people, find_person, save_person
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.system.errors import Cancelled
from support.attendance import LATER, march, outline


@pytest.fixture
def store(site):
    hours = Expected.parse("Sun 09:00-10:00 from 2030-01-01")
    save_person(site, Person("007", "Ada", "Sales", True, hours))
    return site


@pytest.fixture
def preview(store, read):
    return lambda *rows: read("punches" if "time" in rows[0] else "roster", "\n".join(rows))


@pytest.fixture
def imported(store, preview):
    return lambda *rows: [c.outcome for c in imports.apply(store, preview(*rows), LATER).changes]


def test_a_preview_says_what_will_change_and_changes_nothing(store, preview):
    before = list(all_people(store))
    update, addition = preview("id,name,dept,active", "007,Ada,Ops,no", "8,Bo,,").changes
    assert 'Department from "Sales" to "Ops"' in update.detail
    assert "erases their face" in update.detail
    assert (addition.outcome, addition.detail) == ("added", "Bo")
    assert list(all_people(store)) == before


def test_an_update_leaves_alone_what_the_file_has_no_column_for(store, imported):
    before = find_person(store, "007")
    assert imported("id,name", "007,Ada King") == ["updated"]
    after = find_person(store, "007")
    assert (after.name, after.department, after.expected) == ("Ada King", "Sales", before.expected)


def test_an_id_that_lost_its_zeros_makes_no_second_person(preview):
    assert "on the roster as 007" in preview("id,name", "7,Ada").changes[0].detail
    assert preview("id,name", "7,Someone else").changes[0].outcome == "added"
    assert "Is it 007?" in preview("id,time", "7,2026-03-02 09:00").changes[0].detail


def test_files_in_either_order_join_into_one_night(store, imported):
    imported("id,time", "007,2026-03-03 06:00")
    imported("id,time", "007,2026-03-02 22:00")
    assert outline(store) == [(2, 8, None)]


def test_importing_again_does_not_bring_a_voided_punch_back(store, imported):
    rows = ("id,time,direction", "007,2026-03-02 09:00,in", "007,2026-03-02 09:00:00Z,in")
    assert imported(*rows) == ["added", "repeated"]
    correct(store, standing(store, march(), "007")[0], None, "Grace", "Not her", LATER)
    assert imported(*rows) == ["unchanged", "repeated"]
    assert standing(store, march(), "007") == []


def test_a_corrected_file_updates_a_direction_once(store, imported):
    imported("id,time,direction", "007,2026-03-02 09:00,in", "007,2026-03-02 17:00,in")
    fixed = ("id,time,direction", "007,2026-03-02 09:00,", "007,2026-03-02 17:00,out")
    assert imported(*fixed) == ["unchanged", "updated"]
    assert imported(*fixed) == ["unchanged", "unchanged"]
    assert outline(store) == [(2, 8, None)]


def test_a_handover_in_one_second_survives_a_second_import(store, imported):
    first = ("id,time,direction", "007,2026-03-02 06:00,in", "007,2026-03-02 14:00,out")
    imported(*first)
    imported(*first, "007,2026-03-02 14:00,in", "007,2026-03-02 20:00,out")
    assert outline(store) == [(2, 8, None), (2, 6, None)]


def test_a_preview_that_has_gone_stale_adds_nothing_twice(store, preview):
    one, other = (preview("id,time", "007,2026-03-02 09:00") for _ in range(2))
    assert imports.apply(store, one, LATER).summary == "1 added"
    assert imports.apply(store, other, LATER).summary == "1 unchanged"


def test_a_cancelled_import_saves_nothing(store, preview):
    def cancel_late(done, total):
        if done >= 200:
            raise Cancelled

    ready = preview("id,name", *(f"{number},Person" for number in range(1000, 1300)))
    with pytest.raises(Cancelled):
        imports.apply(store, ready, LATER, cancel_late)
    assert len(list(all_people(store))) == 1


def test_future_punches_are_pointed_out(preview):
    assert "future: 1" in preview("id,time", "007,2062-03-02 09:00").notes[-1]
