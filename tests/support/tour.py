"""Going round every page, tab and dialog of the window, whatever language it is in."""

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QPushButton,
    QTabBar,
    QTableView,
    QTabWidget,
)
from shiboken6 import isValid

from facedesk.gui.pages.settings.models import ModelsSection
from facedesk.gui.services.jobs import ProgressDialog
from facedesk.gui.widgets.buttons import Segments
from support.desk import pause
from support.qt import cells, visible

_ARROW = 36


def tour(desk, look):
    """Call `look(name, widget)` on each screen. Dialogs are opened, looked at and cancelled."""
    window, lobby = desk.window, desk.window.live.check_in.lobby

    def stop(name):
        desk.wait_until(lambda: not window.context.jobs.busy)
        pause(30)
        look(name, window)

    desk.wait_until(lambda: window.recognition.state.device)
    for name, request in (("keypad", lobby.pin_requested), ("visitor", lobby.visitor_requested)):
        request.emit()
        stop(name)
        window.live.reception.desk.close_form()
    for place in ("check-in", "enroll", "verify"):
        window.go(place)
        stop(place)
    for place in ("people", "attendance", "accuracy", "settings"):
        window.go(place)
        page, pressed = window._pages.currentWidget(), set()
        for view in _views(page):
            stop(name := f"{place}-{view}")
            for table in visible(page, QTableView):
                table.selectRow(0)
            if not visible(page, ModelsSection):  # Its buttons download.
                _open_dialogs(desk, page, name, pressed, look)
            window.go(place)


def texts(root):
    """Everything that can be read in a widget."""
    found = [each.text() for kind in (QLabel, QAbstractButton) for each in visible(root, kind)]
    found += [field.placeholderText() for field in visible(root, QLineEdit)]
    found += [box.currentText() for box in visible(root, QComboBox) if not box.isEditable()]
    found += [bar.tabText(n) for bar in visible(root, QTabBar) for n in range(bar.count())]
    for table in visible(root, QTableView):
        model, side = table.model(), table.horizontalHeader().orientation()
        found += [model.headerData(n, side) for n in range(model.columnCount())]
        found += [cell for row in cells(table) for cell in row]
    return [text for text in found if isinstance(text, str) and text]


def clipped(root):
    """The buttons and labels that have less room than their words need."""
    for _ in range(10):  # Words that have just changed are laid out one level at a time.
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    buttons = [b for b in visible(root, QAbstractButton) if len(b.text()) > 2]
    cut = [b for b in buttons if b.width() < b.fontMetrics().horizontalAdvance(b.text())]
    cut_choices = [
        box.currentText()
        for box in visible(root, QComboBox)
        if box.width() - _ARROW < box.fontMetrics().horizontalAdvance(box.currentText())
    ]
    for label in visible(root, QLabel):
        if label.wordWrap():
            fits = label.height() >= label.heightForWidth(label.width())
        else:
            fits = label.width() >= label.minimumSizeHint().width() or label.toolTip()
        if label.text() and not fits:
            cut.append(label)
    return [widget.text() for widget in cut] + cut_choices


def _views(page):
    if tabs := visible(page, QTabWidget):
        for number in range(tabs[0].count()):
            if tabs[0].isTabVisible(number):
                tabs[0].setCurrentIndex(number)
                yield number
    elif segments := visible(page, Segments):
        for number, choice in enumerate(visible(segments[0], QAbstractButton)):
            choice.click()
            yield number
    else:
        yield 0


def _open_dialogs(desk, page, name, pressed, look):
    def cancel():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QDialog) and not isinstance(dialog, ProgressDialog):
            if not isinstance(dialog, QFileDialog | QPrintDialog):  # Qt translates its own.
                look(f"{name}-{len(pressed)}", dialog)
            dialog.reject()

    timer = QTimer(interval=30)
    timer.timeout.connect(cancel)
    timer.start()
    for button in visible(page, QPushButton):
        is_new = isValid(button) and button.isVisible() and button not in pressed
        if is_new and not (button.isCheckable() or button.menu()):
            pressed.add(button)
            button.click()
            desk.wait_until(lambda: not desk.window.context.jobs.busy)
    timer.stop()
