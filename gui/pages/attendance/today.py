"""Today at a glance."""

from collections.abc import Mapping
from functools import partial
from typing import Final, TypeAlias

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facedesk.core.exchange.writing.printouts import clock_times
from facedesk.core.hours.report import Report
from facedesk.core.hours.roll_call import RollCall
from facedesk.core.hours.stays import Flag
from facedesk.core.system.language import show_time, tr
from facedesk.gui.widgets.cards import Card, EmptyState, Stat
from facedesk.gui.widgets.layout import column, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import restyle
from facedesk.gui.widgets.theme import Tone, colour

_USUAL_HOURS: Final = (7, 18)
_Name: TypeAlias = tuple[str, str, str]
"""A name, a department or host, and a time."""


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


class Tile(Stat):
    """A figure that opens its list of names, by touch or from the keyboard."""

    pressed = Signal()

    def __init__(self, caption: str, icon: str, tone: Tone = "accent") -> None:
        super().__init__(caption, "…", icon, tone)
        self.setAccessibleName(caption)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.pressed.emit()
        else:
            super().keyPressEvent(event)


class TodayView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles = (
            Tile(tr("On site"), "users", "good"),
            Tile(tr("Came today"), "sign-in"),
            Tile(tr("Late"), "clock", "warn"),
            Tile(tr("Absent"), "user-minus", "warn"),
        )
        self._names: list[list[_Name]] = [[] for _ in self.tiles]
        self.chart = ArrivalsChart()
        self._list: Rows[_Name] = Rows(_columns("", ""))
        self._nobody = EmptyState("door", "")
        chart = Card((self.chart, 1), title=tr("Arrivals by hour"))
        lower = row((Table(self._list, self._nobody), 1), (chart, 1), gap=12)
        self.setLayout(column(row(*((tile, 1) for tile in self.tiles), gap=12), (lower, 1)))
        for place, tile in enumerate(self.tiles):
            tile.pressed.connect(partial(self._open, place))
        self._open(0)

    def show_day(self, today: Report, roll: RollCall) -> None:
        guests = [
            (
                x.name,
                tr("Visiting {}").format(x.host),
                show_time(x.arrived.astimezone(roll.time.tzinfo)),
            )
            for x in roll.visitors
        ]
        came = [next((x for x in own if x.time), None) for own in today.by_person()]
        late = [x for x in today.lines if x.late]
        absent = [x for x in today.lines if x.flag is Flag.ABSENT]
        lists = (roll.people, filter(None, came), late, absent)
        self._names = [
            [(x.person.name, x.person.department, clock_times(x)[0]) for x in stays]
            for stays in lists
        ]
        self._names[0][:0] = guests
        for tile, names in zip(self.tiles, self._names, strict=True):
            tile.value.setText(str(len(names)))
        self.chart.show_counts(today.arrivals_by_hour())
        self._open(self._chosen)

    def _open(self, place: int) -> None:
        self._chosen = place
        for other, tile in enumerate(self.tiles):
            restyle(tile, "chosen", "yes" if other == place else "no")
        title = self.tiles[place].accessibleName() if place else tr("Who is in")
        nobody = (
            tr("Nobody is in"),
            tr("Nobody has come"),
            tr("Nobody is late"),
            tr("Nobody is absent"),
        )
        self._nobody.title.setText(nobody[place])
        self._nobody.advice.setText(tr("People appear here as they check in.") if place < 2 else "")
        self._list.columns = _columns(title, tr("Since") if place < 3 else "")
        self._list.show(self._names[place])


def _columns(title: str, time_title: str) -> list[Column[_Name]]:
    return [
        Column(title, lambda entry: entry[0]),
        Column("", lambda entry: entry[1], tone=lambda _: "muted"),
        Column(time_title, lambda entry: entry[2], 92, right=True),
    ]
