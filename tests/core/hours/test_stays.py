from collections import Counter
from datetime import date, timedelta
from itertools import accumulate, pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facedesk.core.hours.reading import report
from facedesk.core.hours.report import hours_and_minutes
from facedesk.core.hours.stays import FAULTS, Flag
from facedesk.core.people.roster import save_person
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis
from facedesk.core.records.schedule import Expected
from facedesk.core.site.settings import change_settings
from facedesk.core.store.punches import add_punches
from support import workforce
from support.attendance import LATER, at, histories, march, punch

YEAR = Days(date(2026, 2, 1), date(2026, 11, 30))
quickly = settings(
    max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def stays_of(store):
    save_person(store, Person("007", "Ada"))
    change_settings(store, timezone="UTC")

    def read(punches, now=LATER):
        store.db.execute("DELETE FROM punches")
        add_punches(store, punches)
        return [line for line in report(store, YEAR, now).lines if line.time]

    return read


@pytest.fixture
def paired(stays_of):
    def read(*texts, zone="UTC", now=LATER):
        return outline(stays_of([punch(text, zone=zone) for text in texts], now))

    return read


def outline(stays):
    return [(stay.date.day, hours_and_minutes(stay.paid), stay.flag) for stay in stays]


def weekdays(*times, days=range(2, 7)):
    return [f"{day:02} {time}" for day in days for time in times]


def test_forgotten_check_out_does_not_swallow_the_next_arrival(paired):
    assert paired("02 09:00", "03 09:00", "03 17:00") == [
        (2, "0:00", Flag.NO_CHECK_OUT),
        (3, "8:00", None),
    ]


def test_a_missed_check_in_costs_one_day_and_pays_no_night(paired):
    assert paired(*weekdays("08:55", "17:05")[1:]) == [
        (2, "0:00", Flag.NO_CHECK_IN),
        *((day, "8:10", None) for day in range(3, 7)),
    ]


def test_a_missed_lunch_punch_costs_one_day(paired):
    week = weekdays("08:00", "12:00", "13:00", "18:00")
    week.remove("02 13:00")
    lines = paired(*week)
    assert lines[-8:] == [(day, hours, None) for day in range(3, 7) for hours in ("4:00", "5:00")]
    assert {hours for _, hours, _ in lines[:-8]} <= {"4:00", "0:00"}
    assert any(flag in FAULTS for _, _, flag in lines[:-8])


def test_out_in_in_out_are_all_kept_and_flagged(paired):
    assert paired("02 08:00 out", "02 09:00 in", "02 10:00 in", "02 17:00 out") == [
        (2, "0:00", Flag.NO_CHECK_IN),
        (2, "0:00", Flag.NO_CHECK_OUT),
        (2, "7:00", None),
    ]


def test_night_shift_belongs_to_its_first_date(paired):
    assert paired("02 18:30", "03 07:10") == [(2, "12:40", None)]
    assert paired("31 18:30", "2026-04-01 07:10") == [(31, "12:40", None)]


def test_a_lone_evening_and_morning_are_not_paid_as_a_night(paired):
    assert paired("02 17:30", "03 09:00") == [(2, "0:00", Flag.UNCERTAIN)]


def test_early_morning_in_brisbane_has_its_local_date(paired):
    assert paired("02 07:30", "02 15:30", zone="Australia/Brisbane") == [(2, "8:00", None)]


@pytest.mark.parametrize(
    ("evening", "morning", "hours"),
    [("2026-10-31", "2026-11-01", "9:00"), ("2026-03-07", "2026-03-08", "7:00")],
)
def test_night_of_a_clock_change_is_paid_as_lived(paired, evening, morning, hours):
    (line,) = paired(f"{evening} 22:00", f"{morning} 06:00", zone="America/Chicago")
    assert line[1:] == (hours, None)


def test_a_stated_stay_is_paid_up_to_the_longest_shift(paired):
    assert paired("02 17:00 in", "03 09:00 out") == [(2, "16:00", None)]
    assert paired("02 06:00 in", "02 10:30", "02 17:00 out") == [(2, "11:00", None)]
    assert paired("02 06:00 in", "02 22:00:01 out") == [
        (2, "0:00", Flag.NO_CHECK_OUT),
        (2, "0:00", Flag.NO_CHECK_IN),
    ]


def test_repeats_count_once_however_long_they_go_on(paired):
    repeated = ("02 09:00", "02 09:04", "02 09:08", "02 09:12", "02 17:00", "02 17:01")
    assert paired(*repeated) == [(2, "8:00", None)]


def test_a_second_punch_on_the_way_in_does_not_end_the_day(paired):
    assert paired(*weekdays("09:00", "17:00"), "04 09:12")[2] == (4, "8:00", None)


def test_a_quick_check_out_that_says_so_is_no_repeat(paired):
    assert paired("02 09:00 in", "02 09:03 out") == [(2, "0:03", None)]


def test_handover_in_one_second_makes_two_stays(paired):
    lines = paired("02 06:00 in", "02 14:00 in", "02 14:00 out", "02 20:00 out")
    assert lines == [(2, "8:00", None), (2, "6:00", None)]


def test_an_open_stay_is_on_site_until_the_longest_shift_has_passed(paired):
    assert paired("02 09:00 in", now=at("03 01:00")) == [(2, "0:00", Flag.ON_SITE)]
    assert paired("02 09:00 in", now=at("03 01:01")) == [(2, "0:00", Flag.NO_CHECK_OUT)]


def test_arrivals_need_no_check_out(store, paired):
    change_settings(store, desk_mode="arrival-only")
    lines = paired("02 07:00", "02 07:02", "02 18:00", "03 07:00 arrival")
    assert lines == [(2, "0:00", None), (2, "0:00", None), (3, "0:00", None)]


def test_twelve_hours_that_could_be_days_or_nights_are_unpaid_until_a_schedule_says(store, paired):
    block = weekdays("07:00", "19:00", days=range(2, 5))[1:]
    assert {hours for _, hours, _ in paired(*block)} == {"0:00"}
    hours = Expected.parse("3 on 4 off 07:00-19:00 from 2026-03-02")
    save_person(store, Person("007", "Ada", expected=hours))
    assert paired(*block)[1:] == [(3, "12:00", None), (4, "12:00", None)]


def test_stays_from_format_1_keep_their_hours_and_the_implausible_are_flagged(stays_of):
    times = [*weekdays("08:55", "17:05")[1:], *weekdays("08:55", "17:05", days=[9])]
    ways = ["in", "out"] * 4 + ["in", "in", "out"]
    guessed = [punch(f"{time} {way}") for time, way in zip(times, ways, strict=True)]
    assert outline(stays_of([x._replace(basis=Basis.ALTERNATED) for x in guessed])) == [
        *((day, "15:50", Flag.UNCERTAIN) for day in range(2, 6)),
        (6, "0:00", Flag.NO_CHECK_OUT),
        (9, "8:10", None),
    ]


@quickly
@given(punches=histories(), random=st.randoms())
def test_stays_never_overlap_nor_exceed_the_longest_in_any_order(stays_of, punches, random):
    stays = stays_of(punches)
    assert stays == stays_of(random.sample(punches, len(punches)))
    assert all(0 <= stay.paid <= 16 * 3600 and not (stay.paid and stay.flag) for stay in stays)
    for stay, following in pairwise(stay for stay in stays if stay.paid):
        assert stay.ended <= following.began


@quickly
@given(spans=st.lists(st.tuples(st.integers(5, 5000), st.integers(5, 960)), max_size=20))
def test_stated_stays_are_paid_to_the_minute(stays_of, spans):
    minutes = accumulate(span for pair in spans for span in pair)
    times = [at("01 00:00") + timedelta(minutes=count) for count in minutes]
    texts = (f"{time:%Y-%m-%d %H:%M} {('in', 'out')[n % 2]}" for n, time in enumerate(times))
    stays = stays_of([punch(text) for text in texts])
    assert [(stay.paid, stay.flag) for stay in stays] == [(60 * m, None) for _, m in spans]


def test_a_week_of_nights_without_its_two_ends_is_not_paid_as_days(paired):
    weeks = [range(monday, monday + 5) for monday in (2, 9, 16, 23)]
    nights = [
        [t for day in days for t in (f"{day:02} 18:00", f"{day + 1:02} 06:00")] for days in weeks
    ]
    stays = paired(*nights[0], *nights[1][1:-1], *nights[2], *nights[3])
    assert [flag for day, _, flag in stays if day in weeks[1] and not flag] == []
    assert sum(flag is None for _, _, flag in stays) == 15


def test_a_newcomers_week_of_very_long_days_is_paid(paired):
    stays = paired(*weekdays("07:00", "21:00", days=range(2, 5)))
    assert stays == [(day, "14:00", None) for day in range(2, 5)]


def test_a_cleaners_short_mornings_and_evenings_are_not_read_as_breaks(paired):
    stays = paired(*weekdays("05:00", "08:00", "18:00", "21:00")[1:-1])
    assert {hours for _, hours, _ in stays} <= {"0:00", "3:00"}


def test_a_workforce_that_misses_a_punch_one_day_in_ten_is_paid_rightly(store):
    shifts = workforce.simulate(workforce.CHECKED_ON, each=20, days=56, seed=1)
    workforce.record(store, shifts)
    stays = report(store, march().widened(31), LATER).lines
    count = sum(workforce.score(shifts, stays).values(), Counter())
    assert count["unworked"] < 0.001 * count["paid"]
    assert count["right"] >= 0.99 * count["complete"] > 5000
