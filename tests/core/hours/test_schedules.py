from datetime import date

import pytest

from facedesk.core.records.schedule import Expected
from facedesk.core.system.errors import UserError


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Mon-Fri 09:00-17:00", "Mon-Fri 09:00-17:00"),
        ("M-F 8-5", "Mon-Fri 08:00-17:00"),
        ("8-5 M-F", "Mon-Fri 08:00-17:00"),
        ("monday to friday 9am - 5:30 PM", "Mon-Fri 09:00-17:30"),
        ("weekdays 10pm-6am", "Mon-Fri 22:00-06:00"),
        ("Fri-Mon 22:00-06:00", "Mon,Fri,Sat,Sun 22:00-06:00"),
        ("Tue, Thu 8.30-12 from 2026-03-02", "Tue,Thu 08:30-12:00 from 2026-03-02"),
        ("Sat 12pm-12am", "Sat 12:00-00:00"),
        ("Mon 20:00-10:00", "Mon 20:00-10:00"),
        ("M-F 8-12, 1-5", "Mon-Fri 08:00-12:00, 13:00-17:00"),
        ("MWF 9a-1p; TTh 2-10", "Mon,Wed,Fri 09:00-13:00; Tue,Thu 14:00-22:00"),
        ("M-Th 7-5:30, F off", "Mon-Thu 07:00-17:30"),
        ("Lun-Vie 0800-1700", "Mon-Fri 08:00-17:00"),
        ("4 on 4 off 7-7 from 2026-03-02", "4x 07:00-19:00; 4x off from 2026-03-02"),
        (
            "week 1: M-F 6-14; week 2: M-F 14-22 from 2026-03-04",
            "Week 1: Mon-Fri 06:00-14:00; Week 2: Mon-Fri 14:00-22:00 from 2026-03-04",
        ),
    ],
)
def test_expected_hours_are_read_as_typed_and_survive_storage(typed, stored):
    assert str(Expected.parse(typed)) == stored
    assert Expected.parse(stored) == Expected.parse(typed)


@pytest.mark.parametrize(
    "typed",
    ["T 9-5", "09:00-17:00", "Mon 25:00-26", "varies", "4 on 4 off 7-7", "M-F 9-5, Fri 9-12"],
)
def test_unclear_hours_are_not_guessed(typed):
    with pytest.raises(UserError, match="Mon-Fri 09:00-17:00"):
        Expected.parse(typed)


def test_rotations_turn_from_their_first_day():
    days = Expected.parse("2x 07:00-19:00; 1x 19:00-07:00; 2x off from 2026-03-04")
    starts = [[start // 60 for start, _ in days.on(date(2026, 3, n))] for n in range(3, 11)]
    assert starts == [[], [7], [7], [19], [], [], [7], [7]]
    weeks = Expected.parse("Week 1: M-F 6-14; Week 2: M-F 14-22 from 2026-03-04")
    assert [weeks.on(date(2026, 3, n))[0][0] // 60 for n in (6, 9, 16)] == [6, 14, 6]
