"""The kiosk on a screen of its own, while the window is used for other work."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from facedesk.core.checkin.screens import kiosk_screen, set_kiosk_screen
from facedesk.core.faces.pipeline import Scene
from facedesk.core.system.language import tr
from facedesk.gui.live.checkin import CheckInPanel
from facedesk.gui.live.page import LivePage
from facedesk.gui.live.split import Split
from facedesk.gui.live.stage import Stage
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.dialogs import Dialog


class KioskWindow(Split):
    """It never takes the keyboard, so a touch here does not interrupt the receptionist's typing."""

    closed = Signal()

    def __init__(self, context: Context, live: LivePage) -> None:
        self.stage = Stage(live.stage.camera)
        self.panel = CheckInPanel(context, self.stage, live.check_in.recognition, live.reception)
        super().__init__(self.stage, self.panel)
        self._reception = live.reception
        self.setWindowTitle(tr("FaceDesk kiosk"))
        self.setWindowFlags(
            Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowDoesNotAcceptFocus
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.stage.offers.hide()
        self.panel.lobby.set_kiosk(True, with_admin=False)
        live.reception.saw.connect(self._show_scene)
        live.reception.changed.connect(self._show_if_blind)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def _show_scene(self, scene: Scene) -> None:
        self.stage.show_scene(scene)

    def _show_if_blind(self) -> None:
        if not self._reception.sees_faces:
            self.stage.show_scene(None)
            self.stage.hint.say(tr("Please use your PIN or badge"))


class SecondScreen(QObject):
    """Opens the kiosk on the chosen screen whenever that is plugged in, also after a restart."""

    changed = Signal()

    def __init__(self, context: Context, window: QWidget, live: LivePage) -> None:
        super().__init__(window)
        self._context, self._window, self._live = context, window, live
        self._chosen = kiosk_screen(context.store)
        self.kiosk: KioskWindow | None = None
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        for signal in (application.screenAdded, application.screenRemoved):
            signal.connect(self.follow_screens, Qt.ConnectionType.QueuedConnection)

    @property
    def is_up(self) -> bool:
        return self.kiosk is not None and self.kiosk.isVisible()

    def offer(self) -> bool:
        """Ask where the kiosk goes, if there is a choice. Return True for the window's screen."""
        others = [screen for screen in QGuiApplication.screens() if screen != self._window.screen()]
        if not (others or self.is_up):
            return True
        answers: list[str | None] = []
        text = tr("On another screen, people go on checking in while you use the other pages.")
        dialog = Dialog(self._window, tr("Where should the kiosk be?"), text=text)
        dialog.add_cancel()
        dialog.add_action(tr("This screen"), partial(answers.append, None), "plain")
        if self.is_up:
            dialog.add_action(tr("Close the kiosk"), partial(answers.append, ""), "plain")
        for screen in () if self.is_up else others:
            name = tr("The other screen") if len(others) == 1 else screen.name()
            dialog.add_action(name, partial(answers.append, _key(screen)))
        if not dialog.ask():
            return False
        self.choose(answers[0] or "")
        return answers[0] is None

    def choose(self, name: str) -> None:
        if name != self._chosen:
            self._chosen = name
            self._context.jobs.write(lambda store: set_kiosk_screen(store, name))
        self.follow_screens()

    def follow_screens(self) -> None:
        screens = QGuiApplication.screens()
        chosen = next((screen for screen in screens if _key(screen) == self._chosen), None)
        # On the only screen, it would hide the window and leave no way back.
        if chosen and len(screens) > 1:
            if self._window.screen() == chosen:
                other = next(screen for screen in screens if screen != chosen)
                self._window.move(other.availableGeometry().topLeft())
            self._show_on(chosen)
        elif self.kiosk:
            self.kiosk.hide()
        self._tell()

    def stop(self) -> None:
        if self.kiosk:
            self.kiosk.hide()
            self.kiosk.deleteLater()
        self.kiosk, self._chosen = None, ""

    def _show_on(self, screen: QScreen) -> None:
        if self.kiosk is None:
            self.kiosk = KioskWindow(self._context, self._live)
            self.kiosk.closed.connect(self._tell, Qt.ConnectionType.QueuedConnection)
        self.kiosk.setScreen(screen)
        self.kiosk.setGeometry(screen.geometry())
        self.kiosk.setWindowState(Qt.WindowState.WindowFullScreen)
        self.kiosk.show()

    def _tell(self) -> None:
        if self.kiosk:
            self.kiosk.stage.watched = self.is_up
        self._live.set_kiosk_elsewhere(self.is_up)
        self.changed.emit()


def _key(screen: QScreen) -> str:
    """Two monitors of one model can have one name, so a namesake gets its place in the list."""
    namesakes = [other for other in QGuiApplication.screens() if other.name() == screen.name()]
    return f"{screen.name()}#{namesakes.index(screen)}"
