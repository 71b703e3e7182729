"""Choosing a date."""

from datetime import date

from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QDateEdit, QToolButton

from facedesk.core.records.days import YEARS
from facedesk.core.system.language import current_locale


class DateField(QDateEdit):
    def __init__(self, name: str, day: date) -> None:
        super().__init__()
        locale = QLocale(current_locale())
        self.setLocale(locale)
        self.setCalendarPopup(True)
        month_first = locale.dateFormat(QLocale.FormatType.ShortFormat).startswith("M")
        self.setDisplayFormat("MMM d, yyyy" if month_first else "d MMM yyyy")
        self.setKeyboardTracking(False)
        self.setDateRange(QDate(YEARS[0], 1, 1), QDate(YEARS[-1], 12, 31))
        self.setAccessibleName(name)
        self.day = day
        calendar = self.calendarWidget()
        calendar.setLocale(locale)
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        calendar.setMinimumSize(320, 290)
        # Qt would paint weekends red, and its own arrows black, whatever the theme.
        for weekday in Qt.DayOfWeek:
            calendar.setWeekdayTextFormat(weekday, QTextCharFormat())
        for name, arrow in (("prev", "\u2039"), ("next", "\u203a")):
            if button := calendar.findChild(QToolButton, f"qt_calendar_{name}month"):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
                button.setText(arrow)

    @property
    def day(self) -> date:
        chosen = self.date()
        return date(chosen.year(), chosen.month(), chosen.day())

    @day.setter
    def day(self, day: date) -> None:
        self.setDate(QDate(day.year, day.month, day.day))
