from datetime import timedelta

import pytest

from facedesk.core.checkin.recording import (
    check_in,
    only_passing,
    reject_match,
    state_direction,
    still_here,
    today,
)
from facedesk.core.hours.corrections import history, standing
from facedesk.core.hours.stays import Flag
from facedesk.core.people.roster import save_person, set_active
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction, Method
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.store.punches import add_punches
from facedesk.core.system.errors import UserError
from support.attendance import at, march, outline, punch, record


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "data") as store:
        change_settings(store, timezone="UTC")
        for person in (Person("007", "Ada"), Person("8", "Bo"), Person("9", "Cy")):
            save_person(store, person)
        yield store


def step_up(store, time, person_id="007"):
    return check_in(store, person_id, Method.FACE, at(time))


def test_a_day_alternates_and_counts_the_hours_so_far(store):
    cards = [step_up(store, f"02 {time}") for time in ("09:00", "12:00", "13:00", "17:30")]
    assert [card.direction for card in cards] == ["in", "out", "in", "out"]
    assert [card.worked_today / timedelta(hours=1) for card in cards] == [0, 3, 3, 7.5]
    assert [entry.punch for entry in today(store, at("02 18:00"))] == [c.punch for c in cards[::-1]]
    assert today(store, at("03 08:00")) == []


def test_the_punch_is_committed_with_its_method_before_the_greeting(store):
    greeting = check_in(store, " 007 ", Method.BADGE, at("02 09:00"))
    with open_store(store.folder) as other:
        assert standing(other, march(), "007") == [greeting.punch]
    assert greeting.punch.method is Method.BADGE


def test_the_end_of_a_night_shows_the_nights_hours(store):
    step_up(store, "02 18:30")
    assert step_up(store, "03 07:10").worked_today == timedelta(hours=12, minutes=40)


def test_ten_minutes_in_view_with_a_restart_make_one_punch(store):
    step_up(store, "02 09:00")
    for second in range(0, 6 * 60, 2):
        still_here(store, "007", at("02 09:00") + timedelta(seconds=second))
    with open_store(store.folder) as restarted:
        assert step_up(restarted, "02 09:07").repeat
        still_here(restarted, "007", at("02 09:10"))
        assert step_up(restarted, "02 09:12").repeat
        assert len(standing(restarted, march(), "007")) == 1
        assert step_up(restarted, "02 09:17").asks


def test_being_seen_long_after_a_visit_does_not_revive_it(store):
    step_up(store, "02 09:00")
    still_here(store, "007", at("02 17:00"))
    assert not step_up(store, "02 17:00").repeat


def test_tuesday_is_an_arrival_after_a_forgotten_monday(store):
    step_up(store, "02 09:00")
    greeting = step_up(store, "03 09:00")
    assert (greeting.direction, greeting.worked_today) == (Direction.IN, timedelta())
    assert outline(store, now=at("03 10:00")) == [(2, 0, Flag.NO_CHECK_OUT), (3, 0, Flag.ON_SITE)]


def test_the_desk_carries_on_from_imported_punches(store):
    record(store, "01 20:00", "02 04:00", "02 09:00")
    assert step_up(store, "02 09:02").repeat
    assert step_up(store, "02 17:00").direction is Direction.OUT


@pytest.mark.parametrize(
    ("mode", "direction"), [("arrival-only", "arrival"), ("in-only", "in"), ("out-only", "out")]
)
def test_a_one_way_desk_records_only_its_direction(store, mode, direction):
    change_settings(store, desk_mode=mode)
    cards = [step_up(store, time) for time in ("02 09:00", "02 17:00")]
    assert [card.direction for card in cards] == [direction] * 2
    with pytest.raises(UserError, match="one direction"):
        state_direction(store, cards[1], Direction.OUT, at("02 17:00"))


def test_changing_the_desks_mode_rewrites_no_history(store):
    step_up(store, "02 09:00")
    step_up(store, "02 17:00")
    change_settings(store, at("03 08:00"), desk_mode="arrival-only")
    step_up(store, "03 09:00")
    assert outline(store) == [(2, 8, None), (3, 0, None)]
    change_settings(store, at("04 08:00"), desk_mode="in-out")
    assert outline(store) == [(2, 8, None), (3, 0, None)]


def test_thats_not_me_voids_the_punch_and_lets_the_real_person_in(store):
    reject_match(store, step_up(store, "02 09:00"), at("02 09:00:03"))
    real = step_up(store, "02 09:01")
    assert (real.repeat, real.direction) == (False, Direction.IN)
    assert [entry.correction.reason for entry in history(store, march())] == ["That's not me"]


def test_thats_not_me_on_a_repeat_leaves_the_real_punch(store):
    real = step_up(store, "02 09:00")
    reject_match(store, step_up(store, "02 09:01"), at("02 09:01"))
    assert standing(store, march(), "007") == [real.punch]


def test_wrong_direction_keeps_the_time_and_flags_what_is_missing(store):
    step_up(store, "02 18:00")
    turned = state_direction(store, step_up(store, "03 08:00"), Direction.IN, at("03 08:00:04"))
    assert (turned.direction, turned.punch.time) == (Direction.IN, at("03 08:00"))
    assert step_up(store, "03 08:01").repeat
    step_up(store, "03 16:00")
    assert outline(store) == [(2, 0, Flag.NO_CHECK_IN), (3, 8, None)]


def test_wrong_direction_on_a_repeat_is_a_quick_check_out(store):
    step_up(store, "02 09:00")
    state_direction(store, step_up(store, "02 09:03"), Direction.OUT, at("02 09:03"))
    assert outline(store) == [(2, 0.05, None)]


