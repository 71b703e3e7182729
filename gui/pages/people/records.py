"""Putting a person's record right: another ID, a merge with a second record, a face moved."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from facedesk.core.people import merging
from facedesk.core.records.person import Person
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import describe
from facedesk.core.system.language import tr
from facedesk.gui.live.people import PersonField
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog, confirm
from facedesk.gui.widgets.layout import form
from facedesk.gui.widgets.text import Field


def change_id(parent: QWidget, context: Context, person: Person) -> None:
    new = Field(tr("New ID"), person.id)
    new.selectAll()
    text = tr("Their face, PIN, badge and history stay theirs. At the desk they type the new ID.")
    dialog = Dialog(parent, tr("Change the ID of {}").format(person.name), new, text=text)
    dialog.add_cancel()
    context.jobs.add_write(
        dialog,
        tr("Save"),
        lambda: partial(merging.change_id, old_id=person.id, new_id=new.text()),
        lambda changed: context.notify(tr("{} now has the ID {}.").format(person.name, changed.id)),
    )
    dialog.ask()


def merge(parent: QWidget, context: Context, person: Person) -> None:
    text = tr(
        "The record that you choose gets this one's face and history, and keeps its own ID and "
        "details. This one, {}, goes. A merge cannot be undone."
    )
    title = tr("Merge {} into another record").format(person.name)
    dialog = HandOverDialog(parent, context, person, title, text.format(person.id))
    dialog.offer(tr("Merge"), lambda other: lambda s: merging.merge_people(s, person.id, other.id))


def move_face(parent: QWidget, context: Context, person: Person) -> None:
    title, now = tr("Whose face is this really?"), context.now()
    text = tr("It is taken from {} and given to the person whom you choose.").format(person.name)
    dialog = HandOverDialog(parent, context, person, title, text)
    kept_at = Field(tr("Needed unless they have agreed already"))
    count = len(merging.punches_by_face(context.store, person.id))
    punches = QCheckBox(tr("Move the punches that it made, too: {}").format(count))
    punches.setChecked(True)
    dialog.fields.addRow(tr("Where consent is kept"), kept_at)
    if count:
        dialog.body.addWidget(punches)

    def prepare(other: Person) -> Callable[[Store], object]:
        place, wanted = kept_at.text(), punches.isChecked()
        return lambda store: merging.move_face(store, person.id, other.id, place, now, wanted)

    dialog.offer(tr("Move face"), prepare)


class HandOverDialog(Dialog):
    """Chooses who gets something of `person`, and asks again if their faces do not match."""

    def __init__(
        self, parent: QWidget, context: Context, person: Person, title: str, text: str
    ) -> None:
        super().__init__(parent, title, text=text, width=560)
        self._context, self._person = context, person
        self._other = PersonField(context.store, tr("Name or ID"))
        self.fields = form((tr("Person"), self._other))
        self.body.addLayout(self.fields)

    def offer(self, action: str, prepare: Callable[[Person], Callable[[Store], object]]) -> None:
        jobs, models, person = self._context.jobs, self._context.folders.models, self._person

        def compare() -> None:
            other = self._other.person()
            jobs.run(
                lambda store, _: merging.faces_differ(store, models, person.id, other.id),
                partial(write, other),
                title=tr("Comparing faces"),
                parent=self,
                failed=self._refuse,
            )

        def write(other: Person, differ: bool) -> None:
            warning = tr("The faces of {} and {} do not match. Both would check in as {}.")
            question = tr("Are they one person all the same?")
            text = warning.format(person.name, other.name, other.name)
            if not differ or confirm(self, question, text, action, danger=True):
                work = prepare(other)
                jobs.run(
                    lambda store, _: work(store),
                    lambda _: self.accept(),
                    title=tr("Saving"),
                    parent=self,
                    failed=self._refuse,
                )

        self.add_cancel()
        self.add_button(action, compare, "danger")
        if self.ask():
            self._context.notify(tr("Saved."))

    def _refuse(self, error: Exception) -> None:
        self.problem.say(describe(error), "bad")
