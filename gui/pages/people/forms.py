"""Changing a person's details, PIN and badge."""

from dataclasses import replace

from PySide6.QtWidgets import QCompleter, QWidget

from facedesk.core.people.pins import has_badge, has_pin, set_badge, set_pin
from facedesk.core.people.roster import departments, get_person, save_person
from facedesk.core.records.person import Person
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import NewPin
from facedesk.gui.pages.common.hours import HoursEditor
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import form
from facedesk.gui.widgets.text import Field, Label


class PersonDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        super().__init__(parent, tr("Edit {}").format(person.name), width=560)
        self._context, self._id = context, person.id
        self._name = Field(text=person.name)
        self._department = Field(tr("Optional"), person.department)
        self._department.setCompleter(QCompleter(departments(context.store), self))
        self.hours = HoursEditor(person.expected)
        self.body.addLayout(
            form(
                (tr("ID"), Label(person.id, wrap=True)),
                (tr("Name"), self._name),
                (tr("Department"), self._department),
                (tr("Expected hours"), self.hours),
            )
        )
        self.add_cancel()
        self.add_action(tr("Save"), self._save)

    def _save(self) -> None:
        store = self._context.store
        with store.transaction():
            # Read again: another program may have deactivated or erased them meanwhile.
            changed = replace(
                get_person(store, self._id),
                name=self._name.text(),
                department=self._department.text(),
                expected=self.hours.value(),
            )
            save_person(store, changed)


class PinDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        pin, store = NewPin(), context.store
        super().__init__(
            parent,
            tr("PIN for {}").format(person.name),
            pin,
            text=tr("Let them type it. At the desk they give their ID, {}, and this PIN.").format(
                person.id
            ),
        )
        if has_pin(store, person.id):
            self.add_action(tr("Remove PIN"), lambda: set_pin(store, person.id, None), "danger")
        self.add_cancel()
        self.add_action(tr("Save"), lambda: set_pin(store, person.id, pin.value()))


class BadgeDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, person: Person) -> None:
        code, store = Field(tr("Badge code"), secret=True), context.store

        def save() -> None:
            # If this badge is refused, the next one's code must not be added on to it.
            code.selectAll()
            code.setFocus()
            set_badge(store, person.id, code.text())

        super().__init__(
            parent,
            tr("Badge for {}").format(person.name),
            code,
            text=tr("Hold the badge to the reader, or type its code."),
        )
        if has_badge(store, person.id):
            self.add_action(tr("Remove badge"), lambda: set_badge(store, person.id, None), "danger")
        self.add_cancel()
        self.add_action(tr("Save"), save)
