import csv
import io
import os
import subprocess
import sys
from datetime import timedelta

import openpyxl
import pytest

from facedesk.core.site import audit
from facedesk.core.site.opening import open_store
from support.attendance import at

NAMES = ["李娜", "محمد", "O'Brien", "<b>x</b>", "=1+1"]
MARCH = ("report", "--from", "2026-03-01", "--to", "2026-03-31")


@pytest.fixture
def load(facedesk, tmp_path):
    def run(command, *rows, options=()):
        path = tmp_path / f"{command}.csv"
        path.write_text("\n".join(rows), "utf-8")
        return facedesk(command, "import", path, "--json", *options)

    facedesk("config", "set", "timezone", "America/Chicago")
    return run


@pytest.fixture
def site(load):
    """Five people with awkward names. The first works a night, and forgets a check-out."""
    load("people", "id,name", *(f"00{number},{name}" for number, name in enumerate(NAMES)))
    days = (f"00{number},2026-03-02 {time}" for number in range(1, 5) for time in ("9:00", "17:00"))
    night = ("000,2026-03-02 18:30", "000,2026-03-03 07:10", "000,2026-03-05 09:00")
    assert load("punches", "id,time", *night, *days).status == 0


def table(text):
    return list(csv.reader(io.StringIO(text)))


def test_roster_keeps_zeros_reports_each_row_and_allows_namesakes(facedesk, load):
    rows = ("id,name,department", "007,Sam Lee,", "8,Sam Lee,Ops", "007,Other,", "8,Sam Lee,Ops")
    result = load("people", *rows)
    assert result.status == 1
    assert [(row["row"], row["id"], row["outcome"]) for row in result.records] == [
        (2, "007", "added"),
        (3, "8", "added"),
        (4, "007", "refused"),
        (5, "8", "repeated"),
    ]
    listed = facedesk("people", "list", "--json").records
    assert [(row["id"], row["name"], row["department"]) for row in listed] == [
        ("007", "Sam Lee", ""),
        ("8", "Sam Lee", "Ops"),
    ]


def test_the_same_files_imported_twice_change_nothing(facedesk, site, tmp_path, folders):
    def dump():
        with open_store(folders.data) as store:
            return list(store.db.iterdump())

    before = dump()
    for command in ("people", "punches"):
        result = facedesk(command, "import", tmp_path / f"{command}.csv", "--json")
        assert (result.status, {row["outcome"] for row in result.records}) == (0, {"unchanged"})
    assert dump() == before


def test_unclear_dates_stop_the_import_until_the_order_is_given(facedesk, load):
    load("people", "id,name", "1,Ada")
    rows = ("id,time", "1,03/03/2026 09:00", "1,04/03/2026 09:00")
    result = load("punches", *rows)
    assert (result.status, result.out) == (2, "")
    assert "row 3" in result.err
    assert "--dates day-first" in result.err
    load("punches", *rows, options=("--dates", "day-first", "--dry-run"))
    assert facedesk(*MARCH, "--json").records == []
    load("punches", *rows, options=("--dates", "day-first"))
    dates = [row["date"] for row in facedesk(*MARCH, "--json").records]
    assert dates == ["2026-03-03", "2026-03-04"]


def test_report_prints_shifts_with_their_offsets_and_flags(facedesk, site):
    result = facedesk(*MARCH, "--person", "000", "--json")
    keys = ("person", "date", "in", "out", "hours", "flag")
    assert [tuple(row[key] for key in keys) for row in result.records] == [
        (
            "000",
            "2026-03-02",
            "2026-03-02T18:30:00-06:00",
            "2026-03-03T07:10:00-06:00",
            12.6667,
            None,
        ),
        ("000", "2026-03-05", "2026-03-05T09:00:00-06:00", None, 0, "no_check_out"),
    ]
    assert "need checking: 1" in result.err
    assert "07:10 +1 12.67 12:40" in facedesk(*MARCH).out


def test_csv_opens_in_excel_with_names_as_text(facedesk, site, tmp_path):
    facedesk(*MARCH, "-o", tmp_path / "out.CSV")
    content = (tmp_path / "out.CSV").read_bytes()
    assert content.startswith(b"\xef\xbb\xbfID,")
    rows = table(content.decode("utf-8-sig"))[1:]
    assert {row[1] for row in rows} == {*NAMES[:4], "'=1+1"}
    night = ["2026-03-02", "2026-03-02 18:30:00", "2026-03-03 07:10:00", "12.67", "12:40", "", ""]
    assert ["000", "李娜", "", *night] in rows


