"""Other systems' files are read right with no option, or not at all."""

from datetime import date
from pathlib import Path

import pytest

from facedesk.core.exchange.reading.columns import UnclearColumns
from facedesk.core.people.pins import badge_holder, is_pin_of
from facedesk.core.people.roster import all_people, change_person, get_person
from facedesk.core.system.errors import UserError
from support.attendance import march, outline
from support.site import files_holding

FILES = Path(__file__).parents[2] / "fixtures" / "imports"
DAY = ["41 02 08:00 in", "41 02 16:00 out"]
BARE = ["41 02 08:00", "41 02 16:00"]
LUNCH = ["41 02 08:00 in", "41 02 12:00 break", "41 02 13:00 in", "41 02 17:00 out"]
NIGHT = ["41 02 22:00 in", "41 03 06:00 out"]


@pytest.fixture
def punches(site, load):
    """Import a file, and return what counts as "ID day time direction"."""

    def run(file, refused=0, **choices):
        assert load("punches", file, **choices).counts["refused"] == refused
        rows = site.db.execute(
            "SELECT people.id, strftime('%d %H:%M', time, 'unixepoch'), coalesce(direction, '') "
            "FROM standing_punches JOIN people ON uuid = person ORDER BY 1, time"
        )
        return [" ".join(row).strip() for row in rows]

    load("roster", FILES / "roster.csv")
    return run


def two(template, first=("08:00", 0), second=("16:00", 1)):
    """Fill in a template for a row twice, under the headings that come before it."""
    headings, _, row = template.rpartition("\n")
    return "\n".join([headings, row.format(*first), row.format(*second)]).lstrip("\n")


def worded(template, one, other):
    return two(template, ("08:00", one), ("16:00", other))


