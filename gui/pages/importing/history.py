"""The imports that were made, each with a way back."""

from PySide6.QtWidgets import QWidget

from facedesk.core.exchange.import_history import KIND_WORDS, Import, Undone, history, undo
from facedesk.core.system.language import show_moment, show_number, tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog, confirm
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        super().__init__(parent, tr("Import history"), width=820)
        self._context = context
        self._rows: Rows[Import] = Rows(
            [
                Column(tr("When"), lambda one: show_moment(one.time.astimezone(context.zone)), 170),
                Column(tr("Kind"), lambda one: tr(KIND_WORDS[one.kind]), 90),
                Column(tr("File"), lambda one: one.file),
                Column(tr("Rows"), lambda one: show_number(one.rows), 80, right=True),
                Column(tr("By"), lambda one: one.author, 100),
                Column("", lambda one: tr("Undone") if one.state == "undone" else "", 90),
            ]
        )
        self.table = Table(self._rows, Label(tr("Nothing has been imported yet."), centred=True))
        self.table.setAccessibleName(tr("Import history"))
        self.table.setMinimumHeight(280)
        self.body.addWidget(self.table, 1)
        self._undo = self.add_button(tr("Undo this import"), self._ask, "danger")
        self.add_action(tr("Done"))
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self._reload()

    def _chosen(self) -> Import | None:
        place = self.table.selected_row()
        return None if place is None else self._rows.rows[place]

    def _reload(self) -> None:
        place = self.table.selected_row() or 0
        self._rows.show(history(self._context.store)[::-1])
        self.table.selectRow(place)
        self._offer()

    def _offer(self) -> None:
        chosen = self._chosen()
        self._undo.setEnabled(chosen is not None and chosen.state == "done")

    def _ask(self) -> None:
        text = tr("All that it added or changed is taken back. What was recorded since stays.")
        if (one := self._chosen()) and confirm(
            self, tr("Undo the import of {}?").format(one.file), text, tr("Undo"), danger=True
        ):
            self._context.jobs.run(
                lambda store, _: undo(store, one.number),
                self._show,
                title=tr("Undoing"),
                parent=self,
            )

    def _show(self, undone: Undone) -> None:
        self._reload()
        more = [tr("And {} more.").format(len(undone.kept) - 3)] if len(undone.kept) > 3 else []
        text = " ".join([tr("The import is undone."), *undone.kept[:3], *more])
        self.problem.say(text, "warn" if undone.kept else "good")