def test_a_clock_set_back_is_noticed_and_nothing_is_lost(store):
    step_up(store, "02 09:00")
    step_up(store, "02 12:00", "8")
    assert step_up(store, "02 08:10", "9").punch.clock_set_back
    leaving = step_up(store, "02 08:30")
    assert (leaving.asks, leaving.punch.clock_set_back) == (True, True)
    state_direction(store, leaving, Direction.OUT, at("02 08:30"))
    assert step_up(store, "02 08:31").repeat
    assert not step_up(store, "02 16:10", "9").punch.clock_set_back
    flags = [flag for _, _, flag in outline(store)]
    assert flags == [Flag.NO_CHECK_IN, Flag.NO_CHECK_OUT, Flag.NO_CHECK_OUT, Flag.CLOCK_SET_BACK]


def test_a_clock_set_back_to_just_after_a_punch_does_not_swallow_the_next(store):
    step_up(store, "02 09:00")
    step_up(store, "02 12:00", "8")
    again = step_up(store, "02 09:02")
    assert (again.repeat, again.asks, again.punch.clock_set_back) == (False, True, True)


def test_a_clock_that_once_ran_years_ahead_is_soon_forgotten(store):
    step_up(store, "2031-01-01 09:00")
    assert step_up(store, "02 09:00", "8").punch.clock_set_back
    assert not step_up(store, "02 09:01", "9").punch.clock_set_back
    assert [step_up(store, time).direction for time in ("02 09:02", "02 17:00")] == ["in", "out"]


def test_a_nudge_from_a_time_server_is_not_flagged(store):
    step_up(store, "02 09:00:20")
    assert not step_up(store, "02 09:00:00", "8").punch.clock_set_back
    assert step_up(store, "02 09:00:05").repeat


def test_a_punch_that_cannot_be_saved_says_not_recorded(store):
    set_active(store, "8", False)
    for person_id in ("8", "7"):
        with pytest.raises(UserError, match="NOT recorded"):
            step_up(store, "02 09:00", person_id)
    store.db.execute("PRAGMA query_only = ON")
    with pytest.raises(UserError, match=r"NOT recorded.*read-only"):
        step_up(store, "02 09:00")
    assert outline(store) == []


def week_of_habit(store):
    for day in range(2, 7):
        for time in ("08:55", "17:05"):
            step_up(store, f"{day:02} {time}")


def test_after_a_missed_check_in_the_desk_still_knows_which_way_people_go(store):
    week_of_habit(store)
    cards = [step_up(store, time) for time in ("09 17:05", "10 08:55", "10 17:05")]
    assert [card.direction for card in cards] == [None, "in", "out"]
    assert [flag for _, _, flag in outline(store, march(9, 10))] == [Flag.NO_CHECK_IN, None]


def test_an_unanswered_question_checks_nobody_out_and_costs_no_hours(store):
    week_of_habit(store)
    step_up(store, "09 09:00")
    assert step_up(store, "09 11:00").asks
    assert outline(store, march(9, 9), at("09 12:00")) == [(9, 0, Flag.ON_SITE)]
    assert step_up(store, "09 17:00").direction is Direction.OUT
    assert outline(store, march(9, 9)) == [(9, 8, None)]


def test_a_break_that_was_stated_is_unpaid_and_coming_back_needs_no_touch(store):
    week_of_habit(store)
    step_up(store, "09 09:00")
    state_direction(store, step_up(store, "09 11:00"), Direction.BREAK, at("09 11:00"))
    assert [step_up(store, time).direction for time in ("09 11:30", "09 17:00")] == ["in", "out"]
    assert outline(store, march(9, 9)) == [(9, 2, None), (9, 5.5, None)]
    assert history(store, march()) == []


def test_the_visitor_button_takes_back_only_a_fresh_check_out(store):
    step_up(store, "02 09:00")
    leaving = step_up(store, "02 17:00")
    assert not only_passing(store, leaving, at("02 17:10"))
    assert only_passing(store, leaving, at("02 17:00:05"))


def test_the_last_night_can_be_left_but_no_new_day_begun(store):
    save_person(store, Person("007", "Ada", last_day=at("02 00:00").date()))
    step_up(store, "02 22:00")
    assert step_up(store, "03 06:00").direction is Direction.OUT
    with pytest.raises(UserError, match="last day"):
        step_up(store, "03 22:00")


def test_another_desks_fast_clock_flags_nothing_here(store):
    own = store.desk_id
    store.set_desk_fact("id", "another")
    add_punches(store, [punch("02 12:00 in", "8")._replace(method=Method.FACE)])
    store.set_desk_fact("id", own)
    assert not step_up(store, "02 09:00").punch.clock_set_back


def test_a_part_timer_with_no_fixed_hours_leaves_without_a_touch(store):
    for day, start in enumerate([8, 13, 9, 16, 8, 13, 9, 16, 8, 13], 2):
        record(store, f"{day:02} {start:02}:00 in", f"{day:02} {start + 3 + day % 2}:00 out")
    step_up(store, "12 11:30")
    assert step_up(store, "12 14:40").direction is Direction.OUT


def test_the_desks_own_wrong_guesses_do_not_get_nights_at_home_paid(store):
    def days(monday):
        return [
            f"{day:02} {time}" for day in range(monday, monday + 3) for time in ("07:00", "19:00")
        ]

    for time in (*days(2)[1:-1], *days(9), *days(16), *days(23)):
        step_up(store, time)
    assert sum(hours for day, hours, _ in outline(store) if day < 9) <= 12