@pytest.mark.parametrize(
    ("name", "hours"),
    [
        ("zkteco_attlog.dat", {"41": 8, "1207": 8}),
        ("usb-clock_AGL_001.TXT", {"3": 8, "5": 8.5}),
        ("break-states.csv", {"41": 10}),
        ("row-per-shift.csv", {"1": 8, "2": 8}),
        ("hikvision-ivms.csv", {"41": 8}),
    ],
)
def test_real_layouts_give_the_right_hours(facedesk, name, hours):
    facedesk("config", "set", "timezone", "America/Chicago")
    facedesk("people", "import", FILES / "roster.csv")
    assert facedesk("punches", "import", FILES / name).status == 0
    rows = facedesk("report", "--from", "2026-03-01", "--to", "2026-03-31", "--json").records
    for person, expected in hours.items():
        paid = sum(row["hours"] for row in rows if row["person"] == person)
        assert paid == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (two("00041\t2026-03-02 {}:00\t1\t{}\t15\t0"), DAY),
        (two("41\t2026-03-02 {}:00\t{}\t1\t0\t0"), DAY),
        (two("   41 2026-03-02 {}:00 1 {} 1 0"), DAY),
        (worded("41\t2026-03-02 {}:00\t1\t{}\t1\t0", 4, 5), DAY),
        (worded("41\t2026-03-02 {}:00\t1\t{}\t1\t0", 0, 0), BARE),
        (worded("41\t2026-03-02 {}:00\t1\t{}\t1\t0", 255, 255), BARE),
        (two("<Attendance>: 41 : 2026-03-02 {}:00 (1, {})"), DAY),
        (two("uid,user_id,timestamp,status,punch\n7,41,2026-03-02 {}:00,1,{}"), DAY),
        (
            two('{{"user_id": "41", "timestamp": "2026-03-02T{}:00", "status": 1, "punch": {}}}'),
            DAY,
        ),
        (
            two(
                "No\tMchn\tEnNo\t\tName\t\tMode\tIOMd\tDateTime\t\n"
                "000001\t1\t000000041\tina      \t1\t{1}\t2026/03/02  {0}:00"
            ),
            DAY,
        ),
        (
            worded(
                "# Model\nNo\tTMNo\tEnNo\tName\tMode\tIn/Out\tDateTime\n"
                "1\t1\t00000041\t\tFP\t{1}\t2026-03-02 {0}:00",
                *("DutyOff", "DutyOff"),
            ),
            BARE,
        ),
        (
            worded(
                "Person ID,Name,Time,Attendance Status\n'00041,Ina Roth,2026-03-02 {},{}",
                *("None", "None"),
            ),
            BARE,
        ),
        (worded("AC-No.,Name,Time,State\n41,Ina,2026-03-02 {},{}", "C/In", "OverTime Out"), DAY),
        (
            worded(
                "ID,Employee,Employee Name,Log Type,Time\n"
                "EMP-CKIN-{0},HR-EMP-00009,Ina Roth,{1},2026-03-02 {0}:00.123456",
                *("IN", "OUT"),
            ),
            DAY,
        ),
        (
            worded(
                "Date,Full Name,Member Code,EntryType,Time\n2026-03-02,Ina Roth,,{1},{0}",
                "In",
                "Out",
            ),
            DAY,
        ),
        (two("id,time,state\n41,2026-03-02 {},{}"), DAY),
        (worded("id,time,state\n41,2026-03-02 {},{}", 1, 0), BARE),
        (worded("id,time,type,status\n41,2026-03-02 {},Face,{}", "Entrada", "Salida"), DAY),
        (worded("ID,Employee,Time\n{1},41,2026-03-02 {0}", 1, 2), BARE),
        (worded("No,Employee,Time\n{1},Ina Roth,2026-03-02 {0}", 1, 2), BARE),
        (worded('ID,Name,Time\n{1},"Roth, Ina",2026-03-02 {0}', 1, 2), BARE),
        (two("id,date,time,\n41,2026-03-02,{},{}", ("8:00", "AM"), ("4:00", "PM")), BARE),
        (two("id,AM/PM,time\n41,{1},2026-03-02 {0}", ("08:00", "a.m."), ("04:00", "p.m.")), BARE),
        (worded("id,time,shift\n41,2026-03-02 {},{}", "PM", "PM"), BARE),
        ("id,employee_id,check_in,check_out\n1,Ina Roth,2026-03-02 22:00,2026-03-03 06:00", NIGHT),
        ("Employee,Check In,Check Out\nIna Roth,2026-03-02 08:00,2026-03-02 16:00", DAY),
        (
            "Emp No.,AC-No.,Name,Date,On duty,Off duty,Clock In,Clock Out\n"
            "1,41,Ina,2026-03-02,07:00,15:00,08:00,16:00\n1,41,Ina,2026-03-03,07:00,15:00,,",
            DAY,
        ),
        (
            "Employee ID,Date,Check In,Check Out,Clock In,Clock Out\n"
            "41,2026-03-02,07:00,15:00,22:00,06:00",
            NIGHT,
        ),
        ("id,date,in,out\n41,2026-03-02,22:00,06:00+1", NIGHT),
        ("Personalnummer;Datum;Kommen;Gehen\n41;02.03.2026;08:00;16:00", DAY),
        ('Employee ID,Date,Times,Time\n41,2026-03-02,2,"08:00:00,16:00:00"', BARE),
        (
            "User,Type,Start Date,Start Time,End Time\n"
            "Ina Roth,Regular,2026-03-02,08:00,16:00\nIna Roth,Break,2026-03-02,16:00,16:30",
            DAY,
        ),
        (
            "41\t2026-03-02 08:00:00\t1\t0\t1\t0\n5\t2026-03-02 16:00:00\t1\t1\t1\t0",
            ["41 02 08:00 in", "5 02 16:00 out"],
        ),
        ("id,date,in,am/pm,out,am/pm\n41,2026-03-02,8:00,AM,4:00,PM", DAY),
        ("id,date,in,out,break out,break in\n41,2026-03-02,08:00,17:00,12:00,13:00", LUNCH),
        (
            "Day,Date,Full Name,First In,Last Out,Break Hours (unpaid)\n"
            "Monday,2026-03-02,Ina Roth,8:00 am,5:00 pm,1h 00m",
            LUNCH,
        ),
        (
            "id,date,In,Out,In,Out\n41,2026-03-02,08:00,12:00,13:00,17:00",
            [punch.replace("break", "out") for punch in LUNCH],
        ),
        (two("ATT  1: uid:  9, user_id:      41 t: 2026-03-02 {}:00, s:1 p:{}"), DAY),
        ("id,time\n41,2026-03-02 03:00-0500\n41,2026-03-02 11:00 -05:00", BARE),
        (two("id,time,start,end\n41,2026-03-02 {},09:00,17:00"), BARE),
        ("id,time,door\n1,2026-03-02 08:00,1\n2,2026-03-02 08:00,1", ["1 02 08:00", "2 02 08:00"]),
        ("41\t2026-03-02 08:00:00\t0\t1\t0\t0\n41\t2026-03-02 16:00:00\t1\t4\t0\t0", DAY),
        ("41\t2026-03-02 08:00:00\t0\t1\t0\t0\n41\t2026-03-02 16:00:00\t0\t4\t0\t0", BARE),
        ("41\t2026-03-02 08:00:00\t1\t0\t1\t0\n41\t2026-03-02 16:00:00\t3\t0\t1\t0", BARE),
        ("id,date,first punch,last punch\n41,2026-03-02,08:00,08:00", BARE[:1]),
    ],
)
def test_a_clocks_file_is_read_with_no_option(punches, content, expected):
    assert punches(content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "id,date,in,out\n41,2026-03-02,9:00,5:00",
        "id,date,in,out\n41,2026-03-02,08:00,00:00",
        "id,in,out\n41,2026-03-02 17:00,2026-03-02 08:00",
        "id,name,time\n41,Bob Stone,2026-03-02 08:00",
        "id,time,direction\n41,2026-03-02 08:00,sideways",
        "id,time\n41,2026-03-02 08:00+1",
        "id,date,time\n41,2026-03-02,16:00-00:00",
        "id,time\n0041,2026-03-02 08:00",
        "user,time\nNobody Known,2026-03-02 08:00",
    ],
)
def test_a_row_with_two_readings_is_refused(punches, content):
    assert punches(content, refused=1) == []


