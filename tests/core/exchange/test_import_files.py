"""Files as people really save them give the same result as clean ones, or a message."""

from datetime import date, datetime, time, timedelta
from math import isnan
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from facedesk.core.exchange.reading.tables import LARGEST_FILE, UnclearEncoding
from facedesk.core.exchange.reading.times import (
    DateOrder,
    Times,
    UnclearDates,
    date_order,
    read_time,
)
from facedesk.core.records.person import Person
from facedesk.core.system.errors import UserError
from support.attendance import at

CLEAN = "id,name,department\n007,João Núñez,Sales\n8,Zoë Müller,\n"
PEOPLE = [Person("007", "João Núñez", "Sales"), Person("8", "Zoë Müller")]
CHICAGO = ZoneInfo("America/Chicago")


@pytest.fixture
def workbook(tmp_path):
    def save(*sheets):
        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = book.create_sheet(f"S{number}")
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def people_in(read):
    return lambda file, **choices: [edit.new for edit in read("roster", file, **choices).plan]


@pytest.fixture
def punches_in(read, load):
    load("roster", CLEAN)
    return lambda file: [change.detail for change in read("punches", file).changes]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n,,\n", ",,\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Staff list, March\n\n" + CLEAN,
        CLEAN.replace("8,", "id,name,department\n8,"),
        CLEAN.replace("007", '"=""007"""').replace("João Núñez", "Joa\u0303o\u00a0 Núñez "),
        CLEAN.replace("id,name,department", "Employee #,Full Name,DEPT."),
        "Team,Surname,First name,Staff No.\nSales,Núñez,João,007\n,Müller,Zoë,8",
        "ID,Employee ID,Employee,Department\n1,007,João Núñez,Sales\n2,8,Zoë Müller\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(people_in, content):
    assert people_in(content) == PEOPLE


def test_utf8_is_never_mistaken_for_a_code_page(people_in):
    names = ["O'Brien", "Иван", "<b>x</b>"]
    rows = "".join(f"{number},{name}\n" for number, name in enumerate(names))
    assert [person.name for person in people_in(f"id,name\n{rows}")] == names


def test_a_guessed_encoding_and_unused_columns_are_noted(read):
    notes = read("roster", "id,name,age\n1,José,30".encode("cp1252")).notes
    assert '"age"' in notes[0]
    assert "cp1252" in notes[1]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Ayşe Yılmaz", "cp1254"), ("Łukasz Wałęsa", "cp1250"), ("Иван Петров", "cp1251")],  # noqa: RUF001
)
def test_another_code_page_is_the_pcs_own_or_is_asked_for(people_in, monkeypatch, name, encoding):
    content = f"id,name\n1,{name}".encode(encoding)
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    with pytest.raises(UnclearEncoding):
        people_in(content)
    assert people_in(content, encoding=encoding) == [Person("1", name)]
    monkeypatch.setattr("locale.getencoding", lambda: encoding)
    assert people_in(content) == [Person("1", name)]


