"""The Desks tab of Settings: sharing or joining a site, and how its desks stand."""

from functools import partial
from typing import Literal

from PySide6.QtGui import QShowEvent

from facedesk.core.site.desks import Desk, SiteStatus, desk_problems, site_status
from facedesk.core.site.opening import Store
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import Section, explained
from facedesk.gui.pages.desks.conflicts import ConflictsDialog
from facedesk.gui.pages.desks.dialogs import HubDialog, RemoveDialog
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner, Card, EmptyState
from facedesk.gui.widgets.dialogs import confirm
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label


class DesksSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._alone = Card(
            EmptyState(
                "door",
                tr("This desk works on its own"),
                tr(
                    "With a second door or an office, share the site through a hub. Every desk "
                    "then has everything, and carries on when the network is down."
                ),
                Button(tr("Join a site…"), partial(self._connect, "join")),
                Button(tr("Share this site…"), partial(self._connect, "share"), kind="primary"),
            )
        )
        self._desks: Rows[Desk] = Rows(
            [Column(tr("Desk"), lambda desk: desk.door), Column(tr("Last heard"), self._heard, 260)]
        )
        self._table, self._problems = Table(self._desks), Banner()
        self._address, self._erasures = Label(wrap=True), Label(role="muted", wrap=True)
        desks = Card(
            self._problems,
            self._table,
            self._erasures,
            row(
                Button(tr("Conflicts…"), lambda: ConflictsDialog(self, context).ask()),
                STRETCH,
                Button(tr("Remove desk…"), self._remove, kind="danger"),
            ),
            title=tr("Desks"),
        )
        change = Button(tr("Change the hub…"), partial(self._connect, "move"))
        hub = Card(
            explained(tr("This desk's name"), tr("Usually its door."), self.text("door")),
            row((self._address, 1), change, Button(tr("Stop sharing…"), self._leave)),
            title=tr("This desk"),
        )
        self._shared = boxed(column(desks, hub, gap=16))
        self.hold(self._alone, self._shared)
        self._show(site_status(context.store))
        context.changed.connect(self._load)
        context.hub.changed.connect(self._load)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()

    def _load(self) -> None:
        if self.isVisible():
            self.context.jobs.run(
                lambda store, _: site_status(store), self._show, parent=self, replaces="desks"
            )

    def _show(self, status: SiteStatus) -> None:
        context = self.context
        self._alone.setVisible(not status.hub)
        self._shared.setVisible(bool(status.hub))
        self._address.setText(tr("Hub: {}").format(status.hub))
        problems = [context.hub.state.reason, *desk_problems(context.store, context.now())]
        self._problems.say("\n".join(filter(None, problems)), "warn")
        doors = sorted({door for doors in status.unconfirmed.values() for door in doors})
        self._erasures.setText(tr("Erasures not yet confirmed by: {}").format(", ".join(doors)))
        self._erasures.setVisible(bool(doors))
        members = [desk for desk in status.desks if not desk.removed]
        if members != self._desks.rows:
            chosen = self._chosen()
            self._desks.show(members)
            for place, desk in enumerate(members):
                if chosen and desk.id == chosen.id:
                    self._table.selectRow(place)
            row_height = self._table.verticalHeader().defaultSectionSize()
            self._table.setFixedHeight(row_height * (1 + min(len(members), 6)))

    def _heard(self, desk: Desk) -> str:
        return tr("this desk") if desk.is_this_one else desk.shown_heard(self.context.zone)

    def _chosen(self) -> Desk | None:
        place = self._table.selected_row()
        return None if place is None else self._desks.rows[place]

    def _connect(self, purpose: Literal["share", "join", "move"]) -> None:
        if HubDialog(self, self.context, purpose).ask():
            self.context.notify(tr("This desk is connected to the hub."))

    def _remove(self) -> None:
        desk = self._chosen()
        if desk is None or desk.is_this_one:
            self.context.notify(tr("Choose another desk in the list first."))
        elif RemoveDialog(self, self.context, desk).ask():
            self.context.notify(tr("{} is removed, and can read nothing new.").format(desk.door))

    def _leave(self) -> None:
        advice = tr("This desk keeps its records and carries on by itself. It can join again.")
        if confirm(self, tr("Stop sharing?"), advice, tr("Stop sharing"), danger=True):
            self.context.jobs.write(_leave_site, parent=self)


def _leave_site(store: Store) -> None:
    from facedesk.core.sync.sharing import leave_site

    leave_site(store)
