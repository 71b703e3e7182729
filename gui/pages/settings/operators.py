"""Settings: who can sign in, and what each may do."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from facedesk.core.people.operators import ROLE_NAMES, all_operators, remove_operator, save_operator
from facedesk.core.people.roster import departments
from facedesk.core.records.operator import Operator, Role
from facedesk.core.site.opening import Store
from facedesk.core.system.language import later, tr
from facedesk.gui.pages.common.fields import Choice, NewPin
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.dialogs import Dialog, confirm
from facedesk.gui.widgets.layout import STRETCH, boxed, column, form, row, scrolling
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Field, Label

_DUTIES = {
    Role.RECEPTION: later("Enrolls people, and sees visitors and the roll call."),
    Role.MANAGER: later("Sees, corrects and approves hours."),
    Role.ADMIN: later("Does everything, settings and backups included."),
}


class OperatorsCard(Card):
    def __init__(self, context: Context) -> None:
        self._context = context
        self._rows: Rows[Operator] = Rows(
            [
                Column(tr("Name"), lambda operator: operator.name),
                Column(tr("Role"), lambda operator: tr(ROLE_NAMES[operator.role]), 160),
                Column(tr("Departments"), lambda operator: ", ".join(operator.departments)),
            ]
        )
        self.table = Table(self._rows)
        self._edit = Button(tr("Change"), lambda: self._open(self._chosen()))
        self._remove = Button(tr("Remove"), self._take_off)
        add = Button(tr("Add an operator"), lambda: self._open(None), icon="user-plus")
        advice = tr("Each has a PIN of their own, and their name goes on what they change.")
        super().__init__(
            Label(advice, "muted", wrap=True),
            self.table,
            row(add, STRETCH, self._edit, self._remove),
            title=tr("Who can sign in"),
        )
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)
        self.table.activated.connect(lambda: self._open(self._chosen()))
        context.changed.connect(self._list)
        self._list()

    def _list(self, topic: str = "settings") -> None:
        if topic == "settings":
            self._rows.show(all_operators(self._context.store))
            self.table.setFixedHeight(44 * min(len(self._rows.rows), 6) + 48)
            self.table.setVisible(bool(self._rows.rows))
            self._follow_choice()

    def _chosen(self) -> Operator | None:
        position = self.table.selected_row()
        return None if position is None else self._rows.rows[position]

    def _follow_choice(self) -> None:
        for button in (self._edit, self._remove):
            button.setEnabled(self._chosen() is not None)

    def _open(self, operator: Operator | None) -> None:
        OperatorDialog(self, self._context, operator).ask()

    def _take_off(self) -> None:
        if (operator := self._chosen()) and confirm(
            self,
            tr("Remove {}?").format(operator.name),
            tr("They can no longer sign in. Their name stays on what they did."),
            tr("Remove"),
            danger=True,
        ):
            self._context.jobs.write(partial(remove_operator, operator=operator), parent=self)


class OperatorDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, operator: Operator | None) -> None:
        self._operator = operator
        self.name, self.role = Field("", operator.name if operator else ""), Choice()
        for name in ROLE_NAMES.values():
            self.role.addItem(tr(name))
        usual = Role.RECEPTION if all_operators(context.store) else Role.ADMIN
        self.role.setCurrentIndex(list(ROLE_NAMES).index(operator.role if operator else usual))
        managed = operator.departments if operator else ()
        self.departments = {
            name: QCheckBox(name.replace("&", "&&"))
            for name in dict.fromkeys([*departments(context.store), *managed])
        }
        for name in managed:
            self.departments[name].setChecked(True)
        boxes = scrolling(column(*self.departments.values(), STRETCH, gap=6))
        boxes.setFixedHeight(min(30 * len(self.departments), 150))
        advice = Label(tr("Only these departments. With none ticked, all."), "muted", wrap=True)
        self._reach, self._duties = boxed(column(advice, boxes)), Label(role="muted", wrap=True)
        self.pin = NewPin(optional=operator is not None)
        fields = form((tr("Name"), self.name), (tr("Role"), self.role), ("", self._duties))
        title = tr("Change an operator") if operator else tr("Add an operator")
        super().__init__(parent, title, fields, self._reach, self.pin)
        self.add_cancel()
        context.jobs.add_write(self, tr("Save"), self._prepare)
        self.role.currentIndexChanged.connect(self._follow_role)
        self._follow_role()

    @property
    def _role(self) -> Role:
        return list(ROLE_NAMES)[self.role.currentIndex()]

    def _follow_role(self) -> None:
        self._duties.setText(tr(_DUTIES[self._role]))
        self._reach.setVisible(self._role is Role.MANAGER and bool(self.departments))

    def _prepare(self) -> Callable[[Store], Operator]:
        return partial(
            save_operator,
            name=self.name.text(),
            role=self._role,
            managed=[name for name, box in self.departments.items() if box.isChecked()],
            pin=self.pin.value() or None,
            uuid=self._operator.uuid if self._operator else "",
        )