def test_western_names_raise_no_question(people_in, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    names = ["Conceição Araújo", "Mª Iñaki Peña", "Søren Sæther", "Zoë Lebœuf", "JÖRG ÄÄRI"]
    rows = "".join(f"{number},{name}\n" for number, name in enumerate(names))
    assert [person.name for person in people_in(f"id,name\n{rows}".encode("cp1252"))] == names


@pytest.mark.parametrize("cell", ["XFD1048576", "J1000000", "XFD5000"])
def test_one_far_off_cell_is_refused_before_room_is_made_for_it(read, workbook, monkeypatch, cell):
    path = workbook([["id", "name"], [1, "Ada"]])
    book = openpyxl.load_workbook(path)
    book["S0"][cell] = "x"
    book.save(path)
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    with pytest.raises(UserError, match="spans too many cells"):
        read("roster", path)


@pytest.mark.parametrize("gap", [1, 1_000_000])
def test_an_ods_file_is_read_unless_a_cell_is_far_off(read, people_in, tmp_path, gap):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    blank = '<table:table-cell table:number-columns-repeated="1000"/>'
    row = f"<table:table-row>{cell}{cell}{blank}</table:table-row>"
    empty = f'<table:table-row table:number-rows-repeated="{gap}">{blank}</table:table-row>'
    rows = row.format("id", "name") + empty + row.format("1", "Ada")
    path = tmp_path / "book.ods"
    with ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    if gap == 1:
        assert people_in(path) == [Person("1", "Ada")]
    else:
        with pytest.raises(UserError, match="spans too many cells"):
            read("roster", path)


def test_excel_numbers_stay_ids_and_rows_keep_their_numbers(read, workbook):
    rows = [["Staff"], [], [None, "ID", "Name"], [None, "007", "Ada"], [None, 8, "Bo"]]
    path = workbook([["Cover"]], [*rows, [None, 9, "#N/A"]], rows)
    changes = read("roster", path).changes
    assert [(change.row, change.person_id) for change in changes] == [
        (4, "007"),
        (5, "8"),
        (6, "9"),
    ]
    assert "#N/A" in changes[2].detail
    assert read("roster", path).notes == ['Sheet "S1" was read, and sheet "S2" was not.']


def test_a_cell_merged_down_counts_for_every_row(people_in, workbook):
    path = workbook([["id", "name", "team"], [1, "Ada", "Sales"], [2, "Bo"], [3, "Cy"]])
    book = openpyxl.load_workbook(path)
    book["S0"].merge_cells("C2:C3")
    book.save(path)
    assert [person.department for person in people_in(path)] == ["Sales", "Sales", ""]


def test_excel_times_in_one_column_or_two(punches_in, workbook):
    morning, midnight = (at(text).replace(tzinfo=None) for text in ("02 09:00", "03 00:00"))
    expected = ["2026-03-02 09:00:00+00:00 in", "2026-03-03 00:00:00+00:00 out"]
    one = [["id", "time", "In/Out"], [8, morning, "Clock In"], [8, midnight, "C/Out"]]
    two = [["User ID", "Date", "Time", "Log Type"], [8, morning.date(), time(9), "IN"]]
    assert punches_in(workbook(one)) == expected
    assert punches_in(workbook([*two, [8, midnight, time(0), "checked-out"]])) == expected


def test_a_date_with_no_time_is_not_taken_for_midnight(punches_in, workbook):
    (detail,) = punches_in(workbook([["id", "time"], [8, date(2026, 3, 2)]]))
    assert "time of day" in detail


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,Smith, John,Sales", "more cells"),
        ("1.23457E+11,Ada,", "rounded"),
        ("Total,12,", "totals"),
        (",Ada,", "ID is missing"),
        ("1,,", "Name is missing"),
        ("1,\x1b[31mAda,", "cannot be shown"),
        (f"1,{'a' * 201},", "longer than"),
    ],
)
def test_a_doubtful_row_is_refused_and_the_rest_go_on(read, row, cause):
    refused, fine = read("roster", f"id,name,department\n{row}\n2,Bo,").changes
    assert (refused.outcome, fine.outcome) == ("refused", "added")
    assert cause in refused.detail


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "empty"),
        ("007,Ada\n", "a.csv", 'no column for "id".*"007", "Ada"'),
        ("id,name,name\n1,a,b", "a.csv", "Two columns"),
        ('id,name\n1,"Ada\n2,Bo\n', "a.csv", "Row 2 opens a quotation mark"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "a.csv", "not text"),
        (b"PK\x03\x04 cut short", "a.xlsx", "damaged"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(read, saved, content, name, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read("roster", saved(content, name))


def test_a_missing_or_oversized_file_is_refused(read, tmp_path):
    path = tmp_path / "huge.csv"
    with pytest.raises(UserError, match="cannot be read"):
        read("roster", path)
    with path.open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(UserError, match="larger than 64 MB"):
        read("roster", path)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14 17:05", "2026-03-14T17:05:00", "2026/3/14 17:05:00.250", "20260314T170500"),
        *("14/03/2026 17:05", "14.03.2026, 17.05", "14-03-2026 17h05", "3/14/2026 5:05 PM"),
        *("14 Mar 2026 17:05", "Saturday, March 14th, 2026 at 5:05 p.m.", "14-Mar-26 17:05"),
        *("Sat 2026-03-14 17:05", "2026年3月14日 17:05", "46095.711805556", "1773525900"),
        *("2026-03-14T22:05:00Z", "2026-03-14 23:05+01:00", "2026-03-14 17:05:00 -0500"),
        "2026-03-14 22:05 UTC",
    ],
)
def test_spellings_of_one_moment(text):
    moment = read_time(text, CHICAGO, date_order([(2, text)]))
    assert moment.replace(microsecond=0) == datetime(2026, 3, 14, 17, 5, tzinfo=CHICAGO)


