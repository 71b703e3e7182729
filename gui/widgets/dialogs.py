"""Dialogs: a message, a question, a form, and choosing files."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QFrame, QWidget

from facedesk.core.system.errors import UserError, describe
from facedesk.core.system.language import tr
from facedesk.gui.widgets.cards import TONE_ICONS, Banner
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import STRETCH, Part, column, row
from facedesk.gui.widgets.styled_button import Kind, StyledButton
from facedesk.gui.widgets.text import Label
from facedesk.gui.widgets.theme import Tone

_ANY_WINDOW: Final = 16_000


class Shade(QFrame):
    """A veil over a whole window."""


class Modal(QDialog):
    """Dims the window behind it, because in a kiosk there may be no frame to set it apart."""

    _shade: Shade | None = None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if (window := self.parentWidget()) and not self._shade:
            self._shade = Shade(window)
            self._shade.resize(_ANY_WINDOW, _ANY_WINDOW)
            self._shade.show()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._shade:
            self._shade.hide()
            self._shade.deleteLater()
            self._shade = None


class Dialog(Modal):
    """A title, a column called `body`, and buttons. Add the buttons from left to right."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *parts: Part,
        text: str = "",
        tone: Tone | None = None,
        width: int = 480,
    ) -> None:
        super().__init__(parent.window() if parent else None)
        _block_own_window_only(self)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.problem = Banner()
        self.body = column(*([Label(text, wrap=True)] if text else []), *parts)
        self._buttons = row(STRETCH)
        glyph = [Glyph(TONE_ICONS[tone], tone, 40, disc=True)] if tone else []
        self._title = Label(title, "heading", wrap=True)
        heading = row(*glyph, (self._title, 1), gap=12)
        self.setLayout(
            column(heading, (self.body, 1), self.problem, 4, self._buttons, gap=14, margin=24)
        )

    def set_title(self, title: str) -> None:
        self.setWindowTitle(title)
        self._title.setText(title)

    def add_cancel(self, text: str = "") -> StyledButton:
        return self.add_button(text or tr("Cancel"), self.reject, "plain")

    def add_action(
        self, text: str, act: Callable[[], object] | None = None, kind: Kind = "primary"
    ) -> StyledButton:
        """Add a button that calls `act` and accepts. A `UserError` is shown and keeps it open."""

        def act_and_accept() -> None:
            if act:
                act()
            self.accept()

        return self.add_button(text, act_and_accept, kind)

    def add_button(
        self, text: str, act: Callable[[], object], kind: Kind = "primary"
    ) -> StyledButton:
        """Add a button that leaves it to `act` to close the dialog. A `UserError` is shown."""

        def attempt() -> None:
            try:
                act()
            except (UserError, OSError) as error:
                self.problem.say(str(error), "bad")

        button = StyledButton(text, kind=kind)
        button.clicked.connect(attempt)
        self._buttons.addWidget(button)
        button.setDefault(kind == "primary")
        return button

    def ask(self) -> bool:
        """Wait for the answer. The dialog's fields can be read until the event loop next runs."""
        self.ensurePolished()
        width = max(self.minimumWidth(), self.minimumSizeHint().width())
        tall = self.heightForWidth(width) if self.hasHeightForWidth() else self.sizeHint().height()
        self.resize(width, tall)
        try:
            return self.exec() == QDialog.DialogCode.Accepted
        finally:
            self.deleteLater()


def tell(parent: QWidget | None, title: str, text: str = "", tone: Tone = "accent") -> None:
    message = Label(text, wrap=True)
    message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    dialog = Dialog(parent, title, message, tone=tone)
    dialog.add_action(tr("OK"))
    dialog.ask()


def show_error(parent: QWidget | None, error: BaseException) -> None:
    tell(parent, tr("That did not work"), describe(error), "warn")


def confirm(
    parent: QWidget | None, title: str, text: str, action: str, *, danger: bool = False
) -> bool:
    """Ask before doing `action`. Enter never confirms a dangerous one."""
    dialog = Dialog(parent, title, text=text, tone="bad" if danger else "accent")
    dialog.add_cancel()
    dialog.add_action(action, kind="danger" if danger else "primary")
    return dialog.ask()


def choose_files(parent: QWidget | None, title: str, kinds: str = "") -> list[Path]:
    """`kinds` is a filter such as "Spreadsheets (*.csv *.xlsx)"."""
    return _choose(QFileDialog(parent, title, "", kinds), QFileDialog.FileMode.ExistingFiles)


def choose_file(parent: QWidget | None, title: str, kinds: str = "") -> Path | None:
    chosen = _choose(QFileDialog(parent, title, "", kinds), QFileDialog.FileMode.ExistingFile)
    return chosen[0] if chosen else None


def choose_folder(parent: QWidget | None, title: str) -> Path | None:
    chosen = _choose(QFileDialog(parent, title), QFileDialog.FileMode.Directory)
    return chosen[0] if chosen else None


def choose_destination(
    parent: QWidget | None, title: str, name: str, kinds: str = ""
) -> Path | None:
    """Ask where to save a file, suggesting `name`."""
    dialog = QFileDialog(parent, title, "", kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    chosen = _choose(dialog, QFileDialog.FileMode.AnyFile)
    return chosen[0] if chosen else None


def _choose(dialog: QFileDialog, mode: QFileDialog.FileMode) -> list[Path]:
    dialog.setFileMode(mode)
    _block_own_window_only(dialog)
    chosen = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    return chosen


def _block_own_window_only(dialog: QDialog) -> None:
    """Leave a kiosk on another screen working."""
    modality = Qt.WindowModality
    dialog.setWindowModality(modality.WindowModal if dialog.parent() else modality.ApplicationModal)
