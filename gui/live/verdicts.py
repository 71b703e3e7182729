"""A verdict on screen: what was decided, why, and how each candidate scored."""

from typing import Final

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLayout, QWidget

from facedesk.core.faces.matching.calibration import HIGHEST_SCORE
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.people.roster import find_person
from facedesk.core.site.opening import Store
from facedesk.core.system.language import show_number, tr
from facedesk.gui.live.people import portrait
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import column, row
from facedesk.gui.widgets.text import Label
from facedesk.gui.widgets.theme import Tone, colour

_MOST_CANDIDATES: Final = 3
_SOMEWHAT: Final = 2
_RAREST: Final = 6
"""A score of s is reached by one stranger in 10^s. Past a million, that is only extrapolated."""


class ScoreBar(QWidget):
    """A score as a bar, with a mark where the threshold is."""

    def __init__(self, score: float, threshold: float) -> None:
        super().__init__()
        self._score, self._threshold = score, threshold
        self.setFixedHeight(16)
        self.setAccessibleName(
            tr("Score {score}, threshold {threshold}").format(
                score=show_number(score, 1), threshold=show_number(threshold, 1)
            )
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        def place(score: float) -> float:
            return self.width() * min(max(score / HIGHEST_SCORE, 0.03), 1)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            ink = "good" if self._score >= self._threshold else "edge"
            for shade, end in (("muted_soft", self.width()), (ink, place(self._score))):
                painter.setBrush(colour(shade))
                painter.drawRoundedRect(QRectF(0, 4, end, 8), 4, 4)
            painter.setPen(QPen(colour("text"), 2))
            mark = place(self._threshold)
            painter.drawLine(QPointF(mark, 0), QPointF(mark, 16))


class VerdictView(QWidget):
    """`claimed` names the person asked about; with `pair`, two photos were compared."""

    def __init__(
        self, store: Store, verdict: Verdict, claimed: str = "", pair: bool = False
    ) -> None:
        super().__init__()
        match = verdict.outcome is Outcome.MATCH
        tone: Tone = "good" if match else "bad" if verdict.outcome is Outcome.UNKNOWN else "warn"
        icon = {"good": "check", "bad": "x", "warn": "question"}[tone]
        headline = Label(self._headline(store, verdict, claimed, pair), "heading", wrap=True)
        body = column(
            row(Glyph(icon, tone, 40, disc=True), (headline, 1)),
            Label(_explanation(verdict), "muted", wrap=True),
            gap=8,
        )
        if verdict.score is not None:
            if pair:
                body.addLayout(_scored(tr("Likeness"), verdict.score, verdict.threshold))
            for candidate in verdict.candidates[:_MOST_CANDIDATES]:
                if person := find_person(store, candidate.person):
                    bar = _scored(person.name, candidate.score, verdict.threshold)
                    body.addLayout(row(portrait(store, person, 42), (bar, 1)))
            key = tr("The longer the bar, the more alike. It must pass the mark to count.")
            body.addWidget(Label(key, "caption", wrap=True))
        self.setLayout(body)

    def _headline(self, store: Store, verdict: Verdict, claimed: str, pair: bool) -> str:
        match verdict.outcome:
            case Outcome.MATCH if pair:
                return tr("The same person")
            case Outcome.MATCH if person := find_person(store, verdict.person or ""):
                return tr("This is {}").format(person.name)
            case Outcome.UNKNOWN if pair:
                return tr("Not the same person")
            case Outcome.UNKNOWN if claimed:
                return tr("This is not {}").format(claimed)
            case Outcome.UNKNOWN:
                return tr("Nobody who is enrolled")
            case Outcome.AMBIGUOUS:
                return tr("Too close to call")
            case _:
                return tr("Cannot tell")


def _explanation(verdict: Verdict) -> str:
    if verdict.score is None or verdict.outcome is Outcome.AMBIGUOUS:
        return verdict.reason
    if verdict.score < 1:
        odds = tr("Many strangers look this alike.")
    elif verdict.score >= _RAREST:
        odds = tr("Fewer than one stranger in a million looks this alike.")
    else:
        strangers = round(10**verdict.score, -int(verdict.score))
        odds = tr("About one stranger in {} looks this alike.").format(show_number(strangers))
    return odds if verdict.outcome is Outcome.MATCH else f"{odds} {verdict.reason}"


def _scored(name: str, score: float, threshold: float) -> QLayout:
    if score >= threshold:
        likeness = tr("Alike enough")
    else:
        likeness = tr("Somewhat alike") if score >= _SOMEWHAT else tr("Not alike")
    words = row((Label(name, "strong", wrap=True), 1), Label(likeness, "muted"))
    return column(words, ScoreBar(score, threshold), gap=0)