@pytest.mark.parametrize(
    "content",
    [
        "id,date,in,out,break\n41,2026-03-02,08:00,17:00,1:00",
        "Date,Full Name,Tracked Hours,First In,Last Out\n2026-03-02,Ina Roth,8h 00m,08:00,17:00",
    ],
)
def test_a_break_with_only_a_length_is_unpaid_and_never_passes_for_punched(site, punches, content):
    assert punches(content) == LUNCH
    bases = [basis for (basis,) in site.db.execute("SELECT basis FROM punches ORDER BY time")]
    assert bases == ["stated", "estimated", "estimated", "stated"]
    assert outline(site, march(2, 2)) == [(2, 4, "break_estimated")] * 2


def test_a_name_that_two_people_have_is_nobodys(site, punches):
    change_person(site, "1", name="Ina Roth")
    assert punches("user,time\nIna Roth,2026-03-02 08:00", refused=1) == []


@pytest.mark.parametrize(
    ("content", "missing"),
    [
        ("No,Sicil,Time\n1,41,2026-03-02 08:00\n2,41,2026-03-02 16:00", "id"),
        ("ID,Sicil,Time\n1,41,2026-03-02 08:00\n2,41,2026-03-02 16:00", "id"),
        ("ID,Sicil,Time\n3,41,2026-03-02 08:00\n8,41,2026-03-02 16:00", "id"),
        ("No,Name,Time\n1,User 9,2026-03-02 08:00\n2,User 9,2026-03-02 16:00", "id"),
        ("No,Time\n1,2026-03-02 08:00\n2,2026-03-02 16:00", "id"),
        ("Sicil,Saat\n41,2026-03-02 08:00", "id"),
        ("id,date,On duty,Off duty\n41,2026-03-02,08:00,16:00", "time"),
        ("id,time\n41,08:00", "date"),
    ],
)
def test_a_missing_or_doubtful_column_is_asked_for(punches, content, missing):
    with pytest.raises(UnclearColumns) as asked:
        punches(content)
    assert asked.value.field == missing


def test_chosen_columns_are_remembered_for_that_layout(punches):
    columns = {"id": "Sicil", "time": "3"}
    assert punches("No,Sicil,Saat\n1,41,2026-03-02 08:00", columns=columns) == BARE[:1]
    assert punches("No,Sicil,Saat\n1,41,2026-03-02 16:00") == BARE
    with pytest.raises(UserError, match=r'No column is headed "X".*"Sicil"'):
        punches("No,Sicil,Saat\n", columns={"id": "X"})


@pytest.mark.parametrize(
    "lunch",
    [
        ("2026-03-02 12:00,lunch?", "2026-03-02 13:00,back?"),
        ("2026-03-02 12:6O,out", "2026-03-02 13:6O,in"),
        ("########,out", "########,in"),
    ],
)
def test_a_day_that_lost_rows_is_held_back_whole(punches, lunch):
    times = ["2026-03-02 08:00,in", *lunch, "2026-03-02 17:00,out", "2026-03-03 08:00,in"]
    rows = ["id,time,direction", *(f"41,{time}" for time in times), "41,2026-03-03 16:00,out"]
    assert punches("\n".join(rows), refused=4) == ["41 03 08:00 in", "41 03 16:00 out"]


