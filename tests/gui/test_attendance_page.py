import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QTableView

from facedesk.core.checkin.recording import check_in
from facedesk.core.checkin.visitors import sign_in
from facedesk.core.people.roster import all_people, save_person
from facedesk.core.records.operator import Operator, Role
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method
from facedesk.core.records.schedule import Expected
from facedesk.core.site import audit
from facedesk.core.site.settings import Rulebook, change_settings
from facedesk.gui.pages.attendance.page import AttendancePage
from facedesk.gui.pages.importing.dialog import import_roster
from facedesk.gui.pages.settings.pay import PayRulesDialog
from support.attendance import at, march, outline, record
from support.qt import answering, button, cells, click, fill, visible, words


@pytest.fixture
def settle(qtbot, context):
    return lambda: qtbot.waitUntil(lambda: not context.jobs.busy, timeout=20_000)


@pytest.fixture
def page(qtbot, context, store, clock, settle):
    """Wednesday noon. Ada forgot Tuesday's check-out and is late today; Bo worked on Monday."""
    clock.time = at("04 12:00")
    hours = Expected.parse("Mon-Fri 09:00-17:00")
    save_person(store, Person("007", "Ada", "Sales", True, hours))
    save_person(store, Person("8", "<b>Bo</b>", "Ops"))
    record(store, "02 09:00 in", "02 17:00 out", "03 09:00 in", "04 09:20 in")
    record(store, "02 10:00 in", "02 14:30 out", person_id="8")
    sign_in(store, "Dana", "Ada", at("04 11:00"))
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


def test_today_shows_who_is_in_and_follows_the_desk(page, context, store, settle):
    assert "On site\n2\nCame today\n1\nLate\n1\nAbsent\n0" in words(page)
    assert cells(table(page)) == [["Dana", "Visiting Ada", "11:00"], ["Ada", "Sales", "09:20"]]
    check_in(store, "8", Method.PIN, context.now())
    context.refresh()
    settle()
    assert page.today.chart.counts == {9: 1, 12: 1}
    assert ["<b>Bo</b>", "Ops", "12:00"] in cells(table(page))


def test_each_tile_opens_its_list_of_names(page, qtbot):
    qtbot.keyClick(page.today.tiles[2], Qt.Key.Key_Space)
    assert cells(table(page)) == [["Ada", "Sales", "09:20"]]
    qtbot.mouseClick(page.today.tiles[3], Qt.MouseButton.LeftButton)
    assert cells(table(page)) == []
    assert "Nobody is absent" in words(page)


def test_an_exception_is_settled_with_one_key(page, store, settle, qtbot):
    def accept(dialog):
        fill(dialog, "Your name", "Grace")
        qtbot.waitUntil(lambda: any("17:00" in x.text() for x in visible(dialog, QAbstractButton)))
        qtbot.keyClick(dialog.table, Qt.Key.Key_Return)
        qtbot.waitUntil(lambda: cells(dialog.table) == [])
        click(dialog, "Close")

    assert "need checking: 1" in words(page)
    with answering(accept):
        click(page, "Review")
        settle()
    assert outline(store, march(3, 3)) == [(3, 8, None)]


def test_a_check_out_before_its_check_in_is_questioned(page, store, settle):
    click(page, "Shifts")
    settle()
    table(page).selectRow(0)
    add = lambda day: (click(day, "Add punch"), click(day, "Done"))  # noqa: E731
    with answering(add, lambda dialog: sign(dialog, "Save", "5:30"), "Use 17:30") as said:
        click(page, "Correct")
    assert "Did you mean 17:30?" in said[2]
    assert outline(store, march(3, 3)) == [(3, 8.5, None)]


def test_a_period_is_closed_from_the_timesheet_and_later_changes_show_as_adjustments(
    page, context, store, settle
):
    def approve(dialog):
        fill(dialog, "Your name", "Grace")
        click(dialog, "Approve and close")
        assert not dialog.isVisible(), words(dialog)

    click(page, "Timesheets")
    page.filters.choose(march(2, 3))
    settle()
    assert cells(table(page)) == [["4.50", "4.50", ""], ["8.00", "8.00", "! Check"]]
    with answering(approve) as said:
        click(page, "Close period")
        settle()
    assert "need checking or are not over: 1" in said[0]
    record(store, "03 17:00 out")
    context.refresh()
    settle()
    assert "Grace approved it" in words(page)
    assert cells(table(page))[1][0] == "8.00"
    page.filters.choose(march(4, 4))
    settle()
    assert cells(table(page))[1][:2] == ["8.00", "+8.00"]


