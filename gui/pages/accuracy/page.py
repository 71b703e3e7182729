"""The Accuracy page."""

from enum import IntEnum

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QStackedWidget

from facedesk.core.lab.encoders import go_back, previous_encoder
from facedesk.core.lab.report import percent, save_report
from facedesk.core.lab.site import Assessment, SiteReview, review_site
from facedesk.core.system.errors import Cancelled, describe
from facedesk.core.system.language import show_number, tr
from facedesk.gui.pages.accuracy.views import Curves, EnrollAgain, LookAlikes, Overview
from facedesk.gui.services.context import Context
from facedesk.gui.services.jobs import Job
from facedesk.gui.widgets.buttons import Button, Segments
from facedesk.gui.widgets.cards import Banner, EmptyState, Page
from facedesk.gui.widgets.dialogs import choose_destination
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.theme import Tone


class View(IntEnum):
    OVERVIEW, CURVES, LOOK_ALIKES, ENROLL_AGAIN = range(4)


class AccuracyPage(Page):
    """Measures only while it is in sight, so that the desk has the processor to itself."""

    def __init__(self, context: Context) -> None:
        super().__init__(tr("Accuracy"))
        self._context, self._models = context, context.folders.models
        self._review: SiteReview | None = None
        self._job: Job | None = None
        self._wanted = True
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_progress)
        self._build_states()
        self._build_results()
        context.changed.connect(self._site_changed)

    def _build_states(self) -> None:
        self._back = Button(tr("Go back a model"), self._go_back, icon="arrow-counter-clockwise")
        self._save = Button(tr("Save report"), self._save_report, icon="export", kind="primary")
        self.add_actions(self._back, self._save)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(280)
        waiting = boxed(column(self._bar, row(STRETCH, Button(tr("Stop"), self._stop), STRETCH)))
        self._measuring = EmptyState(
            "gauge",
            tr("Measuring"),
            tr("The enrolled shots are compared with each other."),
            waiting,
        )
        self._stopped = EmptyState(
            "gauge", tr("Not measured"), "", Button(tr("Measure"), self._measure, kind="primary")
        )
        self._empty = EmptyState(
            "gauge",
            tr("Nothing to measure yet"),
            tr("Enroll at least two people, and this page shows how well they are told apart."),
            Button(
                tr("Enroll someone"),
                lambda: self._context.enroll_requested.emit(""),
                icon="user-plus",
                kind="primary",
            ),
        )
        self._states = QStackedWidget()
        for state in (self._measuring, self._stopped, self._empty):
            self._states.addWidget(state)
        self.body.addWidget(self._states, 1)

    def _build_results(self) -> None:
        self._headline = Banner()
        self._overview, self._curves = Overview(), Curves()
        self._look_alikes, self._again = LookAlikes(), EnrollAgain()
        self._again.requested.connect(self._context.enroll_requested)
        self._no_charts = EmptyState(
            "camera",
            tr("No figures yet"),
            tr("One shot is enough to check in. Measuring takes two people with a second shot."),
        )
        self._stack = QStackedWidget()
        for view in (self._overview, self._curves, self._look_alikes, self._again, self._no_charts):
            self._stack.addWidget(view)
        self._views = Segments(
            [tr("Overview"), tr("Curves"), tr("Look-alikes"), tr("Enroll again")]
        )
        self._views.chosen.connect(self._switch)
        choices = row(self._views, STRETCH, self._again.button)
        self._results = boxed(column(self._headline, choices, (self._stack, 1)))
        self._states.addWidget(self._results)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._wanted:
            self._measure()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._job and not event.spontaneous():
            self._wanted = True
            self._job.cancel()

    def _site_changed(self, topic: str) -> None:
        if topic != "punches":
            self._measure()

    def _measure(self) -> None:
        """Start now if possible, or else once the page is in sight and the last job has ended."""
        self._wanted = True
        self._show(None)
        if self._job:
            self._job.cancel()
        elif self.isVisible():
            self._wanted = False
            self._job = self._context.jobs.run(
                lambda store, progress: review_site(store, self._models, progress),
                self._ended,
                parent=self,
                failed=self._ended,
            )
            self._show_progress()
            self._ticker.start()

    def _stop(self) -> None:
        self._wanted = False
        if self._job:
            self._job.cancel()

    def _show_progress(self) -> None:
        done, total = self._job.steps if self._job else (0, 0)
        self._bar.setMaximum(total)
        self._bar.setValue(done)

    def _ended(self, result: SiteReview | Exception) -> None:
        self._job = None
        self._ticker.stop()
        if self._wanted:
            self._measure()
        elif isinstance(result, Exception):
            stopped = isinstance(result, Cancelled)
            self._stopped.advice.setText(tr("It was stopped.") if stopped else describe(result))
            self._states.setCurrentWidget(self._stopped)
        else:
            self._show(result)

    def _show(self, review: SiteReview | None) -> None:
        self._review = review
        measured = bool(review and review.evaluation)
        self._save.setEnabled(measured)
        self._back.setVisible(previous_encoder(self._context.store, self._models) is not None)
        self._look_alikes.pairs.show(review.closest if review else ())
        self._again.advice.show(review.advice if review else ())
        self.subtitle.setText(self._scope(review) if review else "")
        if review is None or review.assessment is Assessment.EMPTY:
            self._states.setCurrentWidget(self._empty if review else self._measuring)
            return
        if review.evaluation and review.at_the_desk:
            self._overview.show_evaluation(review.evaluation, review.at_the_desk)
            self._curves.show_evaluation(review.evaluation)
        self._headline.say(*self._in_short(review))
        self._switch()
        self._states.setCurrentWidget(self._results)

    def _switch(self) -> None:
        view = View(self._views.current)
        self._stack.setCurrentIndex(view)
        if view <= View.CURVES and not (self._review and self._review.at_the_desk):
            self._stack.setCurrentWidget(self._no_charts)
        self._again.button.setVisible(view is View.ENROLL_AGAIN)

    def _scope(self, review: SiteReview) -> str:
        if (evaluation := review.evaluation) is None:
            return ""
        text = tr("Measured on {0} shots of {1} people.")
        if evaluation.people < review.people:
            text = tr("Measured on {0} shots, of {1} of the {2} people.")
        if evaluation.own_calibration:
            text += " " + tr("If the model learned from them, the figures flatter it.")
        return text.format(*map(show_number, (evaluation.photos, evaluation.people, review.people)))

    def _in_short(self, review: SiteReview) -> tuple[str, Tone]:
        trial = review.at_the_desk
        sayings: dict[Assessment, tuple[str, Tone]] = {
            Assessment.UNMEASURED: (
                tr("Too few people have a second shot to test with."),
                "accent",
            ),
            Assessment.WRONG_NAMES: (
                tr("Some faces got another's name. See Look-alikes, or be stricter in Settings."),
                "bad",
            ),
            Assessment.MISSES: (
                tr("Only {} of shots were recognised. More shots, in even light, will help."),
                "warn",
            ),
            Assessment.GOOD: (
                tr("FaceDesk tells your people apart: {} of shots were recognised."),
                "good",
            ),
        }
        text, tone = sayings[review.assessment]
        text = text.format(percent(trial.right_name / trial.tries) if trial else "")
        if review.advice:
            count = show_number(len(review.advice))
            text += " " + tr("People who should enroll again: {}.").format(count)
        return text, tone

    def _save_report(self) -> None:
        evaluation = self._review and self._review.evaluation
        name = f"accuracy {self._context.now().astimezone(self._context.zone):%Y-%m-%d}.html"
        if evaluation and (path := choose_destination(self, self._save.text(), name, "*.html")):
            save_report(evaluation, path)
            self._context.notify(tr("Saved {}").format(path.name))

    def _go_back(self) -> None:
        self._context.jobs.run(
            lambda store, progress: go_back(store, self._models, progress),
            lambda _: self._context.notify(tr("The earlier model is in use again.")),
            title=tr("Going back to the earlier model"),
            parent=self,
        )