def test_a_night_is_held_back_across_midnight(punches):
    times = (
        "02 18:00,in",
        "02 22:00,out",
        "02 22:30,in",
        "03 02:00,eh",
        "03 02:30,eh",
        "03 06:00,out",
    )
    rows = ["id,time,direction", *(f"41,2026-03-{time}" for time in times)]
    assert punches("\n".join(rows), refused=6) == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (FILES / "german-roster.csv", ("101", "Jörg Weiß", "Lager", True)),
        (FILES / "google-directory.csv", ("E101", "Kim Aalto", "Stores", True)),
        ("ID,Name,Surname\n5,Martina,Martin", ("5", "Martina Martin", "", True)),
        ("ID,Name,Surname\n5,Martina Martin,Martin", ("5", "Martina Martin", "", True)),
        ("Name,Email\nAna Gil,ana@example.org", ("FD-", "Ana Gil", "", True)),
        ("No,Employee,Name\n1,E5,Ana Gil", ("E5", "Ana Gil", "", True)),
        ("Matricule;Nom;Prénom;Service\n5;Roy;Léa;Quai", ("5", "Léa Roy", "Quai", True)),
        ("Matrícula;Nome;Setor;Situação\n5;João Sá;RH;Inativo", ("5", "João Sá", "RH", False)),
        (
            "Nº de empleado,Nombre,Apellido paterno,Apellido materno,Estado\n5,Ana,Gil,Paz,Activo",
            ("5", "Ana Gil Paz", "", True),
        ),
        (
            "Associate ID,Payroll Name,Position Status,Home Department Description\n"
            'G3AB,"Gil, Ana",T - Terminated,Yard',
            ("G3AB", "Ana Gil", "Yard", False),
        ),
        (
            "Employee #,First Name,Last Name,Status,Employment Status,Division,Department\n"
            "5,Ana,Gil,Active,Full-Time,West,Yard",
            ("5", "Ana Gil", "Yard", True),
        ),
        (
            "Block credential,Department,Display name,Object Id,User principal name\n"
            "True,Yard,Ana Gil,0f3c,ana@example.org",
            ("FD-", "Ana Gil", "Yard", False),
        ),
        (
            "Last name,First name,Department,Work email\nGil,Ana,Yard,ana@example.org",
            ("FD-", "Ana Gil", "Yard", True),
        ),
    ],
)
def test_an_hr_systems_roster_is_read_with_no_option_and_only_once(site, load, content, expected):
    load("roster", content)
    one = next(all_people(site))
    assert (one.id[: len(expected[0])], one.name, one.department, one.active) == expected
    assert set(load("roster", content).counts) == {"unchanged"}


def test_every_detail_is_taken_and_no_secret_is_shown_or_kept(site, load):
    headings = "id,name,PIN,Card No,Language,Payroll ID,Hire Date,End Date,Password"
    done = load("roster", f"{headings}\n5,Ana,904271,AB77CD,Spanish,P5,3/14/2020,1/2/2031,hunter2")
    ana = get_person(site, "5")
    assert (ana.language, ana.payroll_id) == ("es", "P5")
    assert (ana.first_day, ana.last_day) == (date(2020, 3, 14), date(2031, 1, 2))
    assert is_pin_of(site, ana, "904271")
    assert badge_holder(site, "AB77CD") == ana
    shown, secrets = (
        str([done.changes, done.notes, done.table.sample(5)]),
        ("904271", "AB77CD", "hunter2"),
    )
    assert not any(secret in shown for secret in secrets)
    assert not files_holding(site.folder, [secret.encode() for secret in secrets])
    assert load("roster", f"{headings}\n5,Ana,,,,,,,").summary == "1 unchanged"


def test_an_unclear_detail_is_left_out_and_the_person_is_saved(site, load):
    done = load("roster", "id,name,expected hours,pin,hire date\n5,Ana,whenever,12,01/02/2020")
    assert done.summary == "1 added"
    assert "unclear" in done.changes[0].detail
    assert "4 to 12 digits" in done.changes[0].detail
    assert "left out" in done.notes[0]
    assert get_person(site, "5").first_day is None
