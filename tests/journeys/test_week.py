"""A week at the desk, from enrolling to payroll. Chicago's clocks go forward on its last night."""

import csv
from functools import partial

import openpyxl
import pytest
from PySide6.QtWidgets import QTableView

from facedesk.core.people.pins import set_pin
from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from facedesk.core.site.settings import change_settings
from support.attendance import at
from support.desk import pause
from support.qt import answering, cells, click, fill, visible

ZONE = "America/Chicago"
ADA, NOOR, BO = "007", "21", "35"
FACES = {ADA: 5, NOOR: 10}

# Who, the day of March they came, when, and when they left. Bo has no face on file.
# The two faces take turns: one seen twice within a few real seconds would be a single visit.
ROTA = [
    (ADA, 2, "08:58", "17:04"),
    (NOOR, 2, "12:00", "20:11"),
    (ADA, 3, "09:02", "17:30"),
    (NOOR, 3, "18:30", "07:10"),
    (ADA, 4, "06:45", "15:20"),
    (BO, 6, "09:00", "12:00"),
    (BO, 6, "12:45", "17:07"),
    (NOOR, 7, "22:00", "06:00"),
    (ADA, 8, "05:50", "14:05"),
]
FORGOTTEN = (ADA, 3, "17:30")


def minutes_by_hand():
    """Each shift's minutes by the wall clock, less the hour that Saturday night never had."""
    worked = []
    for person_id, day, came, left in ROTA:
        start, end = (60 * int(time[:2]) + int(time[3:]) for time in (came, left))
        worked.append((person_id, f"2026-03-{day:02}", (end - start) % 1440 - 60 * (day == 7)))
    return sorted(worked)


def punches(first, last):
    """The rota's comings and goings on some days, in order."""
    events = []
    for person_id, day, came, left in ROTA:
        events.append((day, came, person_id, "in"))
        if (person_id, day, left) != FORGOTTEN:
            events.append((day + (left < came), left, person_id, "out"))
    return sorted(event for event in events if first <= event[0] <= last)


def play(desk, events):
    for day, time, person_id, direction in events:
        desk.clock.time = at(f"{day:02} {time}", ZONE)
        if person_id in FACES:
            desk.step_up(FACES[person_id], photo=1 + day % 2)
        else:
            desk.use_pin(person_id, "4826")
        if "Which is it?" in desk.card():
            desk.click("Arriving" if direction == "in" else "Leaving")
        assert f"Checked {direction} at {time}" in desk.card()
        desk.step_away()


def visit(desk, time, action):
    desk.clock.time = at(time, ZONE)
    desk.click("Visitor")
    desk.fill("Your name", "Dana White")
    desk.fill("Who are you visiting?", "Ada Okafor")
    desk.click(action)
    assert "Dana White" in desk.card()
    desk.step_away()


def open_view(desk, name):
    desk.click(name)
    desk.wait_until(lambda: not desk.window.context.jobs.busy)
    return visible(desk.window, QTableView)[0]


def add_the_check_out(dialog):
    fill(dialog, "Time", FORGOTTEN[2])
    fill(dialog, "Reason", "Forgot to check out")
    fill(dialog, "Your name", "Grace")
    click(dialog, "Save")


def press(*buttons):
    return lambda dialog: [click(dialog, text) for text in buttons]


def export(desk, kind, path):
    with answering(press(kind, "Export"), path):
        desk.click("Export")
        desk.wait_until(lambda: not desk.window.context.jobs.busy)


def first_half(desk):
    for person_id, name in ((ADA, "Ada Okafor"), (NOOR, "Noor Haddad")):
        desk.step_up(FACES[person_id])
        desk.enroll(name, person_id)
        desk.step_away()
        desk.click("Someone new")
    desk.click("Check-in")
    play(desk, punches(2, 3))


def second_half(desk, folder):
    play(desk, punches(4, 4))
    pause(2100)  # Or it would be Ada, who has just checked out, pressing Visitor.
    visit(desk, "05 10:00", "Sign in")
    visit(desk, "05 11:15", "Sign out")
    pause(2100)  # Or Noor would seem to be looking up from the visitors' form.
    play(desk, punches(5, 8))

    desk.click("Attendance")
    desk.sees("need checking: 1")
    shifts = open_view(desk, "Shifts")
    assert cells(shifts)[0] == [
        "Ada Okafor",
        ADA,
        "Tue, 3 Mar 2026",
        "09:02",
        "",
        "",
        "No check-out",
    ]
    shifts.selectRow(0)
    with answering(press("Add punch", "Done"), add_the_check_out):
        desk.click("Correct")
    desk.sees("To check: 0")
    assert cells(open_view(desk, "History"))[0][1:4] == [
        "Added: Out 3 Mar 17:30",
        "Forgot to check out",
        "Grace",
    ]
    assert cells(open_view(desk, "Visitors")) == [
        ["Dana White", "Ada Okafor", "5 Mar 2026 10:00", "5 Mar 2026 11:15"]
    ]
    export(desk, "CSV", folder / "week.csv")
    export(desk, "Excel workbook", folder / "week.xlsx")
    export(desk, "Punches, for another desk", folder / "punches.csv")


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_exported_hours_equal_hours_worked_out_by_hand(site, desk, tmp_path):
    change_settings(site, timezone=ZONE, region="GB")
    save_person(site, Person(BO, "Bo Larsen"))
    set_pin(site, BO, "4826")

    desk.run(partial(first_half, desk))  # Noor's night shift outlasts this run of the app.
    desk.run(partial(second_half, desk, tmp_path))

    worked = minutes_by_hand()
    exported = rows_of(tmp_path / "week.csv")
    assert sorted((r["ID"], r["Date"], r["Hours (h:mm)"], r["Hours"]) for r in exported) == [
        (who, day, f"{minutes // 60}:{minutes % 60:02}", f"{minutes / 60:.2f}")
        for who, day, minutes in worked
    ]
    assert not any(row["Flag"] for row in exported)
    _, *totals = openpyxl.load_workbook(tmp_path / "week.xlsx")["Totals"].values
    assert {row[0]: row[3] for row in totals} == pytest.approx(
        {person: sum(m for who, _, m in worked if who == person) / 60 for person in (ADA, NOOR, BO)}
    )
    methods = {(row["id"], row["method"]) for row in rows_of(tmp_path / "punches.csv")}
    assert methods == {(ADA, "face"), (ADA, "manual"), (NOOR, "face"), (BO, "pin")}
