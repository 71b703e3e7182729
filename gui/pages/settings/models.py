"""The Models tab of Settings."""

import sys

from facedesk.core.records.settings import Value
from facedesk.core.system.errors import Cancelled
from facedesk.core.system.language import tr
from facedesk.gui.pages.common.fields import Section, explained
from facedesk.gui.pages.settings.model_list import ModelList, OtherEncoders
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.dialogs import show_error


class ModelsSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        devices: dict[Value, str] = {
            "auto": tr("The fastest available"),
            "cpu": tr("The processor"),
        }
        if sys.platform == "darwin":
            devices["mps"] = tr("Apple graphics")
        else:
            devices["cuda"] = tr("An NVIDIA graphics card")
        detectors: dict[Value, str] = {
            "mtcnn": tr("MTCNN (recommended)"),
            "haar": tr("Haar cascade (classic)"),
        }
        self._encoder = self.choice("encoder", {"auto": tr("The best installed")})
        models, others = ModelList(context), OtherEncoders(context)
        models.tried.connect(self._offer_encoders)
        others.tried.connect(self._offer_encoders)
        advanced = Card(
            explained(
                tr("Recognise faces with"),
                tr("After a change, stored shots are read again. Nobody enrolls anew."),
                self._encoder,
            ),
            explained(
                tr("Find faces with"),
                tr("The classic one misses more turned and dim faces."),
                self.choice("detector", detectors),
            ),
            explained(
                tr("Run on"),
                tr("If the graphics card fails, the processor takes over."),
                self.choice("device", devices),
            ),
            title=tr("Advanced"),
        )
        self.hold(
            Card(models, title=tr("Recommended models")),
            advanced,
            Card(others, title=tr("Other encoders")),
        )
        self._offer_encoders()

    def save(self, name: str, value: object) -> None:
        if name != "encoder":
            super().save(name, value)
        elif value != self.context.settings.encoder:
            self._use_encoder(str(value))

    def _offer_encoders(self) -> None:
        from facedesk.core.faces.matching.encoder import encoder_title
        from facedesk.core.lab.encoders import usable_encoders

        for name in usable_encoders(self.context.folders.models):
            if self._encoder.findData(name) < 0:
                self._encoder.addItem(name, name)
            self._encoder.setItemText(self._encoder.findData(name), encoder_title(name))

    def _use_encoder(self, name: str) -> None:
        from facedesk.core.lab.encoders import use_encoder

        def failed(error: Exception) -> None:
            self.show_saved()
            if not isinstance(error, Cancelled):
                show_error(self, error)

        folder = self.context.folders.models
        self.context.jobs.run(
            lambda store, progress: use_encoder(store, folder, name, progress),
            lambda _: self.context.notify(tr("Saved.")),
            title=tr("Reading the stored shots again"),
            parent=self,
            failed=failed,
        )
