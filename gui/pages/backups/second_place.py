"""The card that chooses the second place, and says how its backups are going."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtGui import QShowEvent

from facedesk.core.backup import second
from facedesk.core.site.opening import Store
from facedesk.core.site.second_place import second_place
from facedesk.core.system.language import show_moment, tr
from facedesk.core.system.progress import Progress
from facedesk.gui.pages.backups.dialogs import new_passphrase
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner, Card
from facedesk.gui.widgets.dialogs import choose_folder, confirm, tell
from facedesk.gui.widgets.layout import STRETCH, row
from facedesk.gui.widgets.text import Label


class SecondPlaceCard(Card):
    def __init__(self, context: Context) -> None:
        about = tr(
            "A USB disk or a network folder gets a locked backup each day, so that the site "
            "survives this computer. Erasures reach those backups too."
        )
        super().__init__(Label(about, "muted", wrap=True), title=tr("Second place"))
        self._context, self._state = context, Banner()
        self._now = Button(tr("Back up there now"), self._back_up, icon="archive")
        self._stop = Button(tr("Stop…"), self._stop_using)
        choose = Button(tr("Choose a folder…"), self._choose, icon="folder-open")
        self.body.addWidget(self._state)
        self.body.addLayout(row(choose, self._now, STRETCH, self._stop))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()

    def _load(self, *_: object) -> None:
        context = self._context
        place = second_place(context.store)
        self._now.setVisible(bool(place))
        self._stop.setVisible(bool(place))
        if overdue := second.overdue(context.store, context.now()):
            self._state.say(overdue, "bad")
        elif place:
            saved = show_moment(place.saved.astimezone(context.zone))
            words = tr("{folder}, last saved on {time}")
            self._state.say(words.format(folder=place.folder, time=saved), "good")
        else:
            self._state.say("")

    def _choose(self) -> None:
        folder = choose_folder(self, tr("Choose the second place"))
        if folder and (passphrase := new_passphrase(self)):
            self._save(
                lambda store, now, progress: second.choose_second_place(
                    store, folder, passphrase, now, progress
                )
            )

    def _back_up(self) -> None:
        self._save(second.back_up_to_second_place)

    def _save(self, save: Callable[[Store, datetime, Progress], list[str]]) -> None:
        def saved(warnings: list[str]) -> None:
            self._load()
            if warnings:
                tell(self, tr("The backup is not complete"), "\n".join(warnings), "warn")

        now = self._context.now()
        self._context.jobs.run(
            lambda store, progress: save(store, now, progress),
            saved,
            title=tr("Backing up"),
            parent=self,
        )

    def _stop_using(self) -> None:
        text = tr("The backups that are there stay, and erasures no longer reach them.")
        if confirm(self, tr("Stop backing up there?"), text, tr("Stop"), danger=True):
            stop = partial(second.stop_second_place, now=self._context.now())
            self._context.jobs.write(stop, self._load, parent=self)
