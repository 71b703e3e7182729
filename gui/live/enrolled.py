"""What the Enroll panel shows once someone is saved."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.records.person import Person
from facedesk.core.system.language import tr
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import EmptyState
from facedesk.gui.widgets.layout import column


class Enrolled(QWidget):
    next_requested = Signal()
    new_requested = Signal()
    check_in_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._message = EmptyState("check", "")
        self._message.glyph.set("check", "good")
        self._next = Button(tr("Enroll next"), self.next_requested.emit, kind="primary")
        self._new = Button(tr("Someone new"), self.new_requested.emit)
        self.check_in = Button(tr("Go to check-in"), self.check_in_requested.emit)
        self.setLayout(column((self._message, 1), self._next, self._new, self.check_in, gap=8))

    def tell(self, person: Person, look_alikes: Sequence[Person], waiting: Person | None) -> None:
        advice = [tr("Their ID is {}. They can check in now.").format(person.id)]
        if look_alikes:
            warning = tr(
                "They look like {}, so the desk will ask them for a PIN. "
                "Make sure that each has one."
            )
            advice.append(warning.format(", ".join(other.name for other in look_alikes)))
        if waiting:
            advice.append(tr("Next with no face: {}.").format(waiting.name))
        self._message.title.setText(tr("{} is enrolled").format(person.name))
        self._message.advice.setText("\n\n".join(advice))
        self._next.setVisible(waiting is not None)
        (self._next if waiting else self._new).setFocus()
