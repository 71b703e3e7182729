"""Starting with a damaged database."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Final, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from facedesk.core.backup.damage import find_damage, start_afresh
from facedesk.core.backup.local import newest_good_backup
from facedesk.core.site.opening import Store, open_store
from facedesk.core.system.errors import UserError
from facedesk.core.system.folders import Folders
from facedesk.core.system.language import show_moment, tr
from facedesk.core.system.progress import Progress, unwatched
from facedesk.gui.pages.backups.dialogs import choose_backup, show_restored
from facedesk.gui.pages.backups.out_of_order import OutOfOrder
from facedesk.gui.widgets.dialogs import Dialog, confirm, show_error
from facedesk.gui.widgets.theme import apply_theme

Result = TypeVar("Result")

_LEFT_OPEN_MS: Final = 120_000


def open_or_recover(
    folders: Folders, progress: Progress = unwatched, *, kiosk: bool = False
) -> Store | None:
    """Open the site, offering a repair if it is damaged. Return None if the app should quit.

    A lost key does not stop the start: an unattended desk must go on taking PINs. A kiosk offers
    nothing, not even to quit, until an admin has given their PIN.
    """
    while True:
        try:
            if not find_damage(folders.data, progress):
                return open_store(folders.data, progress)
            apply_theme("system")
            if kiosk and not _admit_admin(folders.data):
                return None
            dialog = DamageDialog(folders.data)
            if kiosk:
                dialog.close_when_left()
            if not dialog.ask():
                return None
        except (UserError, OSError) as error:
            apply_theme("system")
            if not kiosk:
                show_error(None, error)
            if not (kiosk and OutOfOrder(str(error), retry=True).ask()):
                return None


def _admit_admin(data: Path) -> bool:
    from facedesk.core.backup.restore import rehearsed

    with ExitStack() as stack:
        site = None
        with suppress(UserError):
            site = _waiting(lambda: stack.enter_context(rehearsed(data)))
        return OutOfOrder(tr("The database is damaged."), site).ask()


class DamageDialog(Dialog):
    """Accepted when something has been tried, after which the database is checked again."""

    def __init__(self, data: Path) -> None:
        self._data = data
        backup = _waiting(lambda: newest_good_backup(data))
        text = tr(
            "A repair keeps everything that can still be read, takes the rest from a backup, and "
            "says what was lost. The damaged file is set aside, never overwritten."
        )
        super().__init__(None, tr("The database is damaged"), text=text, tone="bad", width=640)
        self.add_cancel(tr("Quit"))
        if backup:
            made = show_moment(backup.time.astimezone())
            self.problem.say(tr("The newest good backup is from {}.").format(made), "good")
        else:
            self.problem.say(tr("There is no good backup on this computer."), "warn")
            self.add_action(tr("Start empty…"), self._start_empty, "danger")
        self.add_action(tr("Choose a backup…"), self._choose, "plain")
        self.add_action(tr("Repair"), lambda: self._restore(backup.path if backup else None))

    def close_when_left(self) -> None:
        """An admin who walks away must not leave these buttons to the public."""

        def close() -> None:
            for child in self.findChildren(QDialog):
                child.reject()
            self.accept()

        QTimer.singleShot(_LEFT_OPEN_MS, self, close)

    def _choose(self) -> None:
        if chosen := choose_backup(self):
            self._restore(*chosen)

    def _restore(self, path: Path | None, passphrase: str = "") -> None:
        from facedesk.core.backup.restore import restore

        restored = _waiting(lambda: restore(self._data, path, passphrase))
        show_restored(self, restored, tr("The database is repaired"))

    def _start_empty(self) -> None:
        text = tr("The new site has no people and no records.")
        if confirm(self, tr("Start empty?"), text, tr("Start empty"), danger=True):
            start_afresh(self._data)


def _waiting(work: Callable[[], Result]) -> Result:
    # The job runner needs a database that opens, and there is no window yet to keep alive.
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        return work()
    finally:
        QApplication.restoreOverrideCursor()
