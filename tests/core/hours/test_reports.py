import sqlite3
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facedesk.core.checkin.visitors import sign_in, sign_out
from facedesk.core.exchange.writing.printouts import roll_call_html
from facedesk.core.hours.corrections import correct, history, manual_punch, standing
from facedesk.core.hours.reading import report
from facedesk.core.hours.roll_call import overview
from facedesk.core.hours.stays import Flag
from facedesk.core.people.roster import save_person
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction
from facedesk.core.records.schedule import Expected
from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.store import punches, visitors
from facedesk.core.system.errors import UserError
from support.attendance import LATER, at, histories, march, outline, record

ADA = Person("007", "Ada")


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "data") as store:
        change_settings(store, timezone="UTC")
        save_person(store, ADA)
        yield store


def expect(store, hours, **changes):
    store.db.execute("DELETE FROM schedules")
    save_person(store, ADA)
    save_person(store, replace(ADA, expected=Expected.parse(hours), **changes))


@settings(
    max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    history=st.one_of(histories(), histories([None])),
    hours=st.sampled_from(
        ["", "Mon-Fri 09:00-17:00", "Mon-Sun 22:00-06:00", "Mon-Sun 00:00-08:00"]
    ),
)
def test_a_day_reads_the_same_in_any_range(store, history, hours):
    store.db.execute("DELETE FROM punches")
    expect(store, hours)
    punches.add_punches(store, history)
    everything = report(store, march().widened(40), LATER).lines
    for day in march(1, 20).widened(2):
        alone = report(store, Days(day, day), LATER).lines
        assert alone == [line for line in everything if line.date == day]


def test_weeks_of_directionless_nights_pair_rightly_from_the_middle(store):
    record(store, *(f"{day:02} 20:00" for day in range(1, 28)))
    record(store, *(f"{day:02} 07:00" for day in range(2, 29)))
    assert outline(store, march(15, 15)) == [(15, 11, None)]


def test_changing_the_time_zone_moves_no_past_shift(store):
    record(store, "02 20:00 in", "02 23:00 out")
    change_settings(store, timezone="Pacific/Auckland")
    assert outline(store, march(2, 2)) == [(2, 3, None)]


def test_changing_the_time_zone_forgives_no_past_lateness(store):
    expect(store, "Mon-Fri 14:00-22:00")
    record(store, "02 14:30 in", "02 22:00 out")
    change_settings(store, timezone="Pacific/Auckland")
    assert outline(store, march(2, 2)) == [(2, 7.5, Flag.LATE)]


def test_late_and_absent_follow_the_expected_hours(store):
    expect(store, "Mon-Fri 09:00-17:00")
    record(store, "03 09:05 in", "03 17:05 out", "04 09:30 in", "04 12:00 out", "04 13:00 in")
    record(store, "04 17:00 out", "07 11:00 in", "07 12:00 out")
    assert outline(store, now=at("09 09:04")) == [
        (3, 8, None),
        (4, 2.5, Flag.LATE),
        (4, 4, None),
        (5, 0, Flag.ABSENT),
        (6, 0, Flag.ABSENT),
        (7, 1, None),
    ]
    sheet = report(store, march(), at("09 09:06"))
    (total,) = sheet.totals
    assert (total.days, total.paid, total.late, total.absent) == (3, 15.5 * 3600, 1, 3)
    assert [line.flag for line in sheet.exceptions_first()[:4]] == [*[Flag.ABSENT] * 3, Flag.LATE]


def test_arriving_after_midnight_for_a_night_is_late_not_absent(store):
    expect(store, "Mon 22:00-06:00 from 2026-03-01")
    record(store, "03 00:30 in", "03 06:00 out")
    (line,) = report(store, march(1, 8), LATER).lines
    assert (line.flag, line.minutes_late) == (Flag.LATE, 150)


