"""Typing someone's expected hours."""

from PySide6.QtWidgets import QComboBox, QWidget

from facedesk.core.records.schedule import Expected
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.widgets.layout import column
from facedesk.gui.widgets.text import Label

_EXAMPLES = (
    "Mon-Fri 09:00-17:00",
    "Mon-Thu 08:00-17:00; Fri 08:00-12:00",
    "Mon-Fri 07:00-11:00, 16:00-20:00",
    "Sun-Thu 22:00-06:00",
    "4 on 4 off 07:00-19:00 from 2026-01-05",
    "Week 1: Mon-Fri 06:00-14:00; Week 2: Mon-Fri 14:00-22:00 from 2026-01-05",
)


class HoursEditor(QWidget):
    """A line of text with examples to start from, and below it how FaceDesk reads the text."""

    def __init__(self, expected: Expected | None) -> None:
        super().__init__()
        self.text = QComboBox(editable=True, minimumContentsLength=24)
        self.text.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.text.setAccessibleName(tr("Expected hours"))
        self.text.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.text.addItems(_EXAMPLES)
        self.text.setCompleter(None)  # type: ignore[arg-type]
        self.text.setCurrentText(str(expected or ""))
        self._reading = Label("", "caption", wrap=True)
        self.setLayout(column(self.text, self._reading, gap=4))
        self.text.currentTextChanged.connect(self._read)
        self._read()

    def value(self) -> Expected | None:
        return Expected.parse(self.text.currentText())

    def _read(self) -> None:
        try:
            hours = self.value()
        except UserError:
            self._reading.setText(tr("Not clear yet. The list has examples."))
        else:
            optional = tr("Optional, to show late and absent. For example: M-F 8-5")
            self._reading.setText(tr("Read as: {}").format(hours) if hours else optional)
