"""The pages that have no camera picture. Each is imported and built when it is first shown."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QWidget

from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import EmptyState


class Pages(QStackedWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._built: dict[str, QWidget] = {}
        self._built_for = context.operator

    def show_page(self, place: str) -> None:
        if self._built_for != self._context.operator:
            # What one operator had on screen is not for the next to see.
            self._built_for = self._context.operator
            while self._built:
                self._built.popitem()[1].deleteLater()
        if place not in self._built:
            self._built[place] = _build(place, self._context)
            self.addWidget(self._built[place])
        self.setCurrentWidget(self._built[place])


def office_home(start: Callable[[], object], make_a_desk: Callable[[], object]) -> QWidget:
    """Return what an office shows in place of Check-in. It gives nothing away."""
    return EmptyState(
        "buildings",
        tr("This PC is an office"),
        tr("People check in at the desks. Their hours are worked on here."),
        Button(tr("Use it as a desk"), make_a_desk),
        Button(tr("Open Attendance"), start, kind="primary"),
    )


def _build(place: str, context: Context) -> QWidget:
    if place == "people":
        from facedesk.gui.pages.people.page import PeoplePage

        return PeoplePage(context)
    if place == "attendance":
        from facedesk.gui.pages.attendance.page import AttendancePage

        return AttendancePage(context)
    if place == "accuracy":
        from facedesk.gui.pages.accuracy.page import AccuracyPage

        return AccuracyPage(context)
    from facedesk.gui.pages.settings.page import SettingsPage

    return SettingsPage(context)
