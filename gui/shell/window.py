"""The window: the rail, the pages, and the kiosk that hides them."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Final

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon, QPaintEvent, QShowEvent, QWindow
from PySide6.QtWidgets import QApplication, QWidget

from facedesk.core.faces.vision.camera_feed import Feed
from facedesk.core.faces.vision.camera_sources import open_feed
from facedesk.core.site.settings import change_settings
from facedesk.core.system.awake import WakeLock
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.page import LivePage
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.shell.activity import Activity
from facedesk.gui.shell.hub_status import HubStatus
from facedesk.gui.shell.lock import ADMIN, OPEN_TO, Lock
from facedesk.gui.shell.notices import Notices
from facedesk.gui.shell.pages import Pages, office_home
from facedesk.gui.shell.rail import Rail
from facedesk.gui.shell.scans import Scans
from facedesk.gui.shell.second_screen import SecondScreen
from facedesk.gui.shell.session import Logout
from facedesk.gui.shell.sources import Sources
from facedesk.gui.shell.status import StatusBar, Toast
from facedesk.gui.widgets.dialogs import tell
from facedesk.gui.widgets.layout import column, row
from facedesk.gui.widgets.theme import Tone, apply_theme
from facedesk.resources import RESOURCES

log = logging.getLogger(__name__)

_USUAL_SIZE: Final = QSize(1280, 800)
_LEAST_SIZE: Final = QSize(1000, 600)
_FRAME: Final = QSize(16, 48)
"""Room for a title bar and borders, whose true size is known only once the window is open."""


class Window(QWidget):
    """`source` is played instead of the site's camera, until that setting is changed."""

    closed = Signal()
    demo_requested = Signal()

    def __init__(
        self, context: Context, source: str | None, connect: Callable[[str], Feed] = open_feed
    ) -> None:
        super().__init__()
        self.context = context
        self.camera = Camera(self, connect)
        self.recognition = PipelineThread(context.folders, self)
        self.live = LivePage(context, self.camera, self.recognition)
        self.lock = Lock(context, self)
        self.second_screen = SecondScreen(context, self, self.live)
        self.wake_lock = WakeLock()
        self.logout = Logout(self)
        self.kiosk = self._bare = self._painted = self._started = False
        self._sources = Sources(context, self.camera, self.recognition, source)
        self._was_office = context.settings.office
        self._problem = ""
        self._activity = Activity(self)
        self._lay_out()
        self._wire()
        self._scans = Scans(self, self.live)
        self._activity.scanned.connect(self._scans.take)
        self.go("check-in")

    def open(self) -> None:
        """Show the window, and fill a screen that is too small for its usual size."""
        if self.size() != _USUAL_SIZE and self.width() <= self.screen().availableSize().width():
            self.showMaximized()
        else:
            self.show()

    def start(self) -> None:
        """Start the camera and recognition. An office leaves them until they are needed."""
        self._started = True
        self._hub.start()
        if not self._is_office:
            self._sources.start()
            self.second_screen.follow_screens()

    def stop(self) -> None:
        """Stop and join the camera and recognition."""
        self.hide()
        self.second_screen.stop()
        self.wake_lock.set_wanted(False)
        self.camera.stop()
        self.recognition.stop()

    def go(self, place: str) -> bool:
        """Show a panel or a page, if the lock allows."""
        if place != "check-in" and not self.lock.unlock(OPEN_TO.get(place, ADMIN)):
            return False
        if place == "kiosk":
            from facedesk.gui.pages.common.fields import AdminPinDialog

            may = self.lock.has_pin or AdminPinDialog(self, self.context).ask()
            if may and self.second_screen.offer():
                self.enter_kiosk()
            return self.kiosk
        at_home = place == "check-in" and self._is_office
        panel = None if at_home else self.live.panels.get(place)
        self.live.show_panel(panel)
        if panel and self._started:
            self._sources.start()
        if panel or at_home:
            self._pages.setCurrentWidget(self.live if panel else self._office_home)
        else:
            self._pages.show_page(place)
        self._rail.show_current(place)
        return True

    def enter_kiosk(self) -> None:
        self.kiosk = True
        self.lock.close()
        self.showFullScreen()
        self._keep_awake()

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def add_notice(self, text: str, tone: Tone = "warn") -> None:
        """Keep a notice for the admin until it is dismissed. The kiosk never shows it."""
        self._notices.add(text, tone)

    def showEvent(self, event: QShowEvent) -> None:
        self._activity.watch(self.windowHandle())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, lambda: log.info("The window is open"))

    def closeEvent(self, event: QCloseEvent) -> None:
        is_public = self.kiosk and not self.logout.has_begun
        if is_public and not self.lock.unlock(ADMIN):
            event.ignore()
        else:
            self.closed.emit()

    @property
    def _is_office(self) -> bool:
        return self.context.settings.office and not self.kiosk

    def _lay_out(self) -> None:
        self.setWindowTitle("FaceDesk")
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        room = self.screen().availableSize() - _FRAME
        is_upright = room.height() > room.width()
        self.setMinimumSize(room.boundedTo(_LEAST_SIZE) if is_upright else _LEAST_SIZE)
        self.resize(room.boundedTo(_USUAL_SIZE))
        self._rail, self._notices, self._pages = Rail(), Notices(), Pages(self.context)
        self._office_home = office_home(
            partial(self.go, "attendance"), partial(self._set_office, False)
        )
        self._pages.addWidget(self.live)
        self._pages.addWidget(self._office_home)
        self._hub = HubStatus(self.context, self.lock)
        self._status = StatusBar(self.camera, self.recognition, self._hub)
        self.body = column(self._notices, (self._pages, 1), self._status, gap=0)
        self.setLayout(row(self._rail, (self.body, 1), gap=0))
        self._toast = Toast(self)
        self._rail.set_office(self._is_office)

    def _wire(self) -> None:
        stage, check_in = self.live.stage, self.live.check_in
        self._rail.requested.connect(self.go)
        self._status.sign_out.clicked.connect(self.lock.close)
        self.context.operator_changed.connect(
            lambda: self._status.show_operator(self.context.operator)
        )
        self._status.camera_requested.connect(self._sources.play_camera)
        self._sources.video_playing.connect(self._status.back.setVisible)
        self._status.leave_requested.connect(self._leave_kiosk)
        self.lock.relocked.connect(self._put_away)
        self.context.changed.connect(self._follow_settings)
        self.context.notified.connect(self._notify)
        self.context.enroll_requested.connect(self._enroll)
        self._hub.noticed.connect(self.add_notice)
        self.recognition.noticed.connect(self.add_notice)
        self.live.reception.noticed.connect(self.add_notice)
        self.recognition.changed.connect(self._show_problem)
        stage.photo_requested.connect(self._open_photo)
        stage.video_requested.connect(self._play_video)
        stage.demo_requested.connect(self._play_demo)
        check_in.lobby.admin_requested.connect(self._let_admin_in)
        self.live.enroll.enrolled.check_in_requested.connect(lambda: self.go("check-in"))
        stage.office_requested.connect(partial(self._set_office, True))
        self._notices.dismiss_requested.connect(self._dismiss)
        self.second_screen.changed.connect(self._follow_second_screen)
        self._activity.touched.connect(self._note_touch)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusWindowChanged.connect(self._activity.watch)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_settings)

    def _note_touch(self, window: QWindow) -> None:
        """Anyone may use the desk, so that keeps its form open but no operator signed in."""
        kiosk = self.second_screen.kiosk
        here = window is self.windowHandle() and self.live.panel is self.live.check_in
        if here or (kiosk and window is kiosk.windowHandle()):
            self.live.reception.desk.note_touch()
        else:
            self.lock.note_activity()

    def _follow_second_screen(self) -> None:
        if kiosk := self.second_screen.kiosk:
            self._activity.watch(kiosk.windowHandle())
        self._keep_awake()

    def _keep_awake(self) -> None:
        self.wake_lock.set_wanted(self.kiosk or self.second_screen.is_up)

    def _set_office(self, office: bool) -> None:
        if self.lock.unlock(ADMIN):
            self.context.jobs.write(partial(change_settings, office=office))

    def _put_away(self) -> None:
        self.go("check-in")
        for panel in self.live.panels.values():
            panel.forget()
        self._sources.play_camera()
        self._set_bare(self.kiosk)

    def _let_admin_in(self) -> None:
        if not self.lock.has_pin:
            # Offering to set one here would offer it to whoever walks by.
            advice = tr("Close FaceDesk, open it without --kiosk, and set one in Settings.")
            tell(self, tr("There is no admin PIN yet"), advice)
        elif self.lock.unlock():
            self._set_bare(False)

    def _leave_kiosk(self) -> None:
        # Outside the kiosk, the desktop and its command line are in reach.
        if not self.lock.unlock(ADMIN):
            return
        self.kiosk = False
        self._set_bare(False)
        self.showNormal()
        self._keep_awake()

    def _set_bare(self, bare: bool) -> None:
        self._bare = bare
        for part in (self._rail, self._status, self.live.stage.offers):
            part.setVisible(not bare)
        self._toast.hide()
        self._status.leave.setVisible(self.kiosk)
        self.live.check_in.lobby.set_kiosk(bare)
        self._notices.set_public(bare)

    def _enroll(self, person_id: str) -> None:
        if self.go("enroll"):
            self.live.enroll.begin(person_id)

    def _open_photo(self) -> None:
        if (self.live.panel is self.live.enroll or self.go("verify")) and self.live.panel:
            self.live.panel.choose_photos()

    def _play_video(self) -> None:
        if self.lock.unlock(ADMIN):
            self._sources.choose_video(self)

    def _play_demo(self) -> None:
        if self.lock.unlock():
            self.demo_requested.emit()

    def _follow_settings(self) -> None:
        settings = self.context.settings
        apply_theme(settings.theme)
        if settings.office != self._was_office:
            self._was_office = settings.office
            self._rail.set_office(self._is_office)
            if self._pages.currentWidget() in (self.live, self._office_home):
                self.go("check-in")

    def _notify(self, text: str) -> None:
        if not self._bare:
            self._toast.say(text)

    def _show_problem(self) -> None:
        if problem := self.recognition.state.problem:
            if problem != self._problem:
                self.add_notice(problem, "bad")
            self._problem = problem

    def _dismiss(self) -> None:
        if self.lock.unlock():
            self._notices.clear()
            self._problem = ""
