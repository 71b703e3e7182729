"""What the Accuracy page shows of a review: figures, charts and two lists."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from facedesk.core.lab.charts import Canvas, one_shot_chart, roc_chart, score_chart
from facedesk.core.lab.evaluation import Evaluation
from facedesk.core.lab.open_set import OpenSet
from facedesk.core.lab.report import percent
from facedesk.core.lab.site import Advice, ClosePair, Weakness
from facedesk.core.records.person import Person
from facedesk.core.system.language import show_number, tr
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Card, EmptyState, Stat
from facedesk.gui.widgets.layout import column, row
from facedesk.gui.widgets.table import Column, Rows, Table
from facedesk.gui.widgets.text import Label
from facedesk.gui.widgets.theme import colours


class Chart(QWidget):
    """One of the report's charts, drawn for this size and theme."""

    def __init__(self, name: str, draw: Callable[[Canvas, Evaluation], str]) -> None:
        super().__init__()
        self._draw = draw
        self._evaluation: Evaluation | None = None
        self._drawn: tuple[Canvas, bytes] | None = None
        self.setMinimumSize(240, 130)
        self.setAccessibleName(name)

    def show_evaluation(self, evaluation: Evaluation) -> None:
        self._evaluation, self._drawn = evaluation, None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._evaluation is None:
            return
        canvas = Canvas(self.width(), self.height(), asdict(colours()))
        if self._drawn is None or self._drawn[0] != canvas:
            self._drawn = canvas, self._draw(canvas, self._evaluation).encode()
        with QPainter(self) as painter:
            QSvgRenderer(self._drawn[1]).render(painter)


def _chart_card(chart: Chart, caption: Label) -> Card:
    heading = column(Label(chart.accessibleName(), "heading"), caption, gap=2)
    return Card(heading, (chart, 1), margin=16)


class Overview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._right = Stat(tr("Given the right name"), "", "user-focus")
        self._wrong = Stat(tr("Given a wrong name"), "", "arrows-left-right")
        self._strangers = Stat(tr("Strangers given a name"), "", "user-circle-minus")
        draw = partial(score_chart, axis=tr("Score of a pair of shots"))
        self._scores = Chart(tr("How far apart people are"), draw)
        caption = tr(
            "The less the two overlap, the better. Shots from one sitting are more alike than "
            "visits on different days, so the desk will miss more than this."
        )
        stats = ((stat, 1) for stat in (self._right, self._wrong, self._strangers))
        scores = _chart_card(self._scores, Label(caption, "caption", wrap=True))
        self.setLayout(column(row(*stats, gap=12), (scores, 1)))

    def show_evaluation(self, evaluation: Evaluation, trial: OpenSet) -> None:
        for stat, count, tries in (
            (self._right, trial.right_name, trial.tries),
            (self._wrong, trial.wrong_name, trial.tries),
            (self._strangers, trial.strangers_named, trial.stranger_tries),
        ):
            stat.value.setText(tr("{} of {}").format(show_number(count), show_number(tries)))
        self._scores.show_evaluation(evaluation)


class Curves(QWidget):
    def __init__(self) -> None:
        super().__init__()
        roc = partial(roc_chart, axis=tr("Pairs of different people let through"))
        one_shot = partial(one_shot_chart, axis=tr("Shots to choose among"))
        self._roc = Chart(tr("Strict or forgiving (ROC)"), roc)
        self._one_shot = Chart(tr("Picking out a face (one-shot)"), one_shot)
        self._about_roc, self._about_one_shot = (Label("", "caption", wrap=True) for _ in range(2))
        left = _chart_card(self._roc, self._about_roc)
        self.setLayout(
            row((left, 1), (_chart_card(self._one_shot, self._about_one_shot), 1), gap=12)
        )

    def show_evaluation(self, evaluation: Evaluation) -> None:
        metrics = evaluation.metrics
        roc = tr(
            "How many pairs of one person are accepted as the threshold falls. "
            "The two kinds of mistake are equally common at {}."
        )
        one_shot = tr(
            "How often a person's own shot scores highest among those of others. "
            "It is right {} of the time among 5, and {} among 20."
        )
        self._about_roc.setText(roc.format(percent(metrics.roc.eer, 2)))
        shares = (percent(metrics.one_shot[ways]) for ways in (5, 20))
        self._about_one_shot.setText(one_shot.format(*shares))
        self._roc.show_evaluation(evaluation)
        self._one_shot.show_evaluation(evaluation)


def _named(person: Person) -> str:
    return person.name if person.name == person.id else f"{person.name} ({person.id})"


class LookAlikes(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pairs: Rows[ClosePair] = Rows(
            [
                Column(tr("Person"), lambda pair: _named(pair.first)),
                Column(tr("Looks like"), lambda pair: _named(pair.second)),
                Column(tr("Score"), lambda pair: show_number(pair.score, 1), 80, right=True),
                Column(
                    tr("At the desk"),
                    self._treatment,
                    220,
                    tone=lambda pair: "bad" if pair.confusable and not pair.marked else "muted",
                ),
            ]
        )
        self.setLayout(column(Table(self.pairs)))

    def _treatment(self, pair: ClosePair) -> str:
        if pair.marked:
            return tr("Both are asked for a PIN")
        return tr("Could be confused") if pair.confusable else tr("Told apart")


class EnrollAgain(QWidget):
    requested = Signal(str)
    """Take more shots of the person with this ID."""

    def __init__(self) -> None:
        super().__init__()
        reasons = {
            Weakness.CONFUSABLE: tr("Looks like someone else. Is this one person under two IDs?"),
            Weakness.ODD_SHOT: tr("One shot is unlike the others. Check it under People."),
        }
        self.advice: Rows[Advice] = Rows(
            [
                Column(tr("Person"), lambda advice: _named(advice.person)),
                Column(tr("Why"), lambda advice: reasons[advice.weakness], 480),
            ]
        )
        nobody = EmptyState(
            "check-circle",
            tr("Nobody needs to enroll again"),
            tr("Each person's shots agree with one another."),
        )
        self._table = Table(self.advice, nobody)
        self.button = Button(tr("Take more shots"), self._request, icon="camera")
        self._table.activated.connect(self._request)
        self._table.selectionModel().selectionChanged.connect(self._enable)
        self.advice.modelReset.connect(self._enable)
        self.setLayout(column(self._table))

    def _enable(self) -> None:
        self.button.setEnabled(self._table.selected_row() is not None)

    def _request(self) -> None:
        if (place := self._table.selected_row()) is not None:
            self.requested.emit(self.advice.rows[place].person.id)
