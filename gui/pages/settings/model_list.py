"""The models that can be added: what each adds, and getting it by download or from a file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from facedesk.core.faces.networks.catalogue import CATALOGUE, Model
from facedesk.core.faces.networks.own import name_for
from facedesk.core.faces.networks.weights import is_installed
from facedesk.core.site.opening import Store
from facedesk.core.system.errors import Cancelled, UserError
from facedesk.core.system.language import tr
from facedesk.core.system.progress import Progress
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Banner
from facedesk.gui.widgets.dialogs import choose_file, choose_folder, show_error
from facedesk.gui.widgets.layout import clear, column, row
from facedesk.gui.widgets.text import Label, Pill
from facedesk.gui.widgets.theme import Tone


def megabytes(models: Sequence[Model]) -> int:
    return round(sum(model.size for model in models) / 1e6)


def _small_print(model: Model) -> str:
    return tr("{size} MB · {terms}").format(size=megabytes([model]), terms=tr(model.terms))


class ModelList(QWidget):
    """Nothing is fetched until a button is pressed. `tried` follows each attempt."""

    tried = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._rows = column(gap=16)
        self._shown_missing: list[Model] = []
        self.news = Banner()
        self.setLayout(column(self._rows, self.news, gap=16))
        self._fill()

    def showEvent(self, event: QShowEvent) -> None:
        # The command line may have added one meanwhile.
        if self.missing() != self._shown_missing:
            self._fill()

    def missing(self) -> list[Model]:
        folder = self._context.folders.models
        return [m for m in CATALOGUE.values() if m.recommended and not is_installed(folder, m.name)]

    def add(self, models: Sequence[Model], source: Path | None = None) -> None:
        """Add each model in turn, from `source` or else from its makers."""
        if not models:
            self._end(tr("Added, and in use from now on."), "good")
            return
        model = models[0]
        self._run(model.name, tr(model.title), source, None, lambda: self.add(models[1:], source))

    def _run(
        self,
        name: str,
        what: str,
        source: Path | None,
        calibrate_on: Path | None,
        then: Callable[[], None],
    ) -> None:
        folder = self._context.folders.models

        def work(store: Store, progress: Progress) -> None:
            from facedesk.core.lab.encoders import add_model

            add_model(store, folder, name, source, progress, calibrate_on)

        title = tr("Adding the {}…") if source else tr("Downloading the {}…")
        self.news.say("")
        self._context.jobs.run(
            work, lambda _: then(), title=title.format(what), parent=self, failed=self._fail
        )

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self._end(tr("Stopped. FaceDesk carries on with the models that it has."), "muted")
        elif isinstance(error, UserError | OSError):
            self._end(str(error), "warn")
        else:
            self._end("", "muted")
            show_error(self, error)

    def _end(self, text: str, tone: Tone) -> None:
        self._fill()
        self.news.say(text, tone)
        self.tried.emit()

    def _fill(self) -> None:
        clear(self._rows)
        missing = self._shown_missing = self.missing()
        benefits = {
            "encoder": tr(
                "Recognises about 95 people in 100 from one photo. The built-in model alone "
                "misses 1 in 3, and more in some groups of people than in others."
            ),
            "liveness": tr(
                "Helps to tell a face from a picture, so few are asked to turn their head."
            ),
        }
        for model in CATALOGUE.values():
            if model.recommended:
                words = column(
                    Label(tr(model.title), "strong"),
                    Label(benefits.get(model.role, ""), "muted", wrap=True),
                    Label(_small_print(model), "caption", wrap=True),
                    gap=2,
                )
                self._rows.addLayout(row((words, 1), *self._controls(model, model in missing)))

    def _controls(self, model: Model, missing: bool) -> list[QWidget]:
        def from_file() -> None:
            title = tr("Choose {}").format(model.files[0].name)
            if path := choose_file(self, title, tr("Models (*.pt *.pth);;All files (*)")):
                self.add([model], path)

        choose = Button(tr("From a file…"), from_file, kind="quiet")
        choose.setAccessibleName(tr("Add the {} from a file").format(tr(model.title)))
        download = Button(
            tr("Download") if missing else tr("Download again"),
            lambda: self.add([model]),
            icon="download-simple" if missing else "",
            kind="plain" if missing else "quiet",
        )
        download.setAccessibleName(tr("Download the {}").format(tr(model.title)))
        return [choose, download, *([] if missing else [Pill(tr("Installed"), "good")])]


class OtherEncoders(ModelList):
    """Encoders that come with no calibration, so each is added with a folder of photos."""

    def missing(self) -> list[Model]:
        return []

    def _fill(self) -> None:
        clear(self._rows)
        facenet = CATALOGUE["facenet-vggface2"]
        download = Button(tr("Download…"), lambda: self._calibrate(facenet.name, None))
        download.setAccessibleName(tr("Download the stronger FaceNet"))
        choose = Button(tr("From a file…"), self._choose_onnx)
        choose.setAccessibleName(tr("Add an ONNX encoder from a file"))
        needs = tr(
            "Each must be calibrated on a folder with a sub-folder of photos for each person: "
            "30 people at least, and several hundred for the best results."
        )
        self._rows.addWidget(Label(needs, "muted", wrap=True))
        for title, caption, button in (
            (tr("Stronger FaceNet"), _small_print(facenet), download),
            (tr("Your own encoder"), tr("An ArcFace-style ONNX file, 112x112"), choose),
        ):
            words = column(Label(title, "strong"), Label(caption, "caption", wrap=True), gap=2)
            self._rows.addLayout(row((words, 1), button))

    def _choose_onnx(self) -> None:
        if path := choose_file(self, tr("Choose an encoder"), tr("ONNX (*.onnx)")):
            self._calibrate(name_for(path), path)

    def _calibrate(self, name: str, source: Path | None) -> None:
        if folder := choose_folder(self, tr("Choose the photos to calibrate it on")):
            self._run(name, tr("encoder"), source, folder, lambda: self.add([]))
