from dataclasses import replace
from datetime import date

import pytest

from facedesk.core.hours import fixes, periods
from facedesk.core.hours.corrections import correct, history, standing
from facedesk.core.hours.pay import PRESETS
from facedesk.core.hours.stays import Flag
from facedesk.core.hours.time_off import add_leave, public_holidays, set_holiday
from facedesk.core.hours.timesheet import timesheet
from facedesk.core.people.roster import save_person
from facedesk.core.records.days import Days
from facedesk.core.records.operator import Operator, Role
from facedesk.core.records.person import Person
from facedesk.core.records.schedule import Expected
from facedesk.core.records.settings import Settings
from facedesk.core.site.roles import NotAllowed
from facedesk.core.site.settings import change_settings
from facedesk.core.system.errors import UserError
from support.attendance import LATER, at, march, outline, record

ADA = Person("007", "Ada", "Sales")


@pytest.fixture(autouse=True)
def site(store):
    change_settings(store, timezone="UTC")
    save_person(store, ADA)


def work(store, *hours, first=2, person_id="007"):
    """So many hours from 06:00 on each day, starting on Monday 2 March."""
    for day, count in enumerate(hours, first):
        if count:
            record(
                store, f"{day:02} 06:00 in", f"{day:02} {6 + count:02}:00 out", person_id=person_id
            )


def figures(store, days=None, kinds=3):
    (row,) = timesheet(store, days or march(), LATER, person_id="007").rows
    return tuple(seconds / 3600 for seconds in row.total[1 : 1 + kinds])


def adjustments(store, days):
    (row,) = timesheet(store, days, LATER, person_id="007").rows
    return [(x.date.day, x.regular / 3600, x.overtime / 3600) for x in row.adjustments]


def close(store, days):
    return periods.close(store, periods.prepare(store, days, LATER), "Grace", LATER)


@pytest.mark.parametrize(
    ("preset", "hours", "expected"),
    [
        ("No overtime", [13] * 7, (91, 0, 0)),
        # 29 CFR 778.104: 30 hours in one week and 50 in the next are not averaged.
        ("US federal", [6] * 5 + [0, 0] + [10] * 5, (70, 10, 0)),
        # 29 CFR 778.102: a long day alone makes no overtime.
        ("US federal", [13, 13, 13], (39, 0, 0)),
        # California Labor Code 510: over 8 and over 12 a day, over 40 a week, and the seventh day.
        ("California", [13], (8, 4, 1)),
        ("California", [10] * 5, (40, 10, 0)),
        ("California", [9] * 6, (40, 14, 0)),
        ("California", [10, 8, 13, 8, 8], (40, 6, 1)),
        ("California", [8] * 6, (40, 8, 0)),
        ("California", [2] * 7, (12, 2, 0)),
        ("California", [8] * 6 + [10], (40, 16, 2)),
        ("California", [0] + [4] * 7, (28, 0, 0)),
    ],
)
def test_overtime_follows_the_published_rules(store, preset, hours, expected):
    change_settings(store, **PRESETS[preset])
    work(store, *hours)
    assert figures(store) == expected


def test_a_range_that_cuts_a_week_does_not_change_its_overtime(store):
    change_settings(store, **PRESETS["California"])
    work(store, 9, 9, 9, 9, 9, 9, 9)
    days = [figures(store, march(day, day)) for day in range(2, 9)]
    assert tuple(map(sum, zip(*days, strict=True))) == figures(store) == (40, 22, 1)


def test_a_night_with_a_meal_break_is_one_day_in_one_week_and_month(store):
    change_settings(store, daily_overtime_hours=8, break_minutes=45)
    record(store, "31 20:00 in", "31 23:50 break", "2026-04-01 00:20 in", "2026-04-01 06:00 out")
    assert figures(store) == (8, 1.25, 0)
    assert figures(store, Days.month_of(date(2026, 4, 1))) == (0, 0, 0)


def test_punches_round_to_the_nearest_quarter_and_the_report_keeps_the_raw_hours(store):
    change_settings(store, round_minutes=15)
    record(store, "02 09:07 in", "02 17:08 out", "03 09:08 in", "03 16:53 out")
    assert [figures(store, march(day, day))[0] for day in (2, 3)] == [8.25, 7.75]
    assert outline(store)[0][1] == pytest.approx(8 + 1 / 60)


def test_changes_of_rules_hours_and_department_leave_the_past_alone(store):
    save_person(store, Person("8", "Bo", "Ops"))
    work(store, 10, 10)
    before = outline(store)
    change_settings(store, None, None, "Ops", daily_overtime_hours=1)
    change_settings(store, desk_mode="arrival-only", timezone="Asia/Tokyo", longest_shift_hours=4)
    save_person(store, replace(ADA, department="Ops", expected=Expected.parse("M-F 5-1")))
    assert (outline(store), figures(store)) == (before, (20, 0, 0))
    change_settings(store, None, date(2026, 3, 3), "Sales", daily_overtime_hours=8)
    assert figures(store) == (18, 2, 0)


