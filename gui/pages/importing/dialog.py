"""Importing a roster or past punches: choose a file, see what will change, apply it."""

from pathlib import Path
from typing import Final

from PySide6.QtWidgets import QWidget

from facedesk.core.exchange import imports
from facedesk.core.exchange.reading.changes import Change, Outcome
from facedesk.core.exchange.reading.times import DateOrder, UnclearDates
from facedesk.core.system.errors import Cancelled
from facedesk.core.system.language import tr
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog, choose_file, show_error
from facedesk.gui.widgets.layout import STRETCH, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label, Pill
from facedesk.gui.widgets.theme import Tone

_KINDS: Final = "(*.csv *.tsv *.txt *.xlsx *.xlsm *.xlsb *.xls *.ods)"
_TONES: Final[dict[Outcome, Tone]] = {
    Outcome.REFUSED: "bad",
    Outcome.UPDATED: "warn",
    Outcome.ADDED: "good",
    Outcome.REPEATED: "muted",
    Outcome.UNCHANGED: "muted",
}


class PreviewDialog(Dialog):
    """The report on each row, with those that need a look at the top."""

    def __init__(self, parent: QWidget, path: Path, preview: imports.Preview) -> None:
        super().__init__(parent, tr("Import {}").format(path.name), width=860)
        words = {
            Outcome.REFUSED: tr("Refused"),
            Outcome.UPDATED: tr("To update"),
            Outcome.ADDED: tr("To add"),
            Outcome.REPEATED: tr("Repeated"),
            Outcome.UNCHANGED: tr("No change"),
        }
        counts, rank = preview.counts, {outcome: place for place, outcome in enumerate(Outcome)}
        pills = [Pill(f"{words[key]}: {counts[key]}", _TONES[key]) for key in words if counts[key]]
        self._rows: Rows[Change] = Rows(
            [
                Column(tr("Row"), lambda change: str(change.row), 70),
                Column(tr("ID"), lambda change: change.person_id, 90),
                Column("", lambda x: words[x.outcome], 110, tone=lambda x: _TONES[x.outcome]),
                Column(tr("Details"), lambda change: change.detail),
            ]
        )
        self._rows.show(sorted(preview.changes, key=lambda change: rank[change.outcome]))
        self._table = Table(self._rows, Label(tr("The file has no rows."), centred=True))
        self._table.setMinimumHeight(300)
        self._table.selectionModel().selectionChanged.connect(self._explain)
        self.body.addLayout(row(*pills, STRETCH, gap=6))
        self.body.addWidget(self._table, 1)
        self.body.addWidget(Label(" ".join(preview.notes), "caption", wrap=True))
        if counts[Outcome.REFUSED]:
            self._table.selectRow(0)
        self.add_cancel()
        anything = counts[Outcome.ADDED] + counts[Outcome.UPDATED] > 0
        self.add_action(tr("Import")).setEnabled(anything)

    def _explain(self) -> None:
        if (place := self._table.selected_row()) is not None:
            change = self._rows.rows[place]
            text = tr("Row {}: {}").format(change.row, change.detail)
            self.problem.say(text, _TONES[change.outcome])


def import_roster(parent: QWidget, context: Context) -> None:
    if path := _choose(parent, tr("Import a roster")):
        context.jobs.run(
            lambda store, progress: imports.preview_roster(store, path, progress),
            lambda preview: _offer(parent, context, path, preview),
            title=tr("Reading the file"),
            parent=parent,
        )


def import_punches(parent: QWidget, context: Context) -> None:
    if path := _choose(parent, tr("Import past punches")):
        _read_punches(parent, context, path, None)


def _choose(parent: QWidget, title: str) -> Path | None:
    return choose_file(parent, title, f"{tr('Spreadsheets')} {_KINDS}")


def _read_punches(parent: QWidget, context: Context, path: Path, order: DateOrder | None) -> None:
    def failed(error: Exception) -> None:
        if isinstance(error, UnclearDates):
            if chosen := _ask_date_order(parent, str(error)):
                _read_punches(parent, context, path, chosen)
        elif not isinstance(error, Cancelled):
            show_error(parent, error)

    now = context.now()
    context.jobs.run(
        lambda store, progress: imports.preview_punches(store, path, now, order, progress),
        lambda preview: _offer(parent, context, path, preview),
        title=tr("Reading the file"),
        parent=parent,
        failed=failed,
    )


def _ask_date_order(parent: QWidget, doubt: str) -> DateOrder | None:
    chosen: list[DateOrder] = []
    dialog = Dialog(parent, tr("How are the dates written?"), text=doubt, tone="warn")
    dialog.add_cancel()
    dialog.add_action(tr("Day first"), lambda: chosen.append(DateOrder.DAY_FIRST), "plain")
    dialog.add_action(tr("Month first"), lambda: chosen.append(DateOrder.MONTH_FIRST), "plain")
    return chosen[0] if dialog.ask() else None


def _offer(parent: QWidget, context: Context, path: Path, preview: imports.Preview) -> None:
    if PreviewDialog(parent, path, preview).ask():
        now = context.now()
        context.jobs.run(
            lambda store, progress: imports.apply(store, preview, now, progress),
            lambda done: context.notify(tr("Imported: {}").format(done.summary)),
            title=tr("Importing"),
            parent=parent,
        )
