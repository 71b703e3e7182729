import threading
from functools import partial

import pytest
from PySide6.QtWidgets import QApplication

from facedesk.core.records.operator import Operator, Role
from facedesk.core.site.settings import change_settings, load_settings
from facedesk.core.system.errors import Cancelled, UserError
from facedesk.gui.widgets.dialogs import Dialog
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
    context.jobs.write(lambda store: change_settings(store, organisation="Harbour Clinic"))
    context.close()
    assert isinstance(job.error, Cancelled)
    assert load_settings(context.store).organisation == "Harbour Clinic"


def test_writes_keep_their_order_and_do_not_wait_for_a_long_job(context, qtbot):
    context.jobs.run(endless)
    written, reported = [], []
    for number in range(20):
        context.jobs.write(lambda store, n=number: written.append(n) or n, reported.append)
    qtbot.waitUntil(lambda: len(reported) == 20, timeout=30_000)
    assert written == reported == list(range(20))


def test_of_many_requests_that_replace_each_other_only_the_last_is_worked_out(context, qtbot):
    started, reported = [], []
    context.jobs.run(endless, reported.append, failed=reported.append, replaces="month")
    for month in range(11):
        context.jobs.run(
            lambda *_, month=month: started.append(month) or month,
            reported.append,
            replaces="month",
        )
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=30_000)
    assert started == reported == [10]


def test_work_is_done_in_the_name_of_whoever_asked_for_it(context, qtbot):
    context.operator = maria = Operator("1", "Maria", Role.RECEPTION)
    names = []
    context.jobs.write(lambda store: store.operator, names.append)
    context.jobs.write(lambda store: store.operator, names.append, as_desk=True)
    context.operator = None
    qtbot.waitUntil(lambda: not context.jobs.busy, timeout=30_000)
    assert names == [maria, None]


def test_a_dialog_shows_a_refused_write_and_closes_after_a_good_one(context, qtbot):
    dialog, zones = Dialog(None, "Time zone"), ["Europe/Paris", "Mars/Olympus"]
    qtbot.addWidget(dialog)
    context.jobs.add_write(dialog, "Save", lambda: partial(change_settings, timezone=zones.pop()))
    dialog.show()
    for still_open in (True, False):
        click(dialog, "Save")
        qtbot.waitUntil(lambda: not context.jobs.busy, timeout=30_000)
        assert dialog.isVisible() == still_open
    assert context.settings.timezone == "Europe/Paris"


def test_the_gui_threads_own_connection_cannot_write(context):
    with pytest.raises(UserError):
        change_settings(context.store, organisation="Harbour Clinic")
    assert load_settings(context.store).organisation == ""


def test_another_processs_write_is_announced(context, facedesk, qtbot):
    with qtbot.waitSignal(context.changed) as change:
        facedesk("config", "set", "organisation", "Harbour Clinic")
    assert change.args == ["settings"]
    assert context.settings.organisation == "Harbour Clinic"