def test_leave_is_added_for_the_chosen_cell(page, settle):
    click(page, "Timesheets")
    settle()
    table(page).setCurrentIndex(table(page).model().index(1, 4))

    def add(dialog):
        click(dialog, "Add leave")
        assert not dialog.isVisible(), words(dialog)

    with answering(add):
        click(page, "Leave")
    settle()
    assert cells(table(page))[1][:7] == ["16.00", "8.00", "8.00", "8.00", "! Check", "", "Leave"]


def test_an_arrival_only_site_sees_arrivals_and_who_has_not_come(page, context, store, settle):
    save_person(store, Person("9", "Cy"))
    change_settings(store, context.now(), desk_mode="arrival-only")
    context.refresh()
    assert "Timesheets" not in [x.text() for x in visible(page, QAbstractButton)]
    click(page, "Not seen lately")
    settle()
    assert cells(table(page)) == [["Cy", "9", "", "Never"]]
    assert "Arrivals: 4" in words(page)


def test_reception_sees_today_and_the_roll_call_but_no_hours(page, context, qtbot, settle):
    context.operator = Operator("r", "Rita", Role.RECEPTION)
    qtbot.addWidget(own := AttendancePage(context))
    own.show()
    settle()
    offered = {x.text() for x in visible(own, QAbstractButton)}
    assert offered == {"Today", "Visitors", "Roll call"}


def test_pay_rules_are_saved_for_a_department_from_a_date(page, context, store):
    def choose(dialog):
        for name, choice in (("For", "Sales"), ("Preset", "California")):
            box = next(x for x in visible(dialog, QComboBox) if x.accessibleName() == name)
            box.setCurrentText(choice)
            box.activated.emit(box.currentIndex())
        click(dialog, "Save")

    with answering(choose):
        PayRulesDialog(page, context).ask()
    asked = ((3, "Sales"), (4, "Sales"), (4, "Ops"))
    rules = [Rulebook(store).on(march(day, day).first, whose) for day, whose in asked]
    assert [x.daily_overtime_hours for x in rules] == [0, 8, 0]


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


def test_adding_changing_and_voiding_show_in_the_history(page, context, store, settle):
    def amend(day):
        click(day, "Add punch")
        table(day).selectRow(1)
        click(day, "Change")
        assert outline(store, march(3, 3)) == [(3, 9, None)]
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
        [change, "Asked her", "Grace", "4 Mar 2026 12:00"]
        for change in (
            "Voided: Out 3 Mar 18:00",
            "Out 3 Mar 17:30 → Out 18:00",
            "Added: Out 3 Mar 17:30",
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


def test_the_roll_call_can_be_saved(page, store, settle, tmp_path):
    with answering("Save as PDF", tmp_path / "roll.pdf") as said:
        click(page, "Roll call")
    assert "People on site: 1\nVisitors: 1" in said[0]
    assert (tmp_path / "roll.pdf").read_bytes().startswith(b"%PDF")
    settle()
    assert audit.entries(store)[0].action == "roll_call_exported"


def test_a_visitor_can_be_signed_out_and_erased(page, settle):
    click(page, "Visitors")
    settle()
    table(page).selectRow(0)
    click(page, "Sign out")
    settle()
    assert cells(table(page)) == [["Dana", "Ada", "4 Mar 2026 11:00", "4 Mar 2026 12:00"]]
    table(page).selectRow(0)
    with answering("Erase"):
        click(page, "Erase")
    settle()
    assert cells(table(page)) == []


def test_a_roster_is_saved_only_when_the_preview_is_accepted(
    page, context, store, settle, tmp_path
):
    path = tmp_path / "roster.csv"
    path.write_text("id,name\n9,Cy")
    for answer, people in (("Cancel", 2), ("Import", 3)):
        with answering(path, answer):
            import_roster(page, context)
            settle()
        assert len(list(all_people(store))) == people
