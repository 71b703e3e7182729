import threading

from PySide6.QtWidgets import QApplication

from facedesk.core.site.settings import change_settings
from facedesk.core.system.errors import Cancelled, UserError
from support.qt import answering, click


def endless(store, progress):
    while True:
        progress(1, 2)


def test_a_job_runs_off_the_gui_thread_and_its_writes_are_seen_when_it_reports(context, qtbot):
    def work(store, progress):
        change_settings(store, organisation="Harbour Clinic")
        return threading.get_ident()

    seen = []
    context.jobs.run(work, lambda thread: seen.extend([thread, context.settings.organisation]))
    qtbot.waitUntil(lambda: bool(seen))
    assert seen[0] != threading.get_ident()
    assert seen[1] == "Harbour Clinic"


def test_cancel_stops_the_job_and_closes_its_dialog(context, qtbot):
    errors = []
    context.jobs.run(endless, title="Importing", failed=errors.append)
    click(QApplication.activeModalWidget(), "Cancel")
    qtbot.waitUntil(lambda: bool(errors))
    assert isinstance(errors[0], Cancelled)
    assert QApplication.activeModalWidget() is None


def test_a_users_error_is_shown_as_it_is_and_a_bug_is_logged(context, qtbot, caplog):
    def refuse(store, progress):
        raise UserError("<b>x</b>.csv is empty.")

    for work, expected in ((refuse, "<b>x</b>.csv is empty."), (lambda *_: 1 / 0, "a fault")):
        with answering("OK") as said:
            context.jobs.run(work)
            qtbot.waitUntil(lambda: not context.jobs.busy)
        assert expected in said[0]
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_closing_joins_a_job_that_is_still_running(context):
    job = context.jobs.run(endless, title="Training")
    context.close()
    assert job.isFinished()


def test_another_processs_write_is_announced(context, facedesk, qtbot):
    with qtbot.waitSignal(context.changed) as change:
        facedesk("config", "set", "organisation", "Harbour Clinic")
    assert change.args == ["settings"]
    assert context.settings.organisation == "Harbour Clinic"
