"""Showing progress while an old site is upgraded, before there is a window or a job runner."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QApplication, QProgressBar

from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.theme import apply_theme


class UpgradeDialog(Dialog):
    def __init__(self) -> None:
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        text = tr(
            "This happens once. A backup is made first, and nothing is lost if it is cut short."
        )
        super().__init__(None, tr("Upgrading your records"), self.bar, text=text)

    def reject(self) -> None:
        """Stay open: the upgrade goes on regardless."""


@contextmanager
def upgrade_shown() -> Iterator[Progress]:
    """Yield a `Progress` that opens a dialog when it is first called."""
    dialog: UpgradeDialog | None = None

    def progress(done: int, total: int) -> None:
        nonlocal dialog
        if dialog is None:
            apply_theme("system")
            dialog = UpgradeDialog()
            dialog.show()
        dialog.bar.setValue(1000 * done // max(total, 1))
        QApplication.processEvents()

    try:
        yield progress
    finally:
        if dialog:
            dialog.accept()
            dialog.deleteLater()
