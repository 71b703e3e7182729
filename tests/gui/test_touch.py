"""Using the window with a finger."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from facedesk.gui.widgets.keypad import Letters
from facedesk.gui.widgets.layout import boxed, column
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Field
from support.qt import click


def touch(widget, *heights):
    finger, window = QTest.createTouchDevice(), widget.windowHandle()
    points = [QPoint(100, height) for height in heights]
    QTest.touchEvent(window, finger, False).press(0, points[0]).commit()
    for point in points[1:]:
        QTest.touchEvent(window, finger, False).move(0, point).commit()
    QTest.touchEvent(window, finger, False).release(0, points[-1]).commit()


def test_a_tap_chooses_a_row_and_a_drag_scrolls(qtbot):
    rows = Rows([Column("Number", str)])
    rows.show(range(500))
    table = Table(rows)
    qtbot.addWidget(table)
    table.resize(400, 400)
    with qtbot.waitExposed(table):
        table.show()
    touch(table, 110)
    qtbot.waitUntil(lambda: table.selected_row() == 1)
    touch(table, *range(350, 50, -20))
    qtbot.waitUntil(lambda: table.verticalScrollBar().value() > 100)


def test_each_field_starts_with_a_capital(qtbot):
    name, host = Field(), Field()
    form = boxed(column(name, host, Letters(name, host)))
    qtbot.addWidget(form)
    with qtbot.waitActive(form):
        form.show()
        form.activateWindow()
    for field, keys in ((name, "Jo"), (host, "Al")):
        field.setFocus()
        for key in keys:
            click(form, key)
    assert (name.text(), host.text()) == ("Jo", "Al")