@pytest.mark.parametrize(
    "text",
    [
        *("", "soon", "17:05", "14 Mar 17:05", "March 2026 17:05", "14/03 17:05", "2026-03-14"),
        *("2026-02-30 09:00", "2026-03-14 25:00", "2026-03-14 17:05 EST", "2026-03-14 13:05 pm"),
        *("0001-01-01 00:00", "9" * 400 + " 09:00"),
    ],
)
def test_nothing_missing_from_a_time_is_filled_in(text):
    with pytest.raises(UserError, match="not a date with a time"):
        read_time(text, CHICAGO, None)


@pytest.mark.parametrize("hours", ["06:00-14:00", "06:00-10:00", "09:00 - 17:00", "6:00am-2:00pm"])
def test_a_span_of_hours_is_not_a_time_with_an_offset(punches_in, hours):
    for day in ("2026-03-14", "14/03/2026"):
        for content in (f"id,time\n8,{day} {hours}", f"id,date,time\n8,{day},{hours}"):
            assert "holds two times" in punches_in(content)[0]


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %I:%M %p", "%Y-%m-%dT%H:%M"])
def test_a_column_read_at_once_agrees_with_its_cells_around_a_clock_change(spelling):
    walls = [at("07 00:00") + timedelta(minutes=37 * step) for step in range(120)]
    cells = [wall.strftime(spelling) for wall in walls]
    read = Times(CHICAGO, DateOrder.DAY_FIRST).read_plain(cells, [""] * len(cells))
    for wall, seconds in zip(walls, read, strict=True):
        assert (
            isnan(seconds) if wall.day == 8 else seconds == wall.replace(tzinfo=CHICAGO).timestamp()
        )


def test_a_year_of_two_digits_is_proved_by_the_file_or_asked():
    with pytest.raises(UnclearDates, match="2002-11-26 / 2026-11-02"):
        date_order([(2, "26-11-02 09:00")])
    assert date_order([(2, "26-11-02 09:00"), (3, "26-11-03 09:00")]) is DateOrder.YEAR_FIRST
    assert date_order([(2, "16/03/26"), (3, "17/03/26")]) is DateOrder.DAY_FIRST


def test_day_or_month_first_is_proved_by_the_file_or_asked():
    assert date_order([(2, "02/03/2026 09:00"), (3, "13/03/2026 09:00")]) is DateOrder.DAY_FIRST
    assert date_order([(2, "03/03/2026 09:00"), (3, "2026-03-02 09.10.11")]) is None
    with pytest.raises(UnclearDates, match='"02/03/2026" in row 2 could be'):
        date_order([(2, "02/03/2026 09:00")])
    with pytest.raises(UnclearDates, match="mixed"):
        date_order([(2, "13/03/2026 09:00"), (3, "03/13/2026 09:00")])


def test_a_local_time_that_occurs_twice_or_never_gets_a_message():
    with pytest.raises(UserError, match=r"twice.*01:30:00-05:00 or .*01:30:00-06:00"):
        read_time("2026-11-01 01:30", CHICAGO, None)
    with pytest.raises(UserError, match="does not exist"):
        read_time("2026-03-08 02:30", CHICAGO, None)
