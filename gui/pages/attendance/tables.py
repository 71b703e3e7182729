"""The tables of the Attendance page and its dialogs."""

from datetime import date, datetime
from typing import Final

from PySide6.QtCore import QObject

from facedesk.core.exchange.writing.printouts import clock_times, remark
from facedesk.core.hours.corrections import DESK, Amended
from facedesk.core.hours.report import Total, decimal_hours, hours_and_minutes
from facedesk.core.hours.stays import FAULTS, Flag, Stay
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Basis, Direction, Method, Punch
from facedesk.core.records.visitor import Visitor
from facedesk.core.system.language import show_date, show_moment, show_number, show_time, tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.table import Column, Rows
from facedesk.gui.widgets.theme import Tone

_TONES: Final[dict[Flag | None, Tone]] = {
    **dict.fromkeys(FAULTS, "bad"),
    Flag.ABSENT: "warn",
    Flag.LATE: "warn",
    Flag.ON_SITE: "good",
}


class Tables(QObject):
    """Makes each table's model, and words its cells."""

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self.directions = {
            Direction.IN: tr("In"),
            Direction.OUT: tr("Out"),
            Direction.BREAK: tr("Break"),
            Direction.ARRIVAL: tr("Arrival"),
        }

    def stays(self) -> Rows[Stay]:
        return Rows(
            [
                Column(tr("Name"), lambda line: line.person.name),
                Column(tr("ID"), lambda line: line.person.id, 84),
                Column(tr("Date"), lambda line: show_date(line.date, "yMMMEd"), 156),
                Column(tr("In"), lambda line: clock_times(line)[0], 88),
                Column(tr("Out"), lambda line: clock_times(line)[1], 112),
                Column(tr("Hours"), _hours, 72, right=True),
                Column(tr("Flag"), remark, 160, tone=lambda line: _TONES.get(line.flag)),
            ]
        )

    def totals(self) -> Rows[Total]:
        return Rows(
            [
                Column(tr("Name"), lambda total: total.person.name),
                Column(tr("ID"), lambda total: total.person.id, 84),
                Column(tr("Department"), lambda total: total.person.department, 120),
                Column(tr("Days"), lambda total: str(total.days), 64, True),
                Column(tr("Hours"), lambda t: show_number(decimal_hours(t.paid), 2), 84, True),
                Column(tr("h:mm"), lambda total: hours_and_minutes(total.paid), 84, True),
                Column(tr("Late"), lambda total: str(total.late or ""), 60, True),
                Column(tr("Absent"), lambda total: str(total.absent or ""), 76, True),
                Column(tr("To check"), lambda t: str(t.to_check or ""), 90, True, lambda _: "bad"),
            ]
        )

    def lapsed(self) -> Rows[tuple[Person, date | None]]:
        return Rows(
            [
                Column(tr("Name"), lambda entry: entry[0].name),
                Column(tr("ID"), lambda entry: entry[0].id, 84),
                Column(tr("Department"), lambda entry: entry[0].department),
                Column(tr("Last seen"), lambda x: show_date(x[1]) if x[1] else tr("Never"), 160),
            ]
        )

    def visits(self) -> Rows[Visitor]:
        return Rows(
            [
                Column(tr("Visitor"), lambda visit: visit.name),
                Column(tr("Host"), lambda visit: visit.host),
                Column(tr("Signed in"), lambda visit: self._moment(visit.arrived), 190),
                Column(tr("Signed out"), lambda visit: self._moment(visit.left), 190),
            ]
        )

    def history(self, *, names: bool) -> Rows[Amended]:
        name: Column[Amended] = Column(tr("Name"), lambda entry: entry.person.name, 130)
        columns: list[Column[Amended]] = [
            Column(tr("Correction"), self._change, 290),
            Column(
                tr("Reason"),
                lambda entry: (
                    tr(entry.correction.reason)
                    if entry.correction.author == DESK
                    else entry.correction.reason
                ),
            ),
            Column(tr("By"), lambda entry: entry.correction.author, 90),
            Column(tr("When"), lambda entry: self._moment(entry.correction.time), 180),
        ]
        return Rows([name, *columns] if names else columns)

    def punches(self) -> Rows[Punch]:
        methods = {
            Method.FACE: tr("Face"),
            Method.PIN: tr("ID and PIN"),
            Method.BADGE: tr("Badge"),
            Method.ID_AND_FACE: tr("ID and face"),
            Method.FACE_AND_PIN: tr("Face and PIN"),
            Method.MANUAL: tr("Correction"),
            Method.IMPORT: tr("Import"),
        }
        set_back = tr("Clock set back")
        return Rows(
            [
                Column(tr("Time"), lambda punch: _when(punch, "MMMEd")),
                Column(tr("Direction"), lambda punch: self._basis(punch)),
                Column(tr("Method"), lambda punch: methods[punch.method]),
                Column("", lambda punch: set_back * punch.clock_set_back, tone=lambda _: "bad"),
            ]
        )

    def punch(self, punch: Punch, dated: bool = True) -> str:
        when = _when(punch, "MMMd") if dated else show_time(punch.local)
        return f"{self._direction(punch)} {when}".strip()

    def _basis(self, punch: Punch) -> str:
        if punch.basis is Basis.ESTIMATED:
            return tr("{} (time estimated)").format(self._direction(punch))
        if punch.direction and punch.basis is not Basis.STATED:
            return tr("{} (the desk's guess)").format(self._direction(punch))
        return self._direction(punch) or "—"

    def _direction(self, punch: Punch) -> str:
        return self.directions[punch.direction] if punch.direction else ""

    def _moment(self, time: datetime | None) -> str:
        return show_moment(time.astimezone(self._context.zone)) if time else ""

    def _change(self, entry: Amended) -> str:
        old, new = entry.correction.voided, entry.correction.added
        if old and new:
            same_day = old.local.date() == new.local.date()
            return f"{self.punch(old)} → {self.punch(new, dated=not same_day)}"
        punch = old or new
        assert punch is not None
        return (tr("Voided: {}") if old else tr("Added: {}")).format(self.punch(punch))


def _when(punch: Punch, fields: str) -> str:
    return f"{show_date(punch.local, fields)} {show_time(punch.local)}"


def _hours(line: Stay) -> str:
    return hours_and_minutes(line.paid) if line.paid else ""
