from datetime import date, timedelta
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facedesk.core.hours.report import hours_and_minutes
from facedesk.core.hours.stays import Flag, Rules, pair_punches
from facedesk.core.records.punch import Direction
from support.attendance import LATER, at, histories, punch


def paired(*texts, zone="UTC", now=LATER, **rules):
    return pair_punches([punch(text, zone=zone) for text in texts], Rules(**rules), now)


def outline(shifts):
    return [(shift.date.day, hours_and_minutes(shift.worked), shift.flag) for shift in shifts]


def test_forgotten_check_out_does_not_swallow_the_next_arrival():
    shifts = paired("02 09:00", "03 09:00", "03 17:00")
    assert outline(shifts) == [(2, "0:00", Flag.NO_CHECK_OUT), (3, "8:00", None)]


def test_out_in_in_out_are_all_kept_and_flagged():
    shifts = paired("02 08:00 out", "02 09:00 in", "02 10:00 in", "02 17:00 out")
    assert outline(shifts) == [
        (2, "0:00", Flag.NO_CHECK_IN),
        (2, "0:00", Flag.NO_CHECK_OUT),
        (2, "7:00", None),
    ]


def test_night_shift_belongs_to_its_first_date():
    assert outline(paired("02 18:30", "03 07:10")) == [(2, "12:40", None)]


def test_early_morning_in_brisbane_has_its_local_date():
    (shift,) = paired("02 07:30", "02 15:30", zone="Australia/Brisbane")
    assert (shift.start.time.day, shift.date) == (1, date(2026, 3, 2))


@pytest.mark.parametrize(
    ("evening", "morning", "hours"),
    [("2026-10-31", "2026-11-01", 9), ("2026-03-07", "2026-03-08", 7)],
)
def test_night_of_a_clock_change_is_paid_as_lived(evening, morning, hours):
    (shift,) = paired(f"{evening} 22:00", f"{morning} 06:00", zone="America/Chicago")
    assert shift.worked == timedelta(hours=hours)


def test_longest_shift_is_paid_and_a_second_more_is_not():
    assert outline(paired("02 06:00 in", "02 22:00 out")) == [(2, "16:00", None)]
    assert outline(paired("02 06:00 in", "02 22:00:01 out")) == [
        (2, "0:00", Flag.NO_CHECK_OUT),
        (2, "0:00", Flag.NO_CHECK_IN),
    ]


def test_repeats_count_once_however_long_they_go_on():
    shifts = paired("02 09:00", "02 09:04", "02 09:08", "02 09:12", "02 17:00", "02 17:01 out")
    assert outline(shifts) == [(2, "8:00", None)]


def test_a_quick_check_out_that_says_so_is_no_repeat():
    assert outline(paired("02 09:00 in", "02 09:03 out")) == [(2, "0:03", None)]


def test_handover_in_one_second_makes_two_shifts():
    shifts = paired("02 06:00 in", "02 14:00 in", "02 14:00 out", "02 20:00 out")
    assert outline(shifts) == [(2, "8:00", None), (2, "6:00", None)]


def test_an_open_shift_is_on_site_until_the_longest_shift_has_passed():
    assert paired("02 09:00 in", now=at("03 01:00"))[0].flag is Flag.ON_SITE
    assert paired("02 09:00 in", now=at("03 01:01"))[0].flag is Flag.NO_CHECK_OUT


def test_arrivals_need_no_check_out():
    shifts = paired("02 07:00", "02 07:02", "02 18:00", "03 07:00 arrival", arrivals_only=True)
    assert outline(shifts) == [(2, "0:00", None), (2, "0:00", None), (3, "0:00", None)]


def test_nights_that_a_missing_morning_punch_would_invent_are_flagged():
    shifts = paired("02 17:30", "03 09:00", "03 17:30", "04 09:00", "04 17:30")
    assert [shift.flag for shift in shifts] == [Flag.UNCERTAIN, Flag.UNCERTAIN, Flag.NO_CHECK_OUT]


def test_a_real_night_before_a_forgotten_check_out_is_not_doubted():
    shifts = paired("02 22:00", "03 06:00", "03 21:55")
    assert [shift.flag for shift in shifts] == [None, Flag.NO_CHECK_OUT]


@given(histories(), st.randoms(), st.booleans())
def test_order_of_insertion_does_not_matter(punches, random, arrivals_only):
    rules, shuffled = Rules(arrivals_only=arrivals_only), random.sample(punches, len(punches))
    assert pair_punches(shuffled, rules, LATER) == pair_punches(punches, rules, LATER)


@given(histories())
def test_shifts_never_overlap_nor_exceed_the_longest(punches):
    shifts = pair_punches(punches, Rules(), LATER)
    assert all(timedelta() <= shift.worked <= Rules().longest for shift in shifts)
    for shift, following in pairwise(shifts):
        assert (shift.end or shift.first).time <= following.first.time


@given(histories())
def test_every_punch_is_used_once_in_its_own_direction_or_is_a_repeat(punches):
    shifts = pair_punches(punches, Rules(), LATER)
    starts, ends = [s.start for s in shifts if s.start], [s.end for s in shifts if s.end]
    assert len({*starts, *ends}) == len(starts) + len(ends)
    assert all(start.direction is not Direction.OUT for start in starts)
    assert all(end.direction in (None, Direction.OUT) for end in ends)
    for unused in set(punches) - {*starts, *ends}:
        gaps = [unused.time - other.time for other in punches if other != unused]
        assert any(timedelta() <= gap < Rules().repeat for gap in gaps)


@given(st.lists(st.tuples(st.integers(5, 5000), st.integers(5, 960)), max_size=20), st.booleans())
def test_totals_agree_with_the_minutes_really_worked(rests_and_stays, directed):
    minutes = accumulate(span for pair in rests_and_stays for span in pair)
    times = [at("01 00:00") + timedelta(minutes=count) for count in minutes]
    words = ("in", "out") if directed else ("", "")
    shifts = paired(*(f"{time:%Y-%m-%d %H:%M} {words[n % 2]}" for n, time in enumerate(times)))
    assert [shift.worked for shift in shifts] == [timedelta(minutes=m) for _, m in rests_and_stays]
    assert not any(shift.flag for shift in shifts)
