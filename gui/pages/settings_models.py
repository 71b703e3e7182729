"""The Models tab of Settings."""

import sys

from facedesk.core.errors import Cancelled
from facedesk.core.settings import Value
from facedesk.gui.context import Context
from facedesk.gui.pages.models import ModelList, OtherEncoders
from facedesk.gui.pages.settings_fields import Section, explained
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.dialogs import show_error


class ModelsSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        devices: dict[Value, str] = {
            "auto": self.tr("The fastest available"),
            "cpu": self.tr("The processor"),
        }
        if sys.platform == "darwin":
            devices["mps"] = self.tr("Apple graphics")
        else:
            devices["cuda"] = self.tr("An NVIDIA graphics card")
        detectors: dict[Value, str] = {
            "mtcnn": self.tr("MTCNN (recommended)"),
            "haar": self.tr("Haar cascade (classic)"),
        }
        self._encoder = self.choice("encoder", {"auto": self.tr("The best installed")})
        models, others = ModelList(context), OtherEncoders(context)
        models.tried.connect(self._offer_encoders)
        others.tried.connect(self._offer_encoders)
        advanced = Card(
            explained(
                self.tr("Recognise faces with"),
                self.tr("After a change, stored shots are read again. Nobody enrolls anew."),
                self._encoder,
            ),
            explained(
                self.tr("Find faces with"),
                self.tr("The classic one misses more turned and dim faces."),
                self.choice("detector", detectors),
            ),
            explained(
                self.tr("Run on"),
                self.tr("If the graphics card fails, the processor takes over."),
                self.choice("device", devices),
            ),
            title=self.tr("Advanced"),
        )
        self.hold(
            Card(models, title=self.tr("Recommended models")),
            advanced,
            Card(others, title=self.tr("Other encoders")),
        )
        self._offer_encoders()

    def save(self, name: str, value: object) -> None:
        if name != "encoder":
            super().save(name, value)
        elif value != self.context.settings.encoder:
            self._use_encoder(str(value))

    def _offer_encoders(self) -> None:
        from facedesk.core.matching.encoder import BUILT_IN, RECOMMENDED
        from facedesk.core.models import usable_encoders

        titles = {BUILT_IN: self.tr("Built-in only"), RECOMMENDED: self.tr("Built-in and FaceNet")}
        for name in usable_encoders(self.context.folders.models):
            if self._encoder.findData(name) < 0:
                self._encoder.addItem(name, name)
            self._encoder.setItemText(self._encoder.findData(name), titles.get(name, name))

    def _use_encoder(self, name: str) -> None:
        from facedesk.core.models import use_encoder

        def failed(error: Exception) -> None:
            self.show_saved()
            if not isinstance(error, Cancelled):
                show_error(self, error)

        folder = self.context.folders.models
        self.context.jobs.run(
            lambda store, progress: use_encoder(store, folder, name, progress),
            lambda _: self.context.notify(self.tr("Saved.")),
            title=self.tr("Reading the stored shots again"),
            parent=self,
            failed=failed,
        )
