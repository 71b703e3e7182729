import csv

import pytest
from PySide6.QtWidgets import QComboBox, QTableView

from facedesk.core.checkin.recording import check_in
from facedesk.core.checkin.visitors import sign_in
from facedesk.core.people.roster import all_people, save_person
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method
from facedesk.core.records.schedule import Expected
from facedesk.core.site import audit
from facedesk.gui.pages.attendance.page import AttendancePage
from facedesk.gui.pages.importing.dialog import import_roster
from support.attendance import at, march, outline, record
from support.qt import answering, button, cells, click, fill, visible, words


@pytest.fixture
def settle(qtbot, context):
    return lambda: qtbot.waitUntil(lambda: not context.jobs.busy, timeout=20_000)


@pytest.fixture
def page(qtbot, context, clock, settle):
    """Wednesday noon. Ada forgot Tuesday's check-out and is late today; Bo worked on Monday."""
    clock.time = at("04 12:00")
    hours = Expected.parse("Mon-Fri 09:00-17:00")
    save_person(context.store, Person("007", "Ada", "Sales", True, hours))
    save_person(context.store, Person("8", "<b>Bo</b>", "Ops"))
    record(context.store, "02 09:00 in", "02 17:00 out", "03 09:00 in", "04 09:20 in")
    record(context.store, "02 10:00 in", "02 14:30 out", person_id="8")
    sign_in(context.store, "Dana", "Ada", at("04 11:00"))
    context.refresh()
    page = AttendancePage(context)
    qtbot.addWidget(page)
    page.show()
    settle()
    return page


def table(root):
    return visible(root, QTableView)[0]


def sign(dialog, action, time=None):
    if time:
        fill(dialog, "Time", time)
    fill(dialog, "Reason", "Asked her")
    fill(dialog, "Your name", "Grace")
    click(dialog, action)


def test_today_shows_who_is_in_and_follows_the_desk(page, context, settle):
    assert "On site\n2\nCame today\n1\nLate\n1\nAbsent\n0" in words(page)
    assert cells(table(page)) == [["Dana", "Visiting Ada", "11:00"], ["Ada", "Sales", "09:20"]]
    check_in(context.store, "8", Method.PIN, context.now())
    context.refresh()
    settle()
    assert page.today.chart.counts == {9: 1, 12: 1}
    assert ["<b>Bo</b>", "Ops", "12:00"] in cells(table(page))


def test_review_leads_to_the_exceptions_first(page, settle):
    assert "need checking: 1" in words(page)
    click(page, "Review")
    settle()
    assert [row[-1] for row in cells(table(page))] == ["No check-out", "Late by 20 min", "", ""]


def test_totals_narrow_by_dates_name_and_department(page, settle):
    click(page, "Totals")
    settle()
    assert "Hours: 12.50 (12:30)" in words(page)
    fill(page, "Name or ID", "bo")
    assert [row[:6] for row in cells(table(page))] == [
        ["<b>Bo</b>", "8", "Ops", "1", "4.50", "4:30"]
    ]
    fill(page, "Name or ID", "")
    department = next(c for c in visible(page, QComboBox) if c.accessibleName() == "Department")
    department.setCurrentText("Sales")
    page.filters.choose(march(2, 2))
    settle()
    assert [row[:5] for row in cells(table(page))] == [["Ada", "007", "Sales", "1", "8.00"]]


def test_adding_changing_and_voiding_show_in_the_history(page, context, settle):
    def amend(day):
        click(day, "Add punch")
        table(day).selectRow(1)
        click(day, "Change")
        assert outline(context.store, march(3, 3)) == [(3, 9, None)]
        table(day).selectRow(1)
        click(day, "Void")
        click(day, "Done")

    def add(dialog):
        sign(dialog, "Save")
        assert "Time is missing" in words(dialog)
        sign(dialog, "Save", "5:30 pm")

    click(page, "Shifts")
    settle()
    table(page).selectRow(0)
    with answering(amend, add, lambda d: sign(d, "Save", "18:00"), lambda d: sign(d, "Void")):
        click(page, "Correct")
    click(page, "History")
    settle()
    assert [row[1:] for row in cells(table(page))] == [
        [change, "Asked her", "Grace", "04 Mar 2026 12:00"]
        for change in (
            "Voided: Out 03 Mar 18:00",
            "Out 03 Mar 17:30 → Out 18:00",
            "Added: Out 03 Mar 17:30",
        )
    ]


def test_a_punch_can_be_added_for_someone_found_by_name(page, settle):
    def add(dialog):
        fill(dialog, "Person", "bo")
        assert "<b>Bo</b> (8)" in words(dialog)
        sign(dialog, "Save", "08:00")

    with answering(add):
        click(page, "Add punch")
    settle()
    assert ["<b>Bo</b>", "Ops", "08:00"] in cells(table(page))


def test_export_writes_what_is_shown_after_a_warning(page, settle, tmp_path):
    def choose_csv(dialog):
        click(dialog, "CSV")
        click(dialog, "Export")

    click(page, "Shifts")
    assert not button(page, "Export").isEnabled()
    settle()
    fill(page, "Name or ID", "007")
    with answering(choose_csv, tmp_path / "out.csv") as said:
        click(page, "Export")
        settle()
    assert "need checking: 1" in said[0]
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["ID"], row["Hours"]) for row in rows] == [
        ("007", h) for h in ("8.00", "0.00", "0.00")
    ]


def test_a_pdf_is_drawn_off_the_gui_thread(page, settle, tmp_path):
    def choose_pdf(dialog):
        click(dialog, "PDF")
        click(dialog, "Export")

    with answering(choose_pdf, tmp_path / "out.pdf"):
        click(page, "Export")
        settle()
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


def test_the_roll_call_can_be_saved(page, context, tmp_path):
    with answering("Save as PDF", tmp_path / "roll.pdf") as said:
        click(page, "Roll call")
    assert "People on site: 1\nVisitors: 1" in said[0]
    assert (tmp_path / "roll.pdf").read_bytes().startswith(b"%PDF")
    assert audit.entries(context.store)[0].action == "roll_call_exported"


def test_a_visitor_can_be_signed_out_and_erased(page, settle):
    click(page, "Visitors")
    settle()
    table(page).selectRow(0)
    click(page, "Sign out")
    settle()
    assert cells(table(page)) == [["Dana", "Ada", "04 Mar 2026 11:00", "04 Mar 2026 12:00"]]
    table(page).selectRow(0)
    with answering("Erase"):
        click(page, "Erase")
    settle()
    assert cells(table(page)) == []


def test_a_roster_is_saved_only_when_the_preview_is_accepted(page, context, settle, tmp_path):
    path = tmp_path / "roster.csv"
    path.write_text("id,name\n9,Cy")
    for answer, people in (("Cancel", 2), ("Import", 3)):
        with answering(path, answer):
            import_roster(page, context)
            settle()
        assert len(list(all_people(context.store))) == people
