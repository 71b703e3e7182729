"""One person: their shots, their PIN and badge, and all that can be done for them."""

from collections.abc import Callable, Mapping
from typing import Final

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QLayout, QListWidget, QListWidgetItem, QMenu, QWidget

from facedesk.core.faces.face_data import marked_as_look_alikes, shot_ids
from facedesk.core.faces.vision.face import Image
from facedesk.core.people.pins import has_badge, has_pin
from facedesk.core.people.roster import find_person, set_active
from facedesk.core.privacy.consent import has_consent
from facedesk.core.privacy.erasure import remove_shot
from facedesk.core.records.person import Person
from facedesk.core.system.language import show_date, tr, trn
from facedesk.gui.pages.common.leaving import offer_to_close_stays
from facedesk.gui.pages.people import records
from facedesk.gui.pages.people.forms import BadgeDialog, PersonDialog, PinDialog
from facedesk.gui.pages.people.rows import Portraits
from facedesk.gui.pages.privacy import actions
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner, Card
from facedesk.gui.widgets.dialogs import confirm
from facedesk.gui.widgets.layout import STRETCH, column, row, scrolling
from facedesk.gui.widgets.pictures import avatar
from facedesk.gui.widgets.text import Label

_SHOT: Final = 60


class PersonCard(Card):
    """Hidden while nobody is chosen."""

    def __init__(self, context: Context, portraits: Portraits) -> None:
        super().__init__(margin=16)
        self._context, self._portraits = context, portraits
        self._person = Person("", "")
        self.setFixedWidth(300)

        self._avatar = QLabel()
        self._name = Label(role="heading", wrap=True)
        self._about = Label(role="muted", wrap=True)
        self._face, self._pin, self._badge, self._hours = (
            Label(role="muted", wrap=True) for _ in range(4)
        )
        self._alike = Banner()
        self.shots = _strip(tr("Shots"))
        self._add_look = Button("", self._enroll, kind="quiet")
        self._remove = Button(tr("Remove this shot"), self._remove_shot, kind="danger")
        self._set_pin = Button("", lambda: self._ask(PinDialog), kind="quiet")
        self._set_badge = Button("", lambda: self._ask(BadgeDialog), kind="quiet")
        self.menu = QMenu(self)
        more = Button(tr("More"))
        more.setMenu(self.menu)

        heading = column(STRETCH, self._name, self._about, STRETCH, gap=0)
        facts = column(
            self._alike,
            _fact(tr("Face"), self._face, self._add_look),
            self.shots,
            self._remove,
            _fact(tr("PIN"), self._pin, self._set_pin),
            _fact(tr("Badge"), self._badge, self._set_badge),
            _fact(tr("Expected hours"), self._hours),
            STRETCH,
        )
        self.body.addLayout(row(self._avatar, (heading, 1), gap=14))
        self.body.addWidget(scrolling(facts), 1)
        edit = Button(tr("Edit"), self.edit, icon="pencil-simple")
        self.body.addLayout(row((edit, 1), (more, 1)))
        self.shots.itemSelectionChanged.connect(self._offer_removal)
        self.hide()

    def show_person(self, person_id: str) -> None:
        store = self._context.store
        person = self._person = find_person(store, person_id) or Person("", "")
        self.setVisible(bool(person.id))
        portraits = self._portraits.shots(person.id, _SHOT)
        self._avatar.setPixmap(avatar(person.name, next(iter(portraits.values()), None), _SHOT))
        self._name.setText(person.name)
        about = (person.id, person.department, "" if person.active else tr("Deactivated"))
        until = tr("Until {}").format(show_date(person.last_day)) if person.last_day else ""
        self._about.setText(" · ".join(filter(None, (*about, until))))

        self._show_shots(portraits)
        pin, badge = has_pin(store, person.id), has_badge(store, person.id)
        self._pin.setText(tr("Set") if pin else tr("None"))
        self._set_pin.setText(tr("Change PIN") if pin else tr("Set a PIN"))
        self._badge.setText(tr("Issued") if badge else tr("None"))
        self._set_badge.setText(tr("Change badge") if badge else tr("Give a badge"))
        alike = person.id in marked_as_look_alikes(store)
        warning = tr("Looks like someone else here, so the desk also asks for a PIN.")
        self._alike.say(warning if alike else "", "muted" if pin else "warn")
        self._hours.setText(str(person.expected or tr("None")))
        self._fill_menu(has_face=has_consent(store, person.id))

    def edit(self) -> None:
        self._ask(PersonDialog)

    def _show_shots(self, portraits: Mapping[str, Image]) -> None:
        self.shots.clear()
        for number, (shot_id, portrait) in enumerate(portraits.items(), 1):
            item = QListWidgetItem(QIcon(avatar("", portrait, _SHOT, radius=8)), "", self.shots)
            item.setSizeHint(QSize(_SHOT + 20, _SHOT + 16))
            item.setData(Qt.ItemDataRole.UserRole, shot_id)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, tr("Shot {}").format(number))
        self.shots.setVisible(bool(portraits))
        self._offer_removal()
        count = len(shot_ids(self._context.store, self._person.id))
        shots = trn("{} shot", "{} shots", count).format(count)
        self._face.setText(shots if count else tr("Not enrolled"))
        self._add_look.setText(tr("Add a look") if count else tr("Enroll"))
        self._add_look.setEnabled(self._person.active)

    def _fill_menu(self, has_face: bool) -> None:
        def offer(text: str, flow: Callable[[QWidget, Context, Person], object]) -> None:
            self.menu.addAction(text, lambda: flow(self, self._context, self._person))

        # The action whose flow is changing this person may still be running.
        for action in self.menu.actions():
            self.menu.removeAction(action)
            action.deleteLater()
        offer(tr("Change ID…"), records.change_id)
        offer(tr("Merge into another record…"), records.merge)
        if has_face:
            offer(tr("Move face to someone else…"), records.move_face)
        self.menu.addSeparator()
        offer(tr("Export their data…"), actions.export_person)
        if self._person.active:
            self.menu.addAction(tr("Deactivate…"), self._deactivate)
        else:
            self.menu.addAction(tr("Reactivate"), self._reactivate)
        self.menu.addSeparator()
        if has_face:
            offer(tr("Withdraw consent…"), actions.withdraw_consent)
            offer(tr("Erase face…"), actions.erase_face)
        offer(tr("Erase person…"), actions.erase_person)

    def _ask(self, form: type[PersonDialog | PinDialog | BadgeDialog]) -> None:
        if form(self, self._context, self._person).ask():
            self._context.notify(tr("Saved."))

    def _enroll(self) -> None:
        self._context.enroll_requested.emit(self._person.id)

    def _offer_removal(self) -> None:
        self._remove.setVisible(bool(self.shots.selectedItems()))

    def _remove_shot(self) -> None:
        shot_id = self.shots.selectedItems()[0].data(Qt.ItemDataRole.UserRole)
        if len(shot_ids(self._context.store, self._person.id)) == 1:
            # Nothing of the face would be left, and that deserves a receipt.
            actions.erase_face(self, self._context, self._person)
        elif confirm(
            self,
            tr("Remove this shot?"),
            tr("{} will be recognised by their other shots.").format(self._person.name),
            tr("Remove"),
            danger=True,
        ):
            self._context.jobs.run(lambda store, _: remove_shot(store, shot_id), parent=self)

    def _deactivate(self) -> None:
        person = self._person
        if confirm(
            self,
            tr("Deactivate {}?").format(person.name),
            tr(
                "They can no longer check in, and their face data is erased for good. Their time "
                "records stay. If they come back, reactivate them and enroll their face again."
            ),
            tr("Deactivate"),
            danger=True,
        ):
            self._set_active(person, False, tr("Deactivating…"), tr("{} is deactivated."))

    def _reactivate(self) -> None:
        self._set_active(self._person, True, "", tr("{} is active again."))

    def _set_active(self, person: Person, active: bool, title: str, done: str) -> None:
        def finished(_: None) -> None:
            self._context.notify(done.format(person.name))
            offer_to_close_stays(self, self._context, [] if active else [person])

        self._context.jobs.run(
            lambda store, _: set_active(store, person.id, active),
            finished,
            title=title,
            parent=self,
        )


def _fact(caption: str, value: Label, *buttons: Button) -> QLayout:
    return row((column(Label(caption, "strong"), value, gap=0), 1), *buttons)


def _strip(name: str) -> QListWidget:
    strip = QListWidget()
    strip.setAccessibleName(name)
    strip.setFlow(QListWidget.Flow.LeftToRight)
    strip.setIconSize(QSize(_SHOT, _SHOT))
    strip.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
    strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    strip.setFixedHeight(_SHOT + 32)
    return strip
