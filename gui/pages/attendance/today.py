"""Today at a glance."""

from collections.abc import Mapping
from typing import Final

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facedesk.core.exchange.writing.printouts import clock_times
from facedesk.core.hours.report import Report
from facedesk.core.hours.roll_call import RollCall
from facedesk.core.system.language import tr
from facedesk.gui.widgets.cards import Card, EmptyState, Stat
from facedesk.gui.widgets.layout import column, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.theme import colour

_USUAL_HOURS: Final = (7, 18)


class ArrivalsChart(QWidget):
    """A bar for each hour, with its count written above it."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: Mapping[int, int] = {}
        self.setMinimumHeight(120)
        self.setAccessibleName(tr("Arrivals by hour"))

    def show_counts(self, counts: Mapping[int, int]) -> None:
        self.counts = counts
        spoken = (f"{hour:02}:00 {count}" for hour, count in sorted(counts.items()))
        self.setAccessibleDescription(", ".join(spoken))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = (*_USUAL_HOURS, *self.counts)
        hours = range(min(shown), max(shown) + 1)
        text = self.fontMetrics().height() + 6
        slot, floor = self.width() / len(hours), self.height() - text
        unit = (floor - text) / max([4, *self.counts.values()])
        centred = Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            for place, hour in enumerate(hours):
                count, left = self.counts.get(hour, 0), place * slot
                top = floor - max(count * unit, 3)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour("accent" if count else "line"))
                painter.drawRoundedRect(QRectF(left + slot / 6, top, slot / 1.5, floor - top), 3, 3)
                painter.setPen(colour("text"))
                above = QRectF(left - slot, top - text, slot * 3, text)
                painter.drawText(above, centred, str(count or ""))
                if slot > 22 or place % 2 == 0:
                    painter.setPen(colour("muted"))
                    painter.drawText(QRectF(left - slot, floor, slot * 3, text), centred, f"{hour}")


class TodayView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._on_site = Stat(tr("On site"), "…", "users", "good")
        self._came = Stat(tr("Came today"), "…", "sign-in")
        self._late = Stat(tr("Late"), "…", "clock", "warn")
        self._absent = Stat(tr("Absent"), "…", "user-minus", "warn")
        self.chart = ArrivalsChart()
        self._here: Rows[tuple[str, str, str]] = Rows(
            [
                Column(tr("Who is in"), lambda entry: entry[0]),
                Column("", lambda entry: entry[1], tone=lambda _: "muted"),
                Column(tr("Since"), lambda entry: entry[2], 76, right=True),
            ]
        )
        nobody = EmptyState("door", tr("Nobody is in"), tr("People appear here as they check in."))
        stats = (self._on_site, self._came, self._late, self._absent)
        chart = Card((self.chart, 1), title=tr("Arrivals by hour"))
        lower = row((Table(self._here, nobody), 1), (chart, 1), gap=12)
        self.setLayout(column(row(*((stat, 1) for stat in stats), gap=12), (lower, 1)))

    def show_day(self, sheet: Report, roll: RollCall) -> None:
        figures = {
            self._on_site: len(roll.people) + len(roll.visitors),
            self._came: sum(total.days for total in sheet.totals),
            self._late: sum(total.late for total in sheet.totals),
            self._absent: sum(total.absent for total in sheet.totals),
        }
        for stat, figure in figures.items():
            stat.value.setText(str(figure))
        self.chart.show_counts(sheet.arrivals_by_hour())
        guests = [
            (
                guest.name,
                tr("Visiting {}").format(guest.host),
                f"{guest.arrived.astimezone(roll.time.tzinfo):%H:%M}",
            )
            for guest in roll.visitors
        ]
        people = [(x.person.name, x.person.department, clock_times(x)[0]) for x in roll.people]
        self._here.show(guests + people)
