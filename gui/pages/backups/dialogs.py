"""The questions around a backup: which file, which passphrase, and how far to go back."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QWidget

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog, choose_file, confirm, tell
from facedesk.gui.widgets.layout import form
from facedesk.gui.widgets.text import Field

if TYPE_CHECKING:
    from facedesk.core.backup.restore import Exact, Restored


def choose_backup(parent: QWidget | None) -> tuple[Path, str] | None:
    """Ask for a backup file and, if it has one, its passphrase."""
    from facedesk.core.backup.portable import is_portable

    path = choose_file(parent, tr("Choose a backup"))
    if path is None or not is_portable(path):
        return (path, "") if path else None
    passphrase = Field(tr("Passphrase"), secret=True)
    dialog = Dialog(parent, tr("This backup is locked"), passphrase, text=path.name)
    dialog.add_cancel()
    dialog.add_action(tr("Unlock"))
    return (path, passphrase.text()) if dialog.ask() else None


def new_passphrase(parent: QWidget) -> str | None:
    from facedesk.core.site.passphrase import SHORTEST_PASSPHRASE, check_passphrase

    length = tr("At least {} characters").format(SHORTEST_PASSPHRASE)
    first, again = Field(length, secret=True), Field(secret=True)

    def check() -> None:
        check_passphrase(first.text())
        if first.text() != again.text():
            raise UserError(tr("The two passphrases differ. Type the same one twice."))

    dialog = Dialog(
        parent,
        tr("Lock the backup"),
        form((tr("Passphrase"), first), (tr("Once more"), again)),
        text=tr("Write it down somewhere safe. Without it, nobody can open the backup."),
    )
    dialog.add_cancel()
    dialog.add_action(tr("Save"), check)
    return first.text() if dialog.ask() else None


def ask_and_restore(
    parent: QWidget,
    context: Context,
    question: str,
    backup: tuple[Path, str],
    done: Callable[[], object],
) -> None:
    from facedesk.core.backup.restore import plan_exact

    def counted(plan: "Exact") -> None:
        text = f"{plan.summary} {tr('They stay in a backup that is made first.')}"
        if confirm(parent, tr("Go back exactly?"), text, tr("Go back"), danger=True):
            run_restore(parent, context, backup, done, plan)

    exactly = QCheckBox(tr("Go back exactly, and drop what was recorded since"))
    text = tr(
        "Whatever the site has lost comes back, and its settings and names go back to how they "
        "were. Later punches, people and PINs are kept. Erased faces stay erased."
    )
    dialog = Dialog(parent, question, exactly, text=text, tone="accent", width=560)
    dialog.add_cancel()
    dialog.add_action(tr("Restore"))
    if not dialog.ask():
        return
    if exactly.isChecked():
        context.jobs.run(
            lambda store, progress: plan_exact(store.folder, *backup, progress),
            counted,
            title=tr("Reading the backup"),
            parent=parent,
        )
    else:
        run_restore(parent, context, backup, done)


def run_restore(
    parent: QWidget,
    context: Context,
    backup: tuple[Path, str],
    done: Callable[[], object],
    exact: "Exact | None" = None,
) -> None:
    from facedesk.core.backup.restore import restore

    def restored(result: "Restored") -> None:
        show_restored(parent, result)
        done()

    now = context.now()
    context.jobs.run(
        lambda store, progress: restore(
            store.folder, *backup, now, progress, exact=exact, operator=store.operator
        ),
        restored,
        title=tr("Restoring"),
        parent=parent,
    )


def show_restored(parent: QWidget | None, restored: "Restored", title: str = "") -> None:
    text = "\n".join((restored.summary, *restored.warnings))
    is_whole = not (restored.losses or restored.warnings)
    tell(parent, title or tr("The backup is restored"), text, "good" if is_whole else "warn")
