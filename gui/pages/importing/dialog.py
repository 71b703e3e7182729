"""Importing a roster or past punches: choose a file, see what will change, apply it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Final

from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from facedesk.core.exchange import imports
from facedesk.core.exchange.reading.changes import Change, Choices, RowOutcome
from facedesk.core.exchange.reading.columns import UnclearColumns
from facedesk.core.exchange.reading.details import FIELD_WORDS
from facedesk.core.exchange.reading.layouts import Kind
from facedesk.core.exchange.reading.tables import ENCODINGS, UnclearEncoding
from facedesk.core.exchange.reading.times import ORDER_WORDS, DateOrder, UnclearDates
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import Cancelled, describe
from facedesk.core.system.language import later, show_number, tr, trn
from facedesk.core.system.progress import Progress
from facedesk.gui.pages.common.leaving import offer_to_close_stays
from facedesk.gui.pages.importing.mapping import ColumnChoices
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.dialogs import Dialog, choose_file, confirm, show_error
from facedesk.gui.widgets.layout import STRETCH, clear, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label, Pill
from facedesk.gui.widgets.theme import Tone

_KINDS: Final = " (*.csv *.tsv *.txt *.dat *.log *.json *.xlsx *.xlsm *.xlsb *.xls *.ods)"
_LOOKS: Final[dict[RowOutcome, tuple[str, Tone]]] = {
    RowOutcome.REFUSED: (later("Refused"), "bad"),
    RowOutcome.UPDATED: (later("To update"), "warn"),
    RowOutcome.ADDED: (later("To add"), "good"),
    RowOutcome.REPEATED: (later("Repeated"), "muted"),
    RowOutcome.UNCHANGED: (later("No change"), "muted"),
}
_QUESTIONS: Final = (UnclearColumns, UnclearDates, UnclearEncoding)


class PreviewDialog(Dialog):
    """The report on each row, and all that can be said about how to read the file."""

    def __init__(self, parent: QWidget, context: Context, kind: Kind, path: Path) -> None:
        super().__init__(parent, tr("Import {}").format(path.name), width=920)
        self._context, self._kind, self._path, self._choices = context, kind, path, Choices()
        self.preview: imports.Preview | None = None
        self.views = Segments([tr("What will change"), tr("Columns")])
        orders = {order: tr(word) for order, word in ORDER_WORDS.items()}
        self.dates = _box(tr("Dates"), {"": tr("Dates: as the file shows"), **orders})
        names = {name: tr(word) for name, word in ENCODINGS.items()}
        self.encoding = _box(tr("Encoding"), {"": tr("Encoding: this PC's usual"), **names})
        self._rows: Rows[Change] = Rows(
            [
                Column(tr("Row"), lambda change: str(change.row), 70),
                Column(tr("ID"), lambda change: change.person_id, 90),
                Column("", _outcome, 110, tone=lambda change: _LOOKS[change.outcome][1]),
                Column(tr("Details"), lambda change: change.detail),
            ]
        )
        self.table = Table(self._rows, Label(tr("No rows to show."), centred=True))
        self.columns = ColumnChoices()
        self._stack, self._pills = QStackedWidget(), row(gap=6)
        self._stack.addWidget(self.table)
        self._stack.addWidget(self.columns)
        self._stack.setMinimumHeight(200)
        self._notes = Label(role="caption", wrap=True)
        self._same = Button(tr("The same person"), partial(self._answer, True))
        self._different = Button(tr("Two people"), partial(self._answer, False))
        self._no_ids = Button(tr("The file has no IDs"), lambda: self._choose_columns({"id": ""}))
        self.body.addLayout(row(self.views, STRETCH, self.dates, self.encoding))
        self.body.addWidget(self._stack, 1)
        self.body.addLayout(row(self._pills, STRETCH, self._same, self._different, self._no_ids))
        self.body.addWidget(self._notes)
        self.add_cancel()
        self._import = self.add_button(tr("Import"), self._confirm)

        self.views.chosen.connect(self._stack.setCurrentIndex)
        self.table.selectionModel().selectionChanged.connect(self._explain)
        self.columns.chosen.connect(self._choose_columns)
        self.dates.activated.connect(self._choose_reading)
        self.encoding.activated.connect(self._choose_reading)

    def show_preview(self, found: tuple[imports.Preview, list[Change]]) -> None:
        preview, ordered = found
        self._reset(preview)
        counts = preview.counts
        for outcome, (word, tone) in _LOOKS.items():
            if counts[outcome]:
                pill = Pill(f"{tr(word)}: {show_number(counts[outcome])}", tone)
                self._pills.addWidget(pill)
                pill.show()
        self._rows.show(ordered)
        self.columns.show_table(preview.table)
        self._notes.setText(" ".join(note[:200] for note in preview.notes))
        self._import.setEnabled(counts[RowOutcome.ADDED] + counts[RowOutcome.UPDATED] > 0)
        if counts[RowOutcome.REFUSED]:
            self.table.selectRow(0)

    def show_question(self, error: Exception) -> None:
        self._reset(None)
        self._rows.show([])
        self.problem.say(describe(error), "warn")
        if isinstance(error, UnclearColumns):
            self.columns.show_table(error.table)
            self.views.choose(1)
            if error.field:
                question = tr('Which column holds "{}"? Choose above each column what it is.')
                self.problem.say(question.format(tr(FIELD_WORDS[error.field])), "warn")
            self._no_ids.setVisible(self._kind == "roster" and error.field == "id")
        elif isinstance(error, UnclearDates | UnclearEncoding):
            dates = isinstance(error, UnclearDates)
            advice = tr("Choose the dates' order above.") if dates else tr("Choose it above.")
            self.problem.say(f"{error} {advice}", "warn")
            (self.dates if dates else self.encoding).setFocus()

    def _reset(self, preview: imports.Preview | None) -> None:
        self.preview = preview
        clear(self._pills)
        self._notes.clear()
        self.problem.say("")
        self._import.setEnabled(False)
        for button in (self._same, self._different, self._no_ids):
            button.hide()

    def _explain(self) -> None:
        if (place := self.table.selected_row()) is not None:
            change = self._rows.rows[place]
            text = tr("Row {}: {}").format(change.row, change.detail)
            self.problem.say(text, _LOOKS[change.outcome][1])
            self._same.setVisible(change.conflict)
            self._different.setVisible(change.conflict)

    def _answer(self, same: bool) -> None:
        if (place := self.table.selected_row()) is not None:
            self._read_again(same={**self._choices.same, self._rows.rows[place].person_id: same})

    def _choose_columns(self, chosen: dict[str, str]) -> None:
        self._read_again(columns={**self._choices.columns, **chosen})

    def _choose_reading(self) -> None:
        order = self.dates.currentData()
        self._read_again(
            dates=DateOrder(order) if order else None, encoding=self.encoding.currentData()
        )

    def _read_again(self, **answers: Any) -> None:
        self._choices = replace(self._choices, **answers)
        self._reset(None)
        self._notes.setText(tr("Reading the file…"))
        work = partial(_read, self._context, self._kind, self._path, self._choices)
        self._context.jobs.run(
            work, self.show_preview, parent=self, failed=self.show_question, replaces="import"
        )

    def _confirm(self) -> None:
        count = self.preview.faces_to_erase if self.preview else 0
        text = trn(
            "This deactivates {} person who is enrolled, and erases their face for good.",
            "This deactivates {} people who are enrolled, and erases their faces for good.",
            count,
        )
        if not count or confirm(self, tr("Import?"), text.format(count), tr("Import"), danger=True):
            self.accept()


def import_roster(parent: QWidget, context: Context) -> None:
    _import_file(parent, context, "roster", tr("Import a roster"))


def import_punches(parent: QWidget, context: Context) -> None:
    _import_file(parent, context, "punches", tr("Import past punches"))


def _import_file(parent: QWidget, context: Context, kind: Kind, title: str) -> None:
    kinds = ";;".join([tr("Spreadsheets and logs") + _KINDS, tr("All files") + " (*)"])
    path = choose_file(parent, title, kinds)
    if path is None:
        return

    def offer(found: tuple[imports.Preview, list[Change]] | Exception) -> None:
        if isinstance(found, Exception) and not isinstance(found, _QUESTIONS):
            if not isinstance(found, Cancelled):
                show_error(parent, found)
            return
        dialog = PreviewDialog(parent, context, kind, path)
        if isinstance(found, Exception):
            dialog.show_question(found)
        else:
            dialog.show_preview(found)
        if dialog.ask() and dialog.preview:
            _apply(parent, context, dialog.preview)

    work = partial(_read, context, kind, path, Choices())
    context.jobs.run(work, offer, title=tr("Reading the file"), parent=parent, failed=offer)


def _read(
    context: Context, kind: Kind, path: Path, choices: Choices, store: Store, progress: Progress
) -> tuple[imports.Preview, list[Change]]:
    """Return the preview, and its rows with those that need a look at the top."""
    preview = imports.preview(store, kind, path, context.now(), choices, progress)
    rank = {outcome: place for place, outcome in enumerate(RowOutcome)}
    return preview, sorted(preview.changes, key=lambda one: rank[one.outcome] - one.conflict)


def _apply(parent: QWidget, context: Context, preview: imports.Preview) -> None:
    def finished(done: imports.Preview) -> None:
        context.notify(tr("Imported: {}").format(done.summary))
        offer_to_close_stays(parent, context, done.leaving)

    now = context.now()
    context.jobs.run(
        lambda store, progress: imports.apply(store, preview, now, progress),
        finished,
        title=tr("Importing"),
        parent=parent,
    )


def _outcome(change: Change) -> str:
    return tr("Conflict") if change.conflict else tr(_LOOKS[change.outcome][0])


def _box(name: str, choices: dict[Any, str]) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    for value, text in choices.items():
        box.addItem(text, str(value))
    return box
