"""First-run set-up."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QLabel, QStackedWidget, QWidget

from facedesk.core.people.operators import has_admin_pin
from facedesk.core.site.desks import has_hub
from facedesk.core.site.settings import mark_set_up
from facedesk.core.system.errors import UserError, describe
from facedesk.core.system.language import tr
from facedesk.gui.pages.backups.dialogs import choose_backup, run_restore
from facedesk.gui.pages.desks.dialogs import HubDialog
from facedesk.gui.pages.settings.model_list import megabytes
from facedesk.gui.services.context import Context
from facedesk.gui.shell.setup_camera import CameraStep
from facedesk.gui.shell.setup_steps import ModelsStep, PinStep, SiteStep
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.dialogs import Modal
from facedesk.gui.widgets.icons import Glyph
from facedesk.gui.widgets.layout import STRETCH, boxed, column, row
from facedesk.gui.widgets.text import Label, restyle
from facedesk.resources import RESOURCES


def run_setup(parent: QWidget | None, context: Context, camera: str | None = None) -> bool:
    """Guide a new site, and return whether the guide was followed to its end.

    Each step is saved as it is left. Closed before the admin PIN, it comes again at the next start.
    """
    if has_admin_pin(context.store):
        # Set-up asks for no PIN, so it must never open on a site that has one.
        context.jobs.write(mark_set_up)
        return False
    dialog = SetupDialog(parent, context, camera)
    try:
        return dialog.exec() == QDialog.DialogCode.Accepted
    finally:
        dialog.deleteLater()


class SetupDialog(Modal):
    def __init__(self, parent: QWidget | None, context: Context, camera: str | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Set up FaceDesk"))
        self.resize(900, 600)
        self._context = context
        last = ModelsStep(context)
        self._models, self._tried = last.models, False
        self._models.tried.connect(self._note_attempt)
        self._steps = (SiteStep(context), CameraStep(context, camera), PinStep(context), last)
        self._stack = QStackedWidget()
        self._marks = [(Glyph("circle", size=24), Label(step.name)) for step in self._steps]
        for step in self._steps:
            self._stack.addWidget(step)

        self._problem = Banner()
        self._back = Button(tr("Back"), self._go_back)
        self._join = Button(tr("Join a site…"), self._join_site)
        self._restore = Button(tr("Restore a backup…"), self._restore_site)
        self._is_restored = False
        self._later = Button(tr("Not now"), self.accept)
        self._next = Button("", self._advance, kind="primary")
        self._next.setMinimumWidth(120)
        logo = QLabel()
        logo.setPixmap(QIcon(str(RESOURCES / "icon.svg")).pixmap(36))
        places = [row(mark, (name, 1), gap=12) for mark, name in self._marks]
        brand = row(logo, (Label("FaceDesk", "heading"), 1), gap=12)
        side = boxed(column(brand, 12, *places, STRETCH, gap=18, margin=28))
        side.setFixedWidth(220)
        buttons = row(self._back, self._join, self._restore, STRETCH, self._later, self._next)
        pane = boxed(column((self._stack, 1), self._problem, buttons, gap=16, margin=28))
        pane.setAutoFillBackground(True)
        self.setLayout(row(side, (pane, 1), gap=0))
        self._next.setDefault(True)
        self._go(0)

    def _advance(self) -> None:
        try:
            save = self._steps[self._stack.currentIndex()].prepare()
        except UserError as error:
            self._refuse(error)
            return
        if save:
            self._next.set_busy(True)
            self._context.jobs.write(save, self._go_on, parent=self, failed=self._refuse)
        else:
            self._go_on()

    def _refuse(self, error: Exception) -> None:
        self._next.set_busy(False)
        self._problem.say(describe(error), "bad")

    def _go_on(self, _: object = None) -> None:
        self._next.set_busy(False)
        position = self._stack.currentIndex()
        if position < len(self._steps) - 1:
            self._go(position + 1)
        elif self._offers_download():
            self._models.add(self._models.missing())
        else:
            self.accept()

    def _go_back(self) -> None:
        if not self._next.is_busy:
            self._go(self._stack.currentIndex() - 1)

    def _join_site(self) -> None:
        if HubDialog(self, self._context, "join").ask():
            if self._context.settings.office:
                self.accept()
            else:
                self._go(1)

    def _restore_site(self) -> None:
        def restored() -> None:
            self._is_restored = has_admin_pin(self._context.store)
            self._go(1)

        if backup := choose_backup(self):
            run_restore(self, self._context, backup, restored)

    def _go(self, position: int) -> None:
        # A site that has been joined or restored has its name and its admin PIN.
        has_joined = self._is_restored or has_hub(self._context.store)
        if has_joined and isinstance(self._steps[position], PinStep):
            position += position - self._stack.currentIndex()
        self._problem.say("")
        self._stack.setCurrentIndex(position)
        for place, (mark, name) in enumerate(self._marks):
            if place < position:
                mark.set("check-circle", "good")
            elif place == position:
                mark.set("arrow-circle-right", "accent")
            else:
                mark.set("circle", "muted")
            restyle(name, "role", "strong" if place == position else "muted")
        self._back.setVisible(position > int(has_joined))
        self._join.setVisible(position == 0)
        self._restore.setVisible(position == 0)
        self._name_buttons()
        (self._steps[position].focusProxy() or self._next).setFocus()

    def _offers_download(self) -> bool:
        """After a failure the way on is to finish; each model keeps a button to try again."""
        return bool(self._models.missing()) and not self._tried

    def _note_attempt(self) -> None:
        self._tried = True
        self._name_buttons()

    def _name_buttons(self) -> None:
        at_end = self._stack.currentWidget() is self._steps[-1]
        offer = at_end and self._offers_download()
        self._later.setVisible(offer)
        if offer:
            size = megabytes(self._models.missing())
            self._next.setText(tr("Download all ({} MB)").format(size))
        else:
            self._next.setText(tr("Finish") if at_end else tr("Next"))
