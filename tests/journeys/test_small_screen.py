"""The window on the smallest screen that it is meant for."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QTabWidget

from facedesk.core.site.settings import change_settings
from facedesk.gui.widgets.dialogs import Shade
from support.desk import ADA, enrolled, pause
from support.qt import answering, click, visible
from support.tour import clipped

SCREEN = QSize(1024, 624)
"""As narrow as an old monitor, and as low as 1080p at 150% less a taskbar and a title bar."""
LONG_NAME = "Maria de los Ángeles Featherstonehaugh-Cholmondeley"


def squeezed(window):
    pause(20)
    assert window.size() == SCREEN
    return clipped(window)


def test_every_page_fits(desk, site, facedesk):
    enrolled(facedesk, ADA, "1", LONG_NAME)
    change_settings(site, organisation="The Harbour Street Physiotherapy and Sports Clinic")
    desk.step_up(ADA, 4)

    def story():
        window = desk.window
        window.resize(SCREEN)
        assert LONG_NAME in desk.card()
        assert not squeezed(window)
        for place in (
            *("ID and PIN", "Cancel", "Visitor", "Enroll", "Verify", "People"),
            *("Attendance", "Shifts", "Visitors", "Accuracy", "Settings"),
        ):
            desk.click(place)
            assert not squeezed(window), place
        (tabs,) = visible(window, QTabWidget)
        for tab in range(tabs.count()):
            tabs.setCurrentIndex(tab)
            assert not squeezed(window), tabs.tabText(tab)

    desk.run(story)


def test_the_notice_fits_and_the_window_is_dimmed_only_while_it_is_open(desk, site):
    def read(dialog):
        assert dialog.size().boundedTo(SCREEN) == dialog.size()
        assert visible(desk.window, Shade)
        click(dialog, "I do not agree")

    def story():
        desk.window.resize(SCREEN)
        desk.click("Enroll")
        desk.fill("Name", LONG_NAME)
        with answering(read):
            desk.click("One shot")
        assert not visible(desk.window, Shade)

    desk.run(story)
