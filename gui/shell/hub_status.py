"""The hub's place in the status bar. A desk on its own shows nothing here."""

from typing import Final

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from facedesk.core.site.desks import count_waiting, desk_problems, has_hub
from facedesk.core.site.opening import Store
from facedesk.core.system.language import show_number, tr, trn
from facedesk.core.system.progress import Progress
from facedesk.gui.services.context import Context
from facedesk.gui.shell.lock import Lock
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import row
from facedesk.gui.widgets.text import Label, plain_tip

_LOOK_AFTER_MS: Final = 1000


class HubStatus(QWidget):
    noticed = Signal(str)
    """Something about the desks needs the admin."""

    def __init__(self, context: Context, lock: Lock) -> None:
        super().__init__()
        self._context, self._lock = context, lock
        self._glyph, self.text = Glyph("cloud", size=16), Label(role="caption")
        self.conflicts = Button("", self._open_conflicts, kind="quiet", icon="warning")
        self.setLayout(row(self._glyph, self.text, self.conflicts, gap=6))
        self.conflicts.hide()
        self.hide()
        self._told: set[str] = set()
        self._soon = QTimer(self, singleShot=True, interval=_LOOK_AFTER_MS)
        self._soon.timeout.connect(self._look)

    def start(self) -> None:
        self._context.changed.connect(self._show)
        self._context.hub.changed.connect(self._show)
        self._context.operator_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        context = self._context
        is_shared = has_hub(context.store)
        self.setVisible(is_shared)
        context.hub.follow(is_shared)
        if not is_shared:
            return
        state, waiting = context.hub.state, count_waiting(context.store)
        if state.kind == "online":
            self._glyph.set("cloud-check", "good")
            text = tr("Connected to the hub")
        elif state.kind == "connecting":
            self._glyph.set("cloud", "muted")
            text = tr("Connecting to the hub…")
        else:
            self._glyph.set("cloud-slash", "warn" if state.kind == "offline" else "bad")
            text = (
                tr("Working offline") if state.kind == "offline" else tr("The hub needs an admin")
            )
        if waiting:
            words = trn("{} change waiting", "{} changes waiting", waiting)
            counted = words.format(show_number(waiting))
            text = counted if state.kind == "online" else f"{text} · {counted}"
        self.text.setText(text)
        self.setToolTip(plain_tip(state.reason) if state.reason else "")
        if not self._soon.isActive():
            self._soon.start()

    def _look(self) -> None:
        context = self._context
        problems = set(desk_problems(context.store, context.now()))
        if context.hub.state.kind == "refused":
            problems.add(context.hub.state.reason)
        for problem in sorted(problems - self._told):
            self.noticed.emit(problem)
        self._told = problems
        context.jobs.run(_count_conflicts, self._show_conflicts, parent=self, replaces="hub status")

    def _open_conflicts(self) -> None:
        from facedesk.gui.pages.desks.conflicts import ConflictsDialog

        if self._lock.unlock():
            ConflictsDialog(self, self._context).ask()

    def _show_conflicts(self, count: int) -> None:
        words = trn("{} conflict to resolve", "{} conflicts to resolve", count)
        self.conflicts.setText(words.format(show_number(count)))
        self.conflicts.setVisible(bool(count))


def _count_conflicts(store: Store, _: Progress) -> int:
    from facedesk.core.sync.conflicts import list_conflicts

    return len(list_conflicts(store))
