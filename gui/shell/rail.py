"""The navigation rail."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QToolButton

from facedesk.core.system.language import tr
from facedesk.gui.widgets.icons import icon_pixmap
from facedesk.gui.widgets.layout import column
from facedesk.resources import RESOURCES


class _Stop(QToolButton):
    def __init__(self, title: str, icon: str) -> None:
        super().__init__()
        self._icon = icon
        self.setText(title)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setIconSize(QSize(24, 24))
        self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Maximum)
        self.setCheckable(True)
        self._draw_icon()

    def sizeHint(self) -> QSize:
        """As wide as its title needs, in whichever font and language."""
        return QSize(max(80, self.fontMetrics().horizontalAdvance(self.text()) + 10), 62)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width(), 56)

    def nextCheckState(self) -> None:
        """Do nothing: the window may refuse to go there."""

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw_icon()
        super().changeEvent(event)

    def _draw_icon(self) -> None:
        icon = QIcon(icon_pixmap(self._icon, "rail_text", 24))
        icon.addPixmap(icon_pixmap(self._icon, "on_accent", 24), state=QIcon.State.On)
        self.setIcon(icon)


class Rail(QFrame):
    """Asks for a place by name, and shows the one that it is told is current."""

    requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._stops: dict[str, _Stop] = {}
        logo = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        logo.setPixmap(QIcon(str(RESOURCES / "icon.svg")).pixmap(QSize(40, 40), 2))
        self._column = column(6, logo, 10, gap=4, margin=7)
        self.setLayout(self._column)
        self._add("check-in", tr("Check-in"), "sign-in")
        self._add("enroll", tr("Enroll"), "user-plus")
        self._add("verify", tr("Verify"), "user-focus")
        self._column.addSpacing(14)
        self._add("people", tr("People"), "users")
        self._add("attendance", tr("Attendance"), "calendar-check")
        self._add("accuracy", tr("Accuracy"), "chart-line-up")
        self._column.addStretch()
        self._add("settings", tr("Settings"), "gear-six")
        self._add("kiosk", tr("Kiosk"), "lock-simple")

    def set_office(self, office: bool) -> None:
        for place in ("check-in", "kiosk"):
            self._stops[place].setHidden(office)

    def show_current(self, place: str) -> None:
        for name, stop in self._stops.items():
            stop.setChecked(name == place)

    def _add(self, place: str, title: str, icon: str) -> None:
        stop = self._stops[place] = _Stop(title, icon)
        stop.setShortcut(QKeySequence(f"Ctrl+{len(self._stops)}"))
        stop.setToolTip(stop.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
        stop.clicked.connect(lambda: self.requested.emit(place))
        self._column.addWidget(stop)
