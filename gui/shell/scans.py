"""Where a scan goes, and the card that answers it while the desk is on no screen."""

from collections.abc import Callable
from typing import Final

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from facedesk.gui.live.card import ResultCard
from facedesk.gui.live.page import LivePage
from facedesk.gui.widgets.badge import BadgeField, Scan

_CARD_WIDTH: Final = 600


class Scans(QObject):
    def __init__(self, window: QWidget, live: LivePage) -> None:
        super().__init__(window)
        self._window, self._live, self._desk = window, live, live.reception.desk
        self.card = ResultCard()
        self.card.setParent(window)
        self.card.hide()
        self.card.used.connect(self._desk.dismiss)
        live.reception.changed.connect(self._show_card)

    def take(self, scan: Scan, type_it: Callable[[], object]) -> None:
        """A scan checks someone in, on every screen, unless the focus is in a field for badges."""
        dialog = QApplication.activeModalWidget()
        field = (dialog or self._window).focusWidget()
        if isinstance(field, BadgeField) and field.isVisible():
            field.setText(scan.code)
            return
        # Password managers and remote desktops type as fast as a reader does.
        is_public = self._live.panel is self._live.check_in and not dialog
        is_words = not (is_public or any(map(str.isdigit, scan.code)))
        may_be_typing = isinstance(field, QLineEdit) and (
            is_words or field.echoMode() is not QLineEdit.EchoMode.Normal
        )
        self._desk.scan(scan.code, scan.typed, type_it if may_be_typing else None)

    def _show_card(self) -> None:
        result = None if self._live.shows_check_in else self._desk.result
        self.card.follow(result, _CARD_WIDTH)
        if result:
            height = self.card.heightForWidth(_CARD_WIDTH)
            left, top = self._window.width() - _CARD_WIDTH, self._window.height() - height
            self.card.setGeometry(left - 24, top - 56, _CARD_WIDTH, height)
            self.card.raise_()
