"""Starting with a damaged database."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from facedesk.core.backup.damage import find_damage, start_afresh
from facedesk.core.backup.local import newest_good_backup
from facedesk.core.site.opening import Store, open_store
from facedesk.core.system.errors import UserError
from facedesk.core.system.folders import Folders
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress, unwatched
from facedesk.gui.widgets.dialogs import Dialog, choose_file, confirm, show_error, tell
from facedesk.gui.widgets.text import Field
from facedesk.gui.widgets.theme import apply_theme

Result = TypeVar("Result")


def open_or_recover(folders: Folders, progress: Progress = unwatched) -> Store | None:
    """Open the site, offering a backup if it is damaged. Return None if the app should quit.

    A lost key does not stop the start: an unattended desk must go on taking PINs.
    """
    try:
        while find_damage(folders.data, progress):
            apply_theme("system")
            if not DamageDialog(folders.data).ask():
                return None
        return open_store(folders.data, progress)
    except (UserError, OSError) as error:
        apply_theme("system")
        show_error(None, error)
        return None


def choose_portable(parent: QWidget | None) -> tuple[Path, str] | None:
    """Ask for a backup file and, if it has one, its passphrase."""
    from facedesk.core.backup.portable import is_portable

    path = choose_file(parent, tr("Choose a backup"))
    if path is None or not is_portable(path):
        return (path, "") if path else None
    passphrase = Field(tr("Passphrase"), secret=True)
    title = tr("This backup is locked")
    dialog = Dialog(parent, title, passphrase, text=path.name)
    dialog.add_cancel()
    dialog.add_action(tr("Unlock"))
    return (path, passphrase.text()) if dialog.ask() else None


class DamageDialog(Dialog):
    """Accepted when something has been tried, after which the database is checked again."""

    def __init__(self, data: Path) -> None:
        self._data = data
        backup = _waiting(lambda: newest_good_backup(data))
        super().__init__(
            None,
            tr("The database is damaged"),
            text=tr(
                "The damaged file is never overwritten. If you restore a backup, it is set aside, "
                "and the newer punches that can still be read from it are kept.",
            ),
            tone="bad",
            width=600,
        )
        self.add_cancel(tr("Quit"))
        if backup:
            made = f"{backup.time.astimezone():%Y-%m-%d %H:%M}"
            self.problem.say(tr("The newest good backup is from {}.").format(made), "good")
            self.add_action(tr("Choose a backup…"), self._choose, "plain")
            self.add_action(tr("Restore this backup"), lambda: self._restore(backup.path))
        else:
            self.problem.say(tr("There is no good backup on this computer."), "warn")
            self.add_action(tr("Start empty…"), self._start_empty, "danger")
            self.add_action(tr("Choose a backup…"), self._choose)

    def _choose(self) -> None:
        if chosen := choose_portable(self):
            self._restore(*chosen)

    def _restore(self, path: Path, passphrase: str = "") -> None:
        from facedesk.core.backup.restore import restore

        restored = _waiting(lambda: restore(self._data, path, passphrase))
        text = "\n".join((restored.summary, *restored.warnings))
        tell(self, tr("The backup is restored"), text, "good")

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
