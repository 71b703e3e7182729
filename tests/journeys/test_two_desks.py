from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from PySide6.QtWidgets import QAbstractButton, QComboBox, QTabWidget

from facedesk.core.site.opening import open_store
from facedesk.core.system.folders import Folders
from facedesk.gui.services.context import Context
from facedesk.gui.shell.setup import run_setup
from facedesk.gui.shell.window import Window
from support.desk import ADA, FrontDesk, punches
from support.desks import add
from support.hub import PASSPHRASE
from support.qt import answering, click, fill, visible, words


def connecting(url, door, action):
    def answer(dialog):
        fill(dialog, "The hub's address", url)
        fill(dialog, "The site's passphrase", PASSPHRASE)
        fill(dialog, "This desk's name", door)
        if action == "Share":
            fill(dialog, "Once more", PASSPHRASE)
        click(dialog, action)

    return answer


@contextmanager
def joined_in_set_up(desk, url):
    """Open a second window on a new data folder, and join the site from its first screen."""

    def join_and_finish(setup):
        click(setup, "Join a site…")
        click(setup, "Next")
        click(setup, "Not now")

    with open_store(desk.folders.data) as store, open_store(desk.folders.data) as shown:
        context = Context(desk.folders, shown, desk.clock)
        desk.window = Window(context, str(desk.camera))
        try:
            desk.window.open()
            with answering(join_and_finish, connecting(url, "Side door", "Join")):
                assert run_setup(desk.window, context, str(desk.camera))
            desk.window.start()
            yield store
        finally:
            desk.window.stop()
            context.close()
            desk.window.deleteLater()
            context.deleteLater()


def test_enroll_and_arrive_at_one_door_and_leave_by_the_other_through_an_outage(
    desk,
    site,
    hub,
    server,
    facedesk,
    folders,
    tmp_path,
):
    desk.clock.time = morning = datetime.now(UTC).replace(hour=9, minute=0, second=0) - timedelta(1)
    side = FrontDesk(Folders(tmp_path / "side", folders.models), tmp_path / "side-cam", desk.clock)

    def story():
        desk.click("Settings")
        (tabs,) = visible(desk.window, QTabWidget)
        tabs.setCurrentIndex([tabs.tabText(n) for n in range(tabs.count())].index("Desks"))
        desk.sees("This desk works on its own")
        with answering(connecting(hub, "Front door", "Share")):
            desk.click("Share this site…")
        with joined_in_set_up(side, hub) as side_store:
            desk.sees("Side door")
            desk.step_up(ADA)
            desk.enroll("Ada Lovelace", "7")
            desk.step_away()
            desk.click("Check-in")

            side.step_up(ADA, 1)
            assert "Ada" in side.card()
            side.step_away()
            desk.sees("Ada Lovelace")

            server.stop()
            try:
                desk.clock.time = morning + timedelta(hours=8)
                desk.step_up(ADA, 2)
                desk.wait_until(lambda: len(punches(site)) == 2)
                desk.sees("Working offline · 1 change waiting")
                add(site, "8", "Ben Okafor")
                add(side_store, "8", "Cleo Marsh")
            finally:
                server.start()
            side.wait_until(lambda: len(punches(side_store)) == 2)
            assert punches(side_store) == [("7", "in", "face"), ("7", "out", "face")]

            def choose_the_first(dialog):
                desk.wait_until(lambda: "The ID 8 was given to" in words(dialog))
                visible(dialog, QComboBox)[0].setCurrentIndex(0)
                click(dialog, "Resolve")
                desk.wait_until(lambda: "There are no conflicts." in words(dialog))
                click(dialog, "Close")

            for one in (desk, side):
                one.wait_until(lambda one=one: offers(one, "1 conflict to resolve"))
            with answering(choose_the_first):
                desk.click("1 conflict to resolve")
            side.wait_until(lambda: not offers(side, "1 conflict to resolve"))
            side.sees("Connected to the hub")

    desk.run(story)
    day = str(morning.date())
    (stay,) = facedesk("report", "--from", day, "--to", day, "--json").records
    assert stay["hours"] == 8


def offers(desk, text):
    return any(button.text() == text for button in visible(desk.window, QAbstractButton))
