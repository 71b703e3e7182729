"""The forms that share a site, join one, and remove a desk."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtWidgets import QCheckBox, QWidget

from facedesk.core.site.desks import Desk
from facedesk.core.site.opening import Store
from facedesk.core.site.settings import change_settings, mark_set_up
from facedesk.core.system.errors import Cancelled, UserError, describe
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import form
from facedesk.gui.widgets.text import Field


class HubDialog(Dialog):
    """To "move" is to give a desk of the site the hub's new address or password."""

    def __init__(
        self, parent: QWidget, context: Context, purpose: Literal["share", "join", "move"]
    ) -> None:
        title, action, advice = {
            "share": (
                tr("Share this site"),
                tr("Share"),
                tr(
                    "The hub is an empty PostgreSQL database, and can read nothing that it holds. "
                    "Choose a long passphrase and write it down: every other desk needs it."
                ),
            ),
            "join": (
                tr("Join a site"),
                tr("Join"),
                tr("This desk takes the site's people, hours, settings and admin PIN."),
            ),
            "move": (
                tr("Change the hub"),
                tr("Connect"),
                tr("Give the hub's new address or password. An empty hub is filled from here."),
            ),
        }[purpose]
        self._context, self._purpose = context, purpose
        self.address = Field("postgresql://user:password@computer/database")
        self.passphrase, self.again = Field(secret=True), Field(secret=True)
        self.door = Field(tr("Main entrance"), context.settings.door)
        self.office = QCheckBox(tr("This PC is an office, where nobody checks in"))
        self.office.setChecked(context.settings.office)
        fields: list[tuple[str, QWidget]] = [
            (tr("The hub's address"), self.address),
            (tr("The site's passphrase"), self.passphrase),
        ]
        fields += [(tr("Once more"), self.again)] if purpose == "share" else []
        fields += [(tr("This desk's name"), self.door)] if purpose != "move" else []
        fields += [("", self.office)] if purpose == "join" else []
        super().__init__(parent, title, form(*fields), text=advice, width=640)
        self.add_cancel()
        self.add_button(action, self._start)

    def _start(self) -> None:
        url, passphrase, door = self.address.text(), self.passphrase.text(), self.door.text()
        purpose, office = self._purpose, self.office.isChecked()
        if purpose == "share" and passphrase != self.again.text():
            raise UserError(tr("The two passphrases differ."))

        def work(store: Store, progress: Progress) -> None:
            from facedesk.core.sync.sharing import join_site, share_site

            (join_site if purpose == "join" else share_site)(store, url, passphrase, door, progress)
            if purpose == "join":
                change_settings(store, office=office)
                mark_set_up(store)

        _run(self, self._context, work)


class RemoveDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, desk: Desk) -> None:
        self.passphrase = Field(secret=True)
        super().__init__(
            parent,
            tr("Remove {}?").format(desk.door),
            form((tr("The site's passphrase"), self.passphrase)),
            text=tr(
                "The site gets a new key, so that desk can read nothing new. It keeps what it "
                "has, sent or not. After a theft, change the hub's password too."
            ),
            tone="bad",
            width=560,
        )
        self._context, self._desk = context, desk
        self.add_cancel()
        self.add_button(tr("Remove"), self._start, "danger")

    def _start(self) -> None:
        desk, passphrase = self._desk.id, self.passphrase.text()

        def work(store: Store, progress: Progress) -> None:
            from facedesk.core.sync.sharing import remove_desk

            remove_desk(store, desk, passphrase, progress)

        _run(self, self._context, work)


def _run(dialog: Dialog, context: Context, work: Callable[[Store, Progress], None]) -> None:
    """Close the dialog when the work is done, or show in it why that failed."""

    def done(_: None) -> None:
        context.hub.restart()
        dialog.accept()

    def failed(error: Exception) -> None:
        dialog.problem.say("" if isinstance(error, Cancelled) else describe(error), "bad")

    context.jobs.run(work, done, title=dialog.windowTitle(), parent=dialog, failed=failed)