def test_absence_counts_from_a_stated_start_and_stops_on_leaving(store):
    expect(store, "Mon-Fri 09:00-17:00 from 2026-03-02", active=False)
    record(store, "03 09:00 in", "03 17:00 out")
    assert outline(store) == [(2, 0, Flag.ABSENT), (3, 8, None)]


def test_a_correction_pays_the_shift_and_keeps_the_original(store):
    record(store, "02 09:00 in")
    assert outline(store) == [(2, 0, Flag.NO_CHECK_OUT)]
    out, later = (
        manual_punch("007", at(t), "UTC", Direction.OUT, LATER) for t in ("02 17:00", "02 18:00")
    )
    correct(store, None, out, "Grace", "Forgot", LATER)
    assert outline(store) == [(2, 8, None)]
    correct(store, out, later, "Omar", "Stayed on", LATER)
    assert outline(store) == [(2, 9, None)]
    correct(store, later, None, "Grace", "Wrong person", LATER)
    assert outline(store) == [(2, 0, Flag.NO_CHECK_OUT)]
    fixes = [entry.correction for entry in history(store, march(2, 2))]
    assert [(fix.voided, fix.added, fix.author, fix.reason, fix.time) for fix in fixes] == [
        (later, None, "Grace", "Wrong person", LATER),
        (out, later, "Omar", "Stayed on", LATER),
        (None, out, "Grace", "Forgot", LATER),
    ]
    actions = [entry.action for entry in audit.entries(store, "007")]
    assert actions == ["punch_voided", "punch_changed", "punch_added"]


def test_a_correction_needs_a_reason_a_name_and_a_standing_punch(store):
    record(store, "02 09:00 in")
    (old,) = standing(store, march(), "007")
    for author, reason in (("Grace", " "), ("", "Mistake")):
        with pytest.raises(UserError, match="is missing"):
            correct(store, old, None, author, reason, LATER)
    correct(store, old, None, "Grace", "Mistake", LATER)
    with pytest.raises(UserError, match="already"):
        correct(store, old, None, "Omar", "Mistake", LATER)
    with pytest.raises(UserError, match="future"):
        manual_punch("007", at("02 17:00"), "UTC", Direction.OUT, at("02 12:00"))


def test_the_database_refuses_to_rewrite_a_punch(store):
    record(store, "02 09:00 in")
    with pytest.raises(sqlite3.IntegrityError, match="never changed"):
        store.db.execute("UPDATE punches SET time = 0")


def test_roll_call_has_last_nights_arrivals_visitors_and_the_doubtful(store):
    for name in ("Night", "Gone", "Forgot", "Long gone"):
        save_person(store, Person(name, f"<b>{name}</b>"))
    record(store, "03 05:00 in")
    record(store, "02 22:00 in", person_id="Night")
    record(store, "03 01:00 in", "03 04:00 out", person_id="Gone")
    record(store, "02 09:00 in", person_id="Forgot")
    record(store, "01 09:00 in", person_id="Long gone")
    sign_in(store, "Dana", "Ada", at("03 05:10"))
    sign_out(store, sign_in(store, "Eli", "Ada", at("03 05:10")).id, LATER)
    today, roll = overview(store, at("03 05:30"))
    assert today.arrivals_by_hour() == {1: 1, 5: 1}
    assert {line.person.id for line in roll.people} == {"007", "Night"}
    assert [line.person.id for line in roll.doubtful] == ["Forgot"]
    assert [visitor.name for visitor in roll.visitors] == ["Dana"]
    assert "&lt;b&gt;Night" in roll_call_html(roll)


def test_a_visitor_is_listed_once_and_not_for_ever(store):
    first = sign_in(store, " Dana  White", "Ada", at("02 10:00"))
    assert sign_in(store, "Dana White", "Ada", at("02 10:01")) == first
    assert visitors.visitors_on_site(store, at("02 23:00")) == [first]
    assert visitors.visitors_on_site(store, at("03 10:01")) == []
    with pytest.raises(UserError, match="Host's name is missing"):
        sign_in(store, "Eli", "", LATER)