def test_xlsx_has_real_times_and_text_that_stays_text(facedesk, site, tmp_path):
    facedesk(*MARCH, "-o", tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    for sheet in book:
        names = {(cell.value, cell.data_type) for cell in sheet["B"][1:]}
        assert names == {(name, "s") for name in NAMES}
    night = next(row for row in book["Shifts"].values if row[0] == "000")
    assert night[4:6] == tuple(at(text).replace(tzinfo=None) for text in ("02 18:30", "03 07:10"))
    assert night[6:8] == (pytest.approx(12 + 40 / 60), timedelta(hours=12, minutes=40))
    total = sum(row[3] for row in list(book["Totals"].values)[1:])
    assert total == pytest.approx(4 * 8 + 12 + 40 / 60)


def test_pdf_is_written_with_no_display(site, folders, tmp_path):
    blind = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    command = [sys.executable, "-m", "facedesk.main", "--data", folders.data, *MARCH]
    subprocess.run([*command, "-o", tmp_path / "out.pdf"], env=blind, check=True)
    content = (tmp_path / "out.pdf").read_bytes()
    assert content.startswith(b"%PDF")
    assert content.rstrip().endswith(b"%%EOF")
    assert b"/Font" in content


def test_odoo_gets_closed_shifts_whose_ids_do_not_depend_on_the_range(facedesk, load, site):
    load("people", "id,name", "99,李娜")
    result = facedesk(*MARCH, "--format", "odoo")
    headings, *rows = table(result.out)
    assert headings == ["id", "employee_id", "check_in", "check_out"]
    assert len({row[0] for row in rows}) == 5
    assert rows[-1][1:] == ["李娜", "2026-03-02 18:30:00", "2026-03-03 07:10:00"]
    assert "2 people are called 李娜" in result.err
    one = ("report", "--from", "2026-03-02", "--to", "2026-03-02", "--person", "000")
    assert table(facedesk(*one, "--format", "odoo").out)[1:] == rows[-1:]


def test_frappe_gets_each_punch_once_and_a_warning_about_the_doubled_hour(facedesk, load):
    load("people", "id,name", "007,Ada")
    times = ("2026-10-31 22:00", "2026-10-31 22:01", "2026-11-01 01:30-06:00")
    load("punches", "id,time", *(f"007,{time}" for time in times))
    result = facedesk("report", "--from", "2026-10-31", "--to", "2026-10-31", "--format", "frappe")
    assert table(result.out) == [
        ["Employee", "Time", "Log Type", "Location / Device ID"],
        ["007", "2026-10-31 22:00:00", "IN", "FaceDesk"],
        ["007", "2026-11-01 01:30:00", "OUT", "FaceDesk"],
    ]
    assert "occurs twice" in result.err


def test_exported_punches_are_known_again_on_import(facedesk, site, tmp_path):
    facedesk(*MARCH, "--format", "punches", "-o", tmp_path / "out.csv")
    again = facedesk("punches", "import", tmp_path / "out.csv", "--json").records
    assert [row["outcome"] for row in again] == ["unchanged"] * 11


def test_an_export_is_audited_and_a_failed_one_leaves_nothing(facedesk, site, tmp_path, folders):
    (tmp_path / "out" / "taken.csv").mkdir(parents=True)
    assert facedesk(*MARCH, "-o", tmp_path / "out" / "taken.csv").status == 2
    assert facedesk(*MARCH, "-o", tmp_path / "out" / "fine.csv").status == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["fine.csv", "taken.csv"]
    with open_store(folders.data) as store:
        details = [e.description for e in audit.entries(store) if e.action == "timesheet_exported"]
    assert details == ["csv, 2026-03-01 to 2026-03-31, people: 5"]


def test_an_export_cannot_replace_the_database(facedesk, site, folders):
    assert facedesk(*MARCH, "--format", "csv", "-o", folders.data / "facedesk.db").status == 2
    assert len(facedesk(*MARCH, "--json").records) == 6


def test_the_widest_range_is_answered(facedesk, site):
    result = facedesk("report", "--from", "0001-01-01", "--to", "9999-12-31", "--json")
    assert len(result.records) == 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("report", "--from", "2026-03-02", "--to", "2026-03-01"), "before it begins"),
        (("report", "--from", "01/02/2026", "--to", "2026-03-01"), "2026-03-31"),
        ((*MARCH, "--format", "xlsx"), "needs a file"),
        ((*MARCH, "-o", "out.doc"), "--format"),
        ((*MARCH, "--person", "nobody"), "nobody"),
        ((*MARCH, "--department", "Sails"), "Sails"),
        (("punches", "import", "missing.csv"), "missing.csv"),
    ],
)
def test_a_mistake_gets_a_message(facedesk, load, arguments, cause):
    result = facedesk(*arguments)
    assert result.status == 2
    assert cause in result.err
