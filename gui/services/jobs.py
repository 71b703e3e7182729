"""The one runner for long jobs: off the GUI thread, with progress, and cancellable."""

import logging
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget
from shiboken6 import isValid

from facedesk.core.site.opening import Store, open_store
from facedesk.core.system.errors import Cancelled, UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress
from facedesk.gui.widgets.dialogs import Dialog, show_error

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class Job(QThread):
    """One piece of work. `steps` is its latest progress: the steps done, and the steps in all."""

    def __init__(self, data: Path, work: Callable[[Store, Progress], object]) -> None:
        super().__init__()
        self._data, self._work = data, work
        self._cancelled = Event()
        self.steps = (0, 0)
        self.result: Any = None
        self.error: Exception | None = None

    def cancel(self) -> None:
        """Make the work's next report of progress raise `Cancelled`."""
        self._cancelled.set()

    def run(self) -> None:
        try:
            with open_store(self._data) as store:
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
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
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
    """Runs each job in a thread of its own, with its own connection to the store."""

    ended = Signal()

    def __init__(self, data: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._data = data
        self._running: dict[Job, tuple[ProgressDialog | None, Callable[[], None]]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def run(
        self,
        work: Callable[[Store, Progress], Result],
        done: Callable[[Result], object] | None = None,
        *,
        title: str = "",
        parent: QWidget | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> Job:
        """Start `work`, behind a progress dialog if it has a `title`.

        Then, on the GUI thread and only if `parent` still exists, `done` gets the result or
        `failed` gets the error, `Cancelled` included. With no `failed`, an error is shown.
        """
        job = Job(self._data, work)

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

        dialog = None
        if title:
            dialog = ProgressDialog(parent or QApplication.activeWindow(), title, job)
            dialog.show()
        self._running[job] = (dialog, report)
        job.finished.connect(self._finish)
        job.start()
        return job

    def stop(self) -> None:
        """Cancel and join every job, and report none of them."""
        for job in self._running:
            job.cancel()
        for job in list(self._running):
            self._retire(job)

    def _finish(self) -> None:
        job = self.sender()
        if isinstance(job, Job) and job in self._running:
            report = self._retire(job)
            self.ended.emit()
            report()

    def _retire(self, job: Job) -> Callable[[], None]:
        job.wait()
        job.deleteLater()
        dialog, report = self._running.pop(job)
        if dialog and isValid(dialog):
            dialog.accept()
            dialog.deleteLater()
        return report
