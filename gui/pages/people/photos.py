"""Enrolling many people from a folder of photos, and the report on it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Final

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from facedesk.core.people.roster import find_person
from facedesk.core.records.text import check_text
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import Cancelled, describe
from facedesk.core.system.language import later, show_number, tr
from facedesk.core.system.progress import Progress
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog, choose_folder, show_error
from facedesk.gui.widgets.layout import STRETCH, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Field, Label, Pill
from facedesk.gui.widgets.theme import Tone

if TYPE_CHECKING:
    from facedesk.core.people.photos import Enrolled

_TONES: Final[tuple[Tone, ...]] = ("bad", "warn", "good")


def enroll_from_folder(parent: QWidget, context: Context) -> None:
    folder = choose_folder(parent, tr("Choose a folder of photos"))
    if folder is None:
        return

    def look(store: Store, progress: Progress) -> Mapping[str, Sequence[Path]]:
        from facedesk.core.people.photos import photos_by_person

        photos = photos_by_person(folder)
        progress(1, 1)
        return photos

    def offer(photos: Mapping[str, Sequence[Path]]) -> None:
        dialog = ConsentDialog(parent, photos)
        if dialog.ask():
            _enroll(parent, context, folder, photos, dialog.kept_at())

    context.jobs.run(look, offer, title=tr("Looking for photos"), parent=parent)


def _enroll(
    parent: QWidget,
    context: Context,
    folder: Path,
    photos: Mapping[str, Sequence[Path]],
    kept_at: str,
) -> None:
    # Each person is committed in turn, so a run that stops early still has a report.
    results: list[Enrolled] = []
    wanted = [len(photos)]

    def work(store: Store, progress: Progress) -> None:
        from facedesk.core.faces.recogniser import Recogniser
        from facedesk.core.people.photos import enroll_photos, match_to_roster

        with suppress(Cancelled):
            recogniser = Recogniser(store, context.folders.models, progress=progress)
            matched, unknown = match_to_roster(store, photos)
            wanted[0] = len(matched) + len(unknown)
            for result in chain(unknown, enroll_photos(recogniser, matched, kept_at, progress)):
                results.append(result)

    def report(error: Exception | None) -> None:
        if results:
            ReportDialog(parent, context.store, folder, results, wanted[0], error).ask()
        elif error:
            show_error(parent, error)

    title = tr("Enrolling from photos")
    context.jobs.run(work, report, title=title, parent=parent, failed=report)


class ConsentDialog(Dialog):
    def __init__(self, parent: QWidget, photos: Mapping[str, Sequence[Path]]) -> None:
        super().__init__(parent, tr("Enroll from photos"), width=520)
        self._place = Field(tr("Such as: the personnel files, room 2"))
        question = tr("Where are their signed consent forms kept?")
        self._place.setAccessibleName(question)
        counts = (
            Pill(tr("People: {}").format(show_number(len(photos))), "accent"),
            Pill(tr("Photos: {}").format(show_number(sum(map(len, photos.values())))), "accent"),
        )
        examples = ", ".join(list(photos)[:3]) + ("…" if len(photos) > 3 else "")
        naming = tr("Each sub-folder or loose photo is called by a person's ID or name: {}")
        self.body.addLayout(row(*counts, STRETCH, gap=6))
        self.body.addWidget(Label(naming.format(examples), "muted", wrap=True))
        self.body.addWidget(Label(question, "strong"))
        self.body.addWidget(self._place)
        self.body.addWidget(Label(tr("Enroll only people who have signed your notice."), "caption"))
        self.add_cancel()
        self.add_action(tr("Enroll"), self.kept_at)

    def kept_at(self) -> str:
        return check_text(self._place.text(), later("Where consent is kept"))


class ReportDialog(Dialog):
    """A row for each person, with those who need a look at the top."""

    def __init__(
        self,
        parent: QWidget,
        store: Store,
        folder: Path,
        results: Sequence["Enrolled"],
        wanted: int,
        error: Exception | None,
    ) -> None:
        super().__init__(parent, tr("Enrolled from {}").format(folder.name), width=860)
        self._store, self._folder = store, folder
        words = (tr("Not enrolled"), tr("With a note"), tr("Enrolled"))
        grades = [_grade(result) for result in results]
        pills = [
            Pill(f"{word}: {show_number(grades.count(grade))}", _TONES[grade])
            for grade, word in enumerate(words)
            if grade in grades
        ]
        self._rows: Rows[Enrolled] = Rows(
            [
                Column(tr("Person"), lambda r: self._name(r.person), 210),
                Column("", lambda r: words[_grade(r)], 120, tone=lambda r: _TONES[_grade(r)]),
                Column(tr("Shots"), lambda r: str(r.shots), 70, right=True),
                Column(tr("Details"), lambda r: " ".join(self._notes(r))),
            ]
        )
        self._rows.show(sorted(results, key=_grade))
        self._table = Table(self._rows)
        self._table.setMinimumHeight(280)
        self._details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._details.setAccessibleName(tr("Details"))
        self._details.setFixedHeight(84)
        self.body.addLayout(row(*pills, STRETCH, gap=6))
        self.body.addWidget(self._table, 1)
        self.body.addWidget(self._details)
        self._details.setVisible(min(grades) < 2)
        self._table.selectionModel().selectionChanged.connect(self._explain)
        self._table.selectRow(0)
        if len(results) < wanted:
            cause = describe(error) if error else ""
            stopped = tr("Stopped after {} of {}. Run it again to do the rest. {}")
            self.problem.say(stopped.format(len(results), wanted, cause), "warn")
        self.add_action(tr("Done"))

    def _name(self, person_id: str) -> str:
        person = find_person(self._store, person_id)
        return f"{person.name} ({person_id})" if person and person.name != person_id else person_id

    def _notes(self, result: "Enrolled") -> list[str]:
        alike = tr("Looks like {}, so the desk will ask both for a PIN.")
        inside = f"{self._folder}{os.sep}"
        return [alike.format(self._name(other)) for other in result.look_alikes] + [
            problem.removeprefix(inside) for problem in result.problems
        ]

    def _explain(self) -> None:
        if (position := self._table.selected_row()) is not None:
            self._details.setPlainText("\n".join(self._notes(self._rows.rows[position])))


def _grade(result: "Enrolled") -> int:
    """Return 0 for nothing enrolled, 1 for enrolled with a note, and 2 for enrolled cleanly."""
    return 0 if not result.shots else 1 if result.problems or result.look_alikes else 2
