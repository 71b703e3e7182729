"""The window: the rail, the pages, and the kiosk that hides them."""

import logging
from collections.abc import Callable
from typing import Final

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QIcon, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from facedesk.core.faces.vision.camera import VIDEO_SUFFIXES
from facedesk.core.faces.vision.camera_sources import Feed, open_feed
from facedesk.core.system.language import tr
from facedesk.gui.live.camera import Camera
from facedesk.gui.live.page import LivePage
from facedesk.gui.live.worker import PipelineThread
from facedesk.gui.services.context import Context
from facedesk.gui.shell.activity import Activity
from facedesk.gui.shell.lock import ADMIN, OPEN_TO, Lock
from facedesk.gui.shell.rail import Rail
from facedesk.gui.shell.status import StatusBar, Toast
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.dialogs import choose_file, tell
from facedesk.gui.widgets.layout import boxed, column, row
from facedesk.gui.widgets.theme import Tone, apply_theme
from facedesk.resources import RESOURCES

log = logging.getLogger(__name__)

_MOST_NOTICES: Final = 3


def _build_page(place: str, context: Context) -> QWidget:
    # Imported when first shown, so that the window opens sooner.
    if place == "people":
        from facedesk.gui.pages.people.page import PeoplePage

        return PeoplePage(context)
    if place == "attendance":
        from facedesk.gui.pages.attendance.page import AttendancePage

        return AttendancePage(context)
    if place == "accuracy":
        from facedesk.gui.pages.accuracy.page import AccuracyPage

        return AccuracyPage(context)
    from facedesk.gui.pages.settings.page import SettingsPage

    return SettingsPage(context)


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
        self.kiosk = self._bare = self._painted = False
        self._camera_setting = context.settings.camera
        self._source = self._camera_setting if source is None else source
        self._pages: dict[str, QWidget] = {}
        self._pages_owner = context.operator
        self._notices: list[str] = []
        self._problem = ""
        self._activity = Activity(self._takes_badges, self)
        self._lay_out()
        self._wire()
        self.go("check-in")

    def start(self) -> None:
        self.recognition.start()
        self.camera.play(self._source)

    def stop(self) -> None:
        """Stop and join the camera and recognition."""
        self.hide()
        self.camera.stop()
        self.recognition.stop()

    def go(self, place: str) -> bool:
        """Show a panel or a page, if the lock allows."""
        if place != "check-in" and not self.lock.unlock(OPEN_TO.get(place, ADMIN)):
            return False
        if self._pages_owner != self.context.operator and place != "check-in":
            self._drop_pages()
        if place == "kiosk":
            from facedesk.gui.pages.common.fields import AdminPinDialog

            if self.lock.has_pin or AdminPinDialog(self, self.context).ask():
                self.enter_kiosk()
            return self.kiosk
        panel = self.live.panels.get(place)
        if not panel and place not in self._pages:
            self._pages[place] = _build_page(place, self.context)
            self._stack.addWidget(self._pages[place])
        self.live.show_panel(panel)
        self._stack.setCurrentWidget(self.live if panel else self._pages[place])
        self._rail.show_current(place)
        return True

    def enter_kiosk(self) -> None:
        self.kiosk = True
        self.lock.close()
        self.showFullScreen()

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def add_notice(self, text: str, tone: Tone = "warn") -> None:
        """Keep a notice for the admin until it is dismissed. The kiosk never shows it."""
        self._notices = [*(old for old in self._notices if old != text), text][-_MOST_NOTICES:]
        self._show_notices(tone)

    def showEvent(self, event: QShowEvent) -> None:
        self._activity.watch(self.windowHandle())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, lambda: log.info("The window is open"))

    def closeEvent(self, event: QCloseEvent) -> None:
        application = QApplication.instance()
        logging_off = isinstance(application, QApplication) and application.isSavingSession()
        if self.kiosk and not logging_off and not self.lock.unlock(ADMIN):
            event.ignore()
        else:
            self.closed.emit()

    def _lay_out(self) -> None:
        self.setWindowTitle("FaceDesk")
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setMinimumSize(1000, 660)
        self.resize(self.screen().availableSize().boundedTo(QSize(1280, 800)))
        self._rail = Rail()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.live)
        self._banner = Banner("", "warn", Button(tr("Dismiss"), self._dismiss, kind="quiet"))
        self._notice_bar = boxed(row(self._banner))
        self._notice_bar.setContentsMargins(16, 16, 16, 0)
        self._status = StatusBar(self.camera, self.recognition)
        self.body = column(self._notice_bar, (self._stack, 1), self._status, gap=0)
        self.setLayout(row(self._rail, (self.body, 1), gap=0))
        self._toast = Toast(self)
        self._show_notices()

    def _wire(self) -> None:
        stage, check_in = self.live.stage, self.live.check_in
        self._rail.requested.connect(self.go)
        self._status.sign_out.clicked.connect(self.lock.close)
        self.context.operator_changed.connect(
            lambda: self._status.show_operator(self.context.operator)
        )
        self._status.camera_requested.connect(self._play_camera)
        self._status.leave_requested.connect(self._leave_kiosk)
        self.lock.relocked.connect(self._put_away)
        self.context.changed.connect(self._follow_settings)
        self.context.notified.connect(self._notify)
        self.context.enroll_requested.connect(self._enroll)
        self.recognition.noticed.connect(self.add_notice)
        check_in.reception.noticed.connect(self.add_notice)
        self.recognition.changed.connect(self._show_problem)
        stage.photo_requested.connect(self._open_photo)
        stage.video_requested.connect(self._play_video)
        stage.demo_requested.connect(self._play_demo)
        check_in.lobby.admin_requested.connect(self._let_admin_in)
        self.live.enroll.enrolled.check_in_requested.connect(lambda: self.go("check-in"))
        self._activity.touched.connect(self.lock.note_activity)
        self._activity.touched.connect(check_in.note_activity)
        self._activity.scanned.connect(check_in.take_badge)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusWindowChanged.connect(self._activity.watch)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_settings)

    def _takes_badges(self) -> bool:
        return self.live.check_in.takes_badges and not QApplication.activeModalWidget()

    def _put_away(self) -> None:
        self.go("check-in")
        for panel in self.live.panels.values():
            panel.forget()
        self._play_camera()
        self._set_bare(self.kiosk)

    def _let_admin_in(self) -> None:
        if not self.lock.has_pin:
            # Offering to set one here would offer it to whoever walks by.
            advice = tr("Close FaceDesk, open it without --kiosk, and set one in Settings.")
            tell(self, tr("There is no admin PIN yet"), advice)
        elif self.lock.unlock():
            self._set_bare(False)

    def _drop_pages(self) -> None:
        """What one operator had on screen is not for the next to see."""
        self._pages_owner = self.context.operator
        while self._pages:
            self._pages.popitem()[1].deleteLater()

    def _leave_kiosk(self) -> None:
        # Outside the kiosk, the desktop and its command line are in reach.
        if not self.lock.unlock(ADMIN):
            return
        self.kiosk = False
        self._set_bare(False)
        self.showNormal()

    def _set_bare(self, bare: bool) -> None:
        self._bare = bare
        for part in (self._rail, self._status, self.live.stage.offers):
            part.setVisible(not bare)
        self._toast.hide()
        self._status.leave.setVisible(self.kiosk)
        self.live.check_in.lobby.set_kiosk(bare)
        self._show_notices()

    def _enroll(self, person_id: str) -> None:
        if self.go("enroll"):
            self.live.enroll.begin(person_id)

    def _open_photo(self) -> None:
        if (self.live.panel is self.live.enroll or self.go("verify")) and self.live.panel:
            self.live.panel.choose_photos()

    def _play_video(self) -> None:
        kinds = tr("Videos ({})").format(" ".join(f"*{end}" for end in VIDEO_SUFFIXES))
        if self.lock.unlock(ADMIN) and (path := choose_file(self, tr("Play a video"), kinds)):
            self.camera.play(str(path))
            self._status.back.show()

    def _play_demo(self) -> None:
        if self.lock.unlock():
            self.demo_requested.emit()

    def _play_camera(self) -> None:
        self._status.back.hide()
        if self.recognition.isRunning():
            self.camera.play(self._source)

    def _follow_settings(self) -> None:
        settings = self.context.settings
        apply_theme(settings.theme)
        if settings.camera != self._camera_setting:
            self._source = self._camera_setting = settings.camera
            self._play_camera()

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
            self._show_notices()

    def _show_notices(self, tone: Tone = "warn") -> None:
        self._banner.say("\n".join(self._notices), tone)
        self._notice_bar.setVisible(bool(self._notices) and not self._bare)