def test_holidays_and_leave_are_paid_but_are_no_absence_and_no_overtime(store):
    change_settings(store, weekly_overtime_hours=40)
    save_person(store, replace(ADA, expected=Expected.parse("M-F 6-2")))
    set_holiday(store, date(2026, 3, 2), "Founders' Day")
    add_leave(store, "007", march(2, 3), "vacation")
    add_leave(store, "007", march(6, 8), "sick", 4)
    work(store, 14, 14, 4, first=4)
    assert figures(store, march(2, 8), 5) == (32, 0, 0, 8, 12)
    assert not any(flag for _, _, flag in outline(store, march(2, 8)))
    set_holiday(store, date(2026, 3, 3), "Declared after the leave was given")
    assert figures(store, march(2, 8), 5) == (32, 0, 0, 16, 4)
    assert date(2026, 1, 6) in public_holidays("de-by", 2026)


def test_a_closed_period_keeps_its_figures_and_changes_are_paid_once_in_the_next(store):
    change_settings(store, weekly_overtime_hours=40)
    work(store, 10, 10, 10, 8)
    close(store, march(2, 8))
    lines = outline(store, march(2, 8))
    work(store, 5, first=6)
    assert (figures(store, march(2, 8)), outline(store, march(2, 8))) == ((38, 0, 0), lines)
    assert adjustments(store, march(9, 15)) == [(6, 2, 3)]
    close(store, march(9, 15))
    assert (adjustments(store, march(9, 15)), adjustments(store, march(16, 22))) == (
        [(6, 2, 3)],
        [],
    )
    for punch in standing(store, march(6, 6), "007"):
        correct(store, punch, None, "Grace", "Not hers", LATER)
    assert adjustments(store, march(16, 22)) == [(6, -2, -3)]


def test_a_closed_period_refuses_rules_until_it_is_reopened_with_a_reason(store):
    work(store, 10)
    close(store, march(2, 8))
    for refused in (
        lambda: change_settings(store, None, date(2026, 3, 2), daily_overtime_hours=8),
        lambda: close(store, march(8, 9)),
        lambda: periods.reopen(store, None, "Grace", " ", LATER),
    ):
        with pytest.raises(UserError):
            refused()
    periods.reopen(store, None, "Grace", "Wrong rules", LATER)
    change_settings(store, None, date(2026, 3, 2), daily_overtime_hours=8)
    assert figures(store) == (8, 2, 0)


def test_the_end_of_a_night_that_arrives_after_the_closing_is_an_adjustment(store):
    record(store, "08 22:00 in")
    close(store, march(2, 8))
    record(store, "09 06:00 out")
    assert adjustments(store, march(9, 15)) == [(8, 8, 0)]


def test_a_manager_sees_and_signs_for_their_own_departments_only(store):
    save_person(store, Person("8", "Bo", "Ops"))
    work(store, 8)
    work(store, 8, person_id="8")
    store.operator = Operator("m", "Mo", Role.MANAGER, ("Sales",))
    assert [row.person.id for row in timesheet(store, march(), LATER).rows] == ["007"]
    correct(store, standing(store, march(), "007")[0], None, "Somebody else", "Mistake", LATER)
    assert history(store, march())[0].correction.author == "Mo"
    with pytest.raises(NotAllowed):
        correct(store, standing(store, march(), "8")[0], None, "", "Mistake", LATER)
    with pytest.raises(NotAllowed):
        close(store, march())


def test_the_suggested_fix_for_a_missed_punch_is_the_usual_time(store):
    times = [f"{day:02} {time}" for day in range(2, 7) for time in ("08:55", "17:05")]
    record(store, *times[1:])
    (stay,) = fixes.exceptions(store, march(), LATER)
    assert stay.flag is Flag.NO_CHECK_IN
    fixes.apply(store, fixes.suggest(store, stay, LATER)[0], "Grace", LATER)
    assert figures(store)[0] == pytest.approx(5 * (8 + 1 / 6))


def test_closing_the_stay_of_someone_on_site_pays_it_until_now(store):
    record(store, "02 09:00")
    assert fixes.close_open_stay(store, "007", at("02 11:00"))
    assert not fixes.close_open_stay(store, "007", at("02 11:30"))
    assert outline(store) == [(2, 2, None)]


@pytest.mark.parametrize(
    ("kind", "anchor", "expected"),
    [
        ("weekly", "", (16, 22)),
        ("biweekly", "2026-01-08", (5, 18)),
        ("semimonthly", "", (16, 31)),
        ("monthly", "", (1, 31)),
    ],
)
def test_pay_periods_are_counted_from_their_anchor(kind, anchor, expected):
    rules = Settings(pay_period=kind, period_anchor=anchor)
    assert periods.period_around(date(2026, 3, 18), rules) == march(*expected)
