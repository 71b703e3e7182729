"""Work that is done off the GUI thread: short writes in order, and long jobs side by side."""

import logging
from collections.abc import Callable, Hashable
from pathlib import Path
from threading import Event
from typing import Any, Final, TypeVar

from PySide6.QtCore import QObject, Qt, QThreadPool, QTimer, Signal
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget
from shiboken6 import isValid

from facedesk.core.records.operator import Operator
from facedesk.core.site.opening import Store, open_store
from facedesk.core.system.errors import Cancelled, UserError, describe
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress
from facedesk.gui.widgets.dialogs import Dialog, show_error
from facedesk.gui.widgets.styled_button import Kind, StyledButton

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_LONG_JOBS_AT_ONCE: Final = 32


class Job:
    """One piece of work. `steps` is its latest progress: the steps done, and the steps in all."""

    def __init__(self, data: Path, work: Callable[[Store, Progress], object]) -> None:
        self._data, self._work = data, work
        self._cancelled = Event()
        self.operator: Operator | None = None
        self.steps = (0, 0)
        self.result: Any = None
        self.error: Exception | None = None

    def cancel(self) -> None:
        """Make the work's next report of progress raise `Cancelled`."""
        self._cancelled.set()

    def run(self) -> None:
        try:
            with open_store(self._data) as store:
                store.operator = self.operator
                self.result = self._work(store, self._progress)
        except (Cancelled, UserError, OSError) as error:
            self.error = error
        except Exception as error:
            log.exception("A job failed")
            self.error = error

    def _progress(self, done: int, total: int) -> None:
        if self._cancelled.is_set():
            raise Cancelled
        self.steps = (done, total)


class ProgressDialog(Dialog):
    """Stays open until its job has really stopped."""

    def __init__(self, parent: QWidget | None, title: str, job: Job) -> None:
        bar = QProgressBar(maximum=0, textVisible=False)
        super().__init__(parent, title, bar, width=420)
        self._bar, self._job = bar, job
        self._cancel = self.add_cancel()
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._show_progress)
        timer.start()

    def reject(self) -> None:
        self._job.cancel()
        self._cancel.setEnabled(False)
        self._cancel.setText(tr("Stopping…"))

    def _show_progress(self) -> None:
        done, total = self._job.steps
        if total:
            self._bar.setMaximum(1000)
            self._bar.setValue(1000 * done // total)


class Jobs(QObject):
    """Gives each piece of work its own connection to the store, in the name of `operator`.

    Afterwards, on the GUI thread and only if `parent` still exists, `done` gets the result or
    `failed` gets the error, `Cancelled` included. With no `failed`, an error is shown.
    """

    ended = Signal()
    _finished = Signal(object)

    def __init__(self, data: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.operator: Operator | None = None
        self._data = data
        self._writer = QThreadPool(self, maxThreadCount=1)
        self._runners = QThreadPool(self, maxThreadCount=_LONG_JOBS_AT_ONCE)
        self._reports: dict[Job, Callable[[], None] | None] = {}
        self._dialogs: dict[Job, ProgressDialog] = {}
        self._lines: dict[Hashable, list[Job]] = {}
        """For each `replaces` key: the job that is running, then the one that waits for it."""
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._reports)

    def write(
        self,
        work: Callable[[Store], Result],
        done: Callable[[Result], object] | None = None,
        *,
        parent: QWidget | None = None,
        failed: Callable[[Exception], object] | None = None,
        as_desk: bool = False,
    ) -> None:
        """Queue a short write. Writes run one at a time, in order, even if the window closes.

        What the desk does by itself, such as a punch, is written `as_desk`: with no operator.
        """
        job = Job(self._data, lambda store, _: work(store))
        self._register(job, done, parent, failed, as_desk)
        self._start(job, self._writer)

    def add_write(
        self,
        dialog: Dialog,
        text: str,
        prepare: Callable[[], Callable[[Store], Result]],
        done: Callable[[Result], object] | None = None,
        kind: Kind = "primary",
    ) -> StyledButton:
        """Give `dialog` a button that writes and then closes it, or shows the error in it.

        `prepare` reads the fields, on the GUI thread, and returns the write. Both may refuse.
        """

        def start() -> None:
            self.write(prepare(), written, parent=dialog, failed=refused)
            button.set_busy(True)

        def written(result: Result) -> None:
            button.set_busy(False)
            dialog.accept()
            if done:
                done(result)

        def refused(error: Exception) -> None:
            button.set_busy(False)
            dialog.problem.say(describe(error), "bad")

        button = dialog.add_button(text, start, kind)
        return button

    def run(
        self,
        work: Callable[[Store, Progress], Result],
        done: Callable[[Result], object] | None = None,
        *,
        title: str = "",
        parent: QWidget | None = None,
        failed: Callable[[Exception], object] | None = None,
        replaces: Hashable = None,
        as_desk: bool = False,
    ) -> Job:
        """Start a long job, behind a progress dialog if it has a `title`.

        An earlier job with the same `replaces` key is cancelled and reports nothing. This one
        starts when that has stopped, so that only one of them is ever in memory.
        """
        job = Job(self._data, work)
        self._register(job, done, parent, failed, as_desk)
        if title:
            self._dialogs[job] = ProgressDialog(parent or QApplication.activeWindow(), title, job)
            self._dialogs[job].show()
        if line := self._lines.get(replaces):
            line[0].cancel()
            self._reports[line[0]] = None
            for waiting in line[1:]:
                self._retire(waiting)
            line[1:] = [job]
            return job
        if replaces is not None:
            self._lines[replaces] = [job]
        self._start(job, self._runners)
        return job

    def stop(self) -> None:
        """Finish the queued writes, cancel and join every long job, and report none of them."""
        self._lines.clear()
        for job in list(self._reports):
            job.cancel()
            self._retire(job)
        self._runners.waitForDone()
        self._writer.waitForDone()

    def _register(
        self,
        job: Job,
        done: Callable[[Any], object] | None,
        parent: QWidget | None,
        failed: Callable[[Exception], object] | None,
        as_desk: bool,
    ) -> None:
        def report() -> None:
            if parent is not None and not isValid(parent):
                return
            if job.error is None:
                if done:
                    done(job.result)
            elif failed:
                failed(job.error)
            elif not isinstance(job.error, Cancelled):
                show_error(parent or QApplication.activeWindow(), job.error)

        job.operator = None if as_desk else self.operator
        self._reports[job] = report

    def _start(self, job: Job, pool: QThreadPool) -> None:
        # The pool lets go of `run` on its own thread, so `run` must not be the last holder of
        # the job, whose work may hold widgets.
        held = [job]

        def run() -> None:
            held[0].run()
            self._finished.emit(held.pop())

        pool.start(run)

    def _finish(self, job: Job) -> None:
        if job not in self._reports:
            return
        for key, line in list(self._lines.items()):
            if line[0] is job:
                del line[0]
                if line:
                    self._start(line[0], self._runners)
                else:
                    del self._lines[key]
        report = self._retire(job)
        self.ended.emit()
        if report:
            report()

    def _retire(self, job: Job) -> Callable[[], None] | None:
        dialog = self._dialogs.pop(job, None)
        if dialog and isValid(dialog):
            dialog.accept()
            dialog.deleteLater()
        return self._reports.pop(job)
