"""The Backups tab of Settings: portable and automatic backups, restoring, and a lost key."""

from PySide6.QtCore import QLocale
from PySide6.QtGui import QShowEvent

from facedesk.core.backup import portable
from facedesk.core.backup.local import Backup, list_backups, make_backup
from facedesk.core.privacy.erasure import erase_all_faces
from facedesk.core.site.keys import KeyLost, KeyUnavailable, key_problems
from facedesk.core.site.losses import accept_loss, describe_loss
from facedesk.core.system.language import show_date, show_moment, tr
from facedesk.gui.pages.backups.dialogs import ask_and_restore, choose_backup, new_passphrase
from facedesk.gui.pages.backups.second_place import SecondPlaceCard
from facedesk.gui.pages.common.fields import Section, explained
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner, Card, EmptyState
from facedesk.gui.widgets.dialogs import choose_destination, confirm, tell
from facedesk.gui.widgets.layout import STRETCH, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label


class BackupsSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.hold(
            self._loss_card(),
            self._key_card(),
            SecondPlaceCard(context),
            self._portable_card(),
            self._automatic_card(),
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()

    def _loss_card(self) -> Card:
        def accept() -> None:
            self.context.jobs.write(accept_loss, self._load, parent=self)

        self._lost = Banner()
        buttons = row(Button(tr("Accept the loss"), accept), STRETCH)
        self._loss = Card(self._lost, buttons, title=tr("Records are missing"))
        self._loss.hide()
        return self._loss

    def _key_card(self) -> Card:
        self._key_problem = Banner()
        self._give_up = Button(tr("Erase all faces…"), self._erase_faces, kind="danger")
        buttons = row(
            Button(tr("Take the key from a backup…"), self._recover_keys, kind="primary"),
            Button(tr("Look again"), self._load),
            STRETCH,
            self._give_up,
        )
        self._keys = Card(self._key_problem, buttons, title=tr("A key is out of reach"))
        self._keys.hide()
        return self._keys

    def _portable_card(self) -> Card:
        about = tr(
            "One file, locked with a passphrase, that restores everything on a new computer, faces "
            "and PINs included. Erasures cannot reach it."
        )
        self._last_portable = Label(role="muted")
        buttons = row(
            Button(tr("Save a backup…"), self._save, icon="export", kind="primary"),
            Button(tr("Restore from a file…"), self._restore_file, icon="folder-open"),
            STRETCH,
            self._last_portable,
        )
        return Card(Label(about, "muted", wrap=True), buttons, title=tr("Portable backup"))

    def _automatic_card(self) -> Card:
        kinds = {
            "daily": tr("Daily"),
            "manual": tr("On request"),
            "before-upgrade": tr("Before an upgrade"),
            "before-restore": tr("Before a restore"),
            "after-restore": tr("After a restore"),
        }
        self._backups: Rows[Backup] = Rows(
            [
                Column(tr("Made"), self._made),
                Column(tr("Why"), lambda backup: kinds.get(backup.kind, backup.kind)),
                Column(tr("Size"), self._size, 130, right=True),
            ]
        )
        advice = tr("One is made and checked on each day that FaceDesk runs.")
        self._table = Table(self._backups, EmptyState("archive", tr("No backups yet"), advice))
        self._table.setFixedHeight(230)
        self._restore_chosen = Button(
            tr("Restore the selected…"), self._restore_selected, icon="clock-counter-clockwise"
        )
        return Card(
            explained(tr("Keep"), advice, self.number("backups_kept", tr("daily backups"))),
            self._table,
            row(
                Button(tr("Back up now"), self._back_up, icon="archive"),
                self._restore_chosen,
                STRETCH,
            ),
            title=tr("Automatic backups"),
        )

    def _made(self, backup: Backup) -> str:
        return show_moment(backup.time.astimezone(self.context.zone))

    def _size(self, backup: Backup) -> str:
        return QLocale().formattedDataSize(backup.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)

    def _load(self, *_: object) -> None:
        context = self.context
        self._backups.show(list_backups(context.folders.data))
        self._table.selectRow(0)
        self._restore_chosen.setEnabled(bool(self._backups.rows))
        last = portable.last_portable(context.store)
        self._last_portable.setText(
            tr("Last saved on {}").format(show_date(last.astimezone(context.zone)))
            if last
            else tr("None saved yet")
        )
        self._lost.say(loss := describe_loss(context.store) or "", "bad")
        self._loss.setVisible(bool(loss))
        # A keyring may take its time, or ask for a password.
        context.jobs.run(lambda store, _: key_problems(store), self._show_keys, parent=self)

    def _show_keys(self, problems: dict[str, KeyUnavailable]) -> None:
        self._key_problem.say("\n".join(map(str, problems.values())), "warn")
        self._give_up.setVisible(isinstance(problems.get("face key"), KeyLost))
        self._keys.setVisible(bool(problems))

    def _back_up(self) -> None:
        now = self.context.now()
        self.context.jobs.run(
            lambda store, progress: make_backup(store.folder, "manual", now, progress=progress),
            self._load,
            title=tr("Backing up"),
            parent=self,
        )

    def _save(self) -> None:
        now = self.context.now()
        name = f"backup-{now.astimezone(self.context.zone).date()}{portable.SUFFIX}"
        path = choose_destination(self, tr("Save a backup"), name)
        if path and (passphrase := new_passphrase(self)):
            self.context.jobs.run(
                lambda store, progress: portable.write_portable(
                    store, path, passphrase, now, progress
                ),
                self._saved,
                title=tr("Backing up"),
                parent=self,
            )

    def _saved(self, warnings: list[str]) -> None:
        self._load()
        if warnings:
            tell(self, tr("The backup is not complete"), "\n".join(warnings), "warn")
        else:
            self.context.notify(tr("The backup is saved and checked."))

    def _restore_file(self) -> None:
        if chosen := choose_backup(self):
            question = tr("Restore {}?").format(chosen[0].name)
            ask_and_restore(self, self.context, question, chosen, self._load)

    def _restore_selected(self) -> None:
        if (chosen := self._table.selected_row()) is not None:
            backup = self._backups.rows[chosen]
            question = tr("Restore the backup of {}?").format(self._made(backup))
            ask_and_restore(self, self.context, question, (backup.path, ""), self._load)

    def _recover_keys(self) -> None:
        if chosen := choose_backup(self):
            self.context.jobs.run(
                lambda store, _: portable.recover_keys(store, *chosen),
                self._load,
                title=tr("Reading the backup"),
                parent=self,
            )

    def _erase_faces(self) -> None:
        text = tr(
            "Do this only if the key is gone for good. Everyone has to enroll their face again. "
            "People, PINs and time records are kept."
        )
        title, action = tr("Erase all faces?"), tr("Erase all faces")
        if confirm(self, title, text, action, danger=True):
            self.context.jobs.run(
                lambda store, _: erase_all_faces(store),
                self._load,
                title=tr("Erasing"),
                parent=self,
            )
