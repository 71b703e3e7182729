import csv
import io

import openpyxl
import pytest

from facedesk.core.hours.corrections import correct, manual_punch, standing
from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction
from facedesk.core.site.opening import open_store
from support.attendance import LATER, at, march, record

WEEK = ("--from", "2026-03-02", "--to", "2026-03-08")
NEXT = ("--from", "2026-03-09", "--to", "2026-03-15")


@pytest.fixture
def store(facedesk, folders):
    """Ten hours on Monday, under daily overtime, and four hours' sick leave on Tuesday."""
    for setting in (("timezone", "UTC"), ("daily_overtime_hours", "8")):
        facedesk("config", "set", *setting)
    with open_store(folders.data) as store:
        save_person(store, Person("007", "Ada x;=1+1", payroll_id="HR-7"))
        record(store, "02 08:00 in", "02 18:00 out")
        day = ("--from", "2026-03-03", "--to", "2026-03-03")
        assert facedesk("leave", "add", "007", *day, "--kind", "sick", "--hours", "4").status == 0
        yield store


def table(text):
    return list(csv.reader(io.StringIO(text)))


def test_closing_freezes_the_figures_and_needs_yes_while_exceptions_are_open(facedesk, store):
    record(store, "04 08:00 in")
    (row,) = facedesk("timesheet", *WEEK, "--json").records
    keys = ("person", "regular", "overtime", "double", "holiday", "leave", "to_check")
    assert [row[key] for key in keys] == ["007", 8, 2, 0, 0, 4, 1]
    assert facedesk("period", "close", *WEEK).status == 2
    assert facedesk("period", "close", *WEEK, "--yes", "--by", "Grace").status == 0
    record(store, "04 12:00 out")
    assert facedesk("timesheet", *WEEK, "--json").records == [row]
    assert facedesk("timesheet", *NEXT, "--json").records[0]["adjustment"] == 4
    assert facedesk("period", "reopen").status == 2
    assert facedesk("period", "reopen", "--reason", "Not paid yet").status == 0
    assert facedesk("timesheet", *WEEK, "--json").records[0]["regular"] == 12
    (listed,) = facedesk("period", "list", "--json").records
    assert (listed["approver"], listed["state"]) == ("Grace", "reopened")


def test_each_payroll_layout_carries_the_hours_by_kind(facedesk, store, tmp_path):
    def export(kind):
        return facedesk("timesheet", *WEEK, "--format", kind).out

    assert export("csv").endswith("HR-7,8.00,2.00,0.00,0.00,4.00,14.00,0,4.00\r\n")
    assert table(export("gusto"))[1][2:] == ["HR-7", "8.00", "2.00", "0.00", "0.00", "0.00", "4.00"]
    assert [row[2:] for row in table(export("adp"))[1:]] == [
        ["HR-7", "8.00", "2.00", "", ""],
        ["HR-7", "", "", "S", "4.00"],
    ]
    assert "Overtime\t2:00" in export("quickbooks")
    facedesk("timesheet", *WEEK, "-o", tmp_path / "out.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert row[:6] == ("007", "Ada x;=1+1", None, "HR-7", 8, 2)
    assert table(facedesk("report", *WEEK, "--format", "frappe").out)[1][0] == "HR-7"


@pytest.mark.parametrize(
    "export", ["report csv", "report odoo", "timesheet csv", "timesheet gusto"]
)
def test_no_part_of_a_name_is_a_formula_where_the_separator_is_a_semicolon(facedesk, store, export):
    command, kind = export.split()
    assert "x;'=1+1" in facedesk(command, *WEEK, "--format", kind).out


def test_odoo_ids_survive_corrections(facedesk, store, tmp_path):
    def ids():
        facedesk("report", *WEEK, "--format", "odoo", "-o", tmp_path / "odoo.csv")
        return [row[0] for row in table((tmp_path / "odoo.csv").read_text("utf-8"))]

    heading, first = ids()
    assert heading == "\ufeffid"
    earlier = manual_punch("007", at("02 07:30"), "UTC", Direction.IN, LATER)
    correct(store, standing(store, march(), "007")[0], earlier, "Grace", "Came early", LATER)
    record(store, "02 04:00 in", "02 05:00 out")
    assert ids()[2] == first != ids()[1]
