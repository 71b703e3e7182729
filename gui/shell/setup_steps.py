"""The four steps of first-run set-up."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from zoneinfo import ZoneInfo

from PySide6.QtWidgets import QWidget

from facedesk.core.hours.pay import PRESETS
from facedesk.core.people.operators import set_admin_pin
from facedesk.core.records.settings import check_setting
from facedesk.core.records.text import check_text
from facedesk.core.site.opening import Store
from facedesk.core.site.settings import change_settings, mark_set_up
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import LANGUAGES, later, show_time, tr
from facedesk.gui.pages.common.fields import Choice, NewPin, ZoneChoice
from facedesk.gui.pages.settings.model_list import ModelList
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.layout import STRETCH, Part, column, form, scrolling
from facedesk.gui.widgets.text import Field, Label


class Step(QWidget):
    """`name` stands in the list of steps. A `UserError` keeps set-up on this step."""

    def __init__(self, context: Context, name: str) -> None:
        super().__init__()
        self.context, self.name = context, name

    def hold(self, title: str, advice: str, *parts: Part) -> None:
        heading = column(Label(title, "title"), Label(advice, "muted", wrap=True), gap=4)
        self.setLayout(column(heading, *parts, gap=16))

    def prepare(self) -> Callable[[Store], object] | None:
        """Read the fields, and return the write that saves them."""
        return None


class SiteStep(Step):
    def __init__(self, context: Context) -> None:
        super().__init__(context, tr("Your site"))
        self._name = Field(tr("Harbour Street Clinic"), context.settings.organisation)
        self._zone = ZoneChoice(context.settings.timezone)
        self._clock = Label(role="muted")
        self._zone.currentTextChanged.connect(self._show_time)
        self._show_time()
        self.setFocusProxy(self._name)
        self._overtime = Choice()
        for preset in PRESETS:
            self._overtime.addItem(tr(preset), preset)
        self._language = Choice()
        self._language.addItems(list(LANGUAGES.values()))
        self._language.setCurrentText(LANGUAGES[context.settings.language])
        self._language.activated.connect(self._change_language)
        fields = form(
            (tr("Language"), self._language),
            (tr("Organisation"), self._name),
            (tr("Time zone"), self._zone),
            ("", self._clock),
            (tr("Overtime rules"), self._overtime),
        )
        self.hold(
            tr("Welcome to FaceDesk"),
            tr("A few short steps and the desk is ready. Everything stays on this computer."),
            Card(fields),
            STRETCH,
        )

    def prepare(self) -> Callable[[Store], object]:
        # The consent notice has to say who is asking.
        name = check_text(self._name.text(), later("Organisation's name"))
        rules = PRESETS[self._overtime.currentData()]
        return partial(change_settings, organisation=name, timezone=self._zone.zone, **rules)

    def _change_language(self, position: int) -> None:
        """Set-up opens again in the new language, with what has been typed so far."""
        values = {"language": list(LANGUAGES)[position], "organisation": self._name.text()}
        self.context.jobs.write(lambda store: change_settings(store, **values), parent=self)

    def _show_time(self) -> None:
        self._clock.setText(tr("Type a city, and choose from the list."))
        with suppress(UserError):
            zone = ZoneInfo(str(check_setting("timezone", self._zone.zone)))
            there = self.context.now().astimezone(zone)
            self._clock.setText(tr("It is {} there now.").format(show_time(there)))


class PinStep(Step):
    def __init__(self, context: Context) -> None:
        super().__init__(context, tr("Admin PIN"))
        self._pin = NewPin()
        self.setFocusProxy(self._pin)
        self.hold(
            tr("Choose an admin PIN"),
            tr("Anyone can check in. People, timesheets and settings need this PIN."),
            Card(self._pin),
            Label(tr("Keep it somewhere safe. You can change it in Settings."), "caption"),
            STRETCH,
        )

    def prepare(self) -> Callable[[Store], object]:
        pin = self._pin.value()

        def save(store: Store) -> None:
            # Together, or a passer-by could meet this step again and choose a PIN of their own.
            with store.transaction():
                set_admin_pin(store, pin)
                mark_set_up(store)

        return save


class ModelsStep(Step):
    def __init__(self, context: Context) -> None:
        super().__init__(context, tr("Models"))
        self.models = ModelList(context)
        self.hold(
            tr("Make it sharper"),
            tr(
                "FaceDesk works as it is, and better with these. They are downloaded once from "
                "their makers, and can also be added later in Settings."
            ),
            (scrolling(column(Card(self.models), STRETCH)), 1),
        )
