"""Using the window as a person would: by what is written on it."""

import os
import sys
from collections import deque
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QTableView,
)
from shiboken6 import isValid

from facedesk.gui.pages.common.fields import Section
from facedesk.gui.services.jobs import ProgressDialog
from facedesk.gui.widgets.styled_button import StyledButton

_KEYBOARD_CLOCK = count(10_000, 10_000)


def visible(root, kind):
    return [child for child in root.findChildren(kind) if child.isVisibleTo(root)]


def button(root, text):
    buttons = visible(root, QAbstractButton)
    found = [b for b in buttons if text in (b.text().replace("&&", "&"), b.accessibleName())]
    assert found, f"no button {text!r} among {[b.text() for b in buttons]}"
    return found[0]


def click(root, text):
    found = button(root, text)
    assert found.isEnabled(), f"{text!r} is disabled"
    found.click()
    wait_until_saved(root)


def wait_until_saved(root):
    """Wait, as a person would, until what was just pressed or typed has been saved."""
    while isValid(root) and any(
        each.is_busy
        for kind in (StyledButton, Section)
        for each in root.window().findChildren(kind)
    ):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def fill(root, name, text):
    """Type into the field with this caption or placeholder."""
    fields = visible(root, QLineEdit)
    found = [f for f in fields if name in (f.accessibleName(), f.placeholderText())]
    assert found, f"no field {name!r} among {[f.accessibleName() for f in fields]}"
    found[0].clear()
    found[0].insert(text)


def cells(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(r, c).data() for c in columns] for r in range(model.rowCount())]


def words(root):
    """Everything that can be read in the labels and tables of a widget."""
    labels = [label.text() for label in visible(root, QLabel)]
    rows = [" ".join(map(str, row)) for table in visible(root, QTableView) for row in cells(table)]
    return "\n".join(filter(None, labels + rows))


@contextmanager
def answering(*answers):
    """Answer the dialogs that open within the block, in order; yield what each of them said.

    An answer is the text of a button, a `Path` for a file dialog, or a function of the dialog.
    """
    waiting, said, faults, answered = deque(answers), [], [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog is None or isinstance(dialog, ProgressDialog):
            return
        if any(dialog is earlier for earlier in answered):
            return
        answered.append(dialog)
        said.append(words(dialog))
        # A timer does not fire again while its slot waits on a dialog that the answer opened.
        QTimer.singleShot(0, dialog, lambda: reply(dialog))

    def reply(dialog):
        try:
            assert waiting, f"unexpected dialog: {words(dialog)}"
            _give(waiting.popleft(), dialog)
        except Exception as fault:
            faults.append(fault)
            QDialog.reject(dialog)

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield said
    finally:
        timer.stop()
    if faults:
        raise faults[0]
    assert not waiting, f"no dialog came for {list(waiting)}"


def _give(answer, dialog):
    if isinstance(answer, Path):
        assert isinstance(dialog, QFileDialog), words(dialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(os.fspath(answer))
        dialog.accept()
    elif isinstance(answer, str):
        if answer == "I agree" and (signature := visible(dialog, QLineEdit)):
            signature[0].setText(dialog.windowTitle().rpartition(", please")[0])
        click(dialog, answer)
    else:
        answer(dialog)


def press_keys(target, text, gap=5, positions=None):
    """Type on the keyboard and press Enter. Each key is stamped `gap` ms after the last.

    `positions` are the same keys' letters on a US keyboard, if the layout is another.
    """
    letters = zip(text, positions or text, strict=True)
    keys = [(ord(letter.upper()[0]), letter, key_code(us)) for letter, us in letters]
    start = next(_KEYBOARD_CLOCK)
    for number, (key, letter, code) in enumerate([*keys, (Qt.Key.Key_Return, "\r", 0)]):
        plain = Qt.KeyboardModifier.NoModifier
        event = QKeyEvent(QEvent.Type.KeyPress, key, plain, code, code, 0, letter)
        event.setTimestamp(start + number * gap)
        QApplication.sendEvent(target, event)


def key_code(us_letter):
    """This system's code for a key, written out apart from the product's own table."""
    rows = {2: "1234567890-=", 16: "qwertyuiop", 30: "asdfghjkl", 44: "zxcvbnm"}
    if sys.platform == "darwin":
        rows = {0: "asdfhgzxcv", 11: "bqweryt123465=97-80", 31: "ou", 34: "ip", 37: "lj", 40: "k"}
        rows[45] = "nm"
    codes = {key: first + n for first, keys in rows.items() for n, key in enumerate(keys)}
    return codes.get(us_letter.lower(), 200) + (8 if sys.platform == "linux" else 0)


def delete_pending():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
