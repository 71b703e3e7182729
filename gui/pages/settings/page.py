"""The Settings page. Each tab is built when it is first opened."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from facedesk.core.people.operators import has_admin_pin
from facedesk.core.records.settings import Value
from facedesk.core.system.autostart import start_at_login, starts_at_login
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import LANGUAGES, countries, tr
from facedesk.gui.pages.common.fields import (
    AdminPinDialog,
    OwnPinDialog,
    Section,
    ZoneChoice,
    explained,
)
from facedesk.gui.pages.settings.camera import camera_settings
from facedesk.gui.pages.settings.models import ModelsSection
from facedesk.gui.pages.settings.operators import OperatorsCard
from facedesk.gui.pages.settings.pay import pay_card
from facedesk.gui.pages.settings.refused_pictures import RefusedPictures
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Card, Page
from facedesk.gui.widgets.dialogs import confirm, show_error
from facedesk.gui.widgets.layout import boxed, column


class SettingsPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(tr("Settings"), tr("Changes are saved and take effect at once."))
        self._context = context
        sections: dict[str, Callable[[Context], QWidget]] = {
            tr("General"): GeneralSection,
            tr("Check-in"): CheckInSection,
            tr("Shifts"): ShiftsSection,
            tr("Models"): ModelsSection,
            tr("Privacy"): _privacy,
            tr("Backups"): _backups,
            tr("Desks"): _desks,
        }
        self._sections = [(column(), build) for build in sections.values()]
        self.tabs = QTabWidget()
        self.tabs.currentChanged.connect(self._build)
        for title, (holder, _) in zip(sections, self._sections, strict=True):
            self.tabs.addTab(boxed(holder), title)
        self.body.addWidget(self.tabs)

    def _build(self, position: int) -> None:
        holder, build = self._sections[position]
        if not holder.count():
            holder.addWidget(build(self._context))


class GeneralSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        zone = ZoneChoice(context.settings.timezone)
        self.bind("timezone", zone, lambda value: zone.show_zone(str(value)))
        zone.textActivated.connect(lambda: self.save("timezone", zone.zone))
        if typed := zone.lineEdit():
            typed.editingFinished.connect(lambda: self.save("timezone", zone.zone))
        themes: dict[Value, str] = {
            "system": tr("As the computer is set"),
            "light": tr("Light"),
            "dark": tr("Dark"),
        }
        self._at_login = QCheckBox(tr("Start at login"))
        self._at_login.setChecked(starts_at_login())
        self._at_login.clicked.connect(self._set_start_at_login)
        self._pin = Button("", self._change_pin, icon="lock-key")
        self._name_pin_button()
        site = Card(
            explained(
                tr("Organisation"),
                tr("Shown at the desk, in the consent notice and on timesheets."),
                self.text("organisation"),
            ),
            explained(
                tr("Time zone"),
                tr("Where this desk stands. Type a city to find it."),
                zone,
            ),
            explained(
                tr("Language"),
                tr("Each person can also have their own, for the check-in screen."),
                self.choice("language", dict(LANGUAGES.items())),
            ),
            explained(
                tr("Country"),
                tr("Sets how dates and times are written, and the size of paper."),
                self.choice(
                    "region", dict([("", tr("As the time zone suggests")), *countries().items()])
                ),
            ),
            explained(
                tr("Appearance"),
                tr("The window's colours."),
                self.choice("theme", themes),
            ),
            title=tr("This site"),
        )
        kiosk = Card(
            explained(tr("Admin PIN"), tr("Opens everything but check-in."), self._pin),
            explained(
                tr("Lock again after"),
                tr("How long the desk stays open when nobody touches it."),
                self.number("relock_seconds", tr("seconds")),
            ),
            explained(
                tr("After a restart"),
                tr("Open the locked kiosk whenever this user logs in."),
                self._at_login,
            ),
            title=tr("Kiosk"),
        )
        self.hold(site, kiosk, OperatorsCard(context))

    def _name_pin_button(self) -> None:
        exists = has_admin_pin(self.context.store)
        self._pin.setText(tr("Change admin PIN") if exists else tr("Set an admin PIN"))

    def _change_pin(self) -> None:
        dialog = OwnPinDialog if self.context.operator else AdminPinDialog
        if dialog(self, self.context).ask():
            self._name_pin_button()
            self.context.notify(tr("The new admin PIN is in force."))

    def _set_start_at_login(self) -> None:
        try:
            start_at_login(self._at_login.isChecked(), self.context.folders)
            self.context.notify(tr("Saved."))
        except UserError as error:
            self._at_login.setChecked(starts_at_login())
            show_error(self, error)


class CheckInSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        ways: dict[Value, str] = {
            "open": tr("Just look at the camera"),
            "id-then-face": tr("Give an ID, then look"),
        }
        bars: dict[Value, str] = {
            100: tr("Relaxed: 1 stranger in 100"),
            1000: tr("Standard: 1 stranger in 1,000"),
            10000: tr("Strict: 1 stranger in 10,000"),
        }
        desk = Card(
            *camera_settings(self),
            explained(
                tr("Sound"),
                tr("Lets people know without looking at the screen."),
                self.switch("sound", tr("Play a chime at each check-in")),
            ),
            explained(
                tr("No camera here"),
                tr("An office hides Check-in and the kiosk."),
                self.switch("office", tr("This PC is an office")),
            ),
            title=tr("At the desk"),
        )
        faces = Card(
            explained(
                tr("How people check in"),
                tr("With an ID first, a face is compared with that one person only."),
                self.choice("recognition", ways),
            ),
            explained(
                tr("How sure FaceDesk must be"),
                tr(
                    "How many strangers, at most, may be taken for someone here. The stricter, "
                    "the more often staff have to try again."
                ),
                self.choice("strictness", bars),
            ),
            explained(
                tr("Photos held to the camera"),
                tr("FaceDesk looks for the room around each face, and in doubt asks for a turn."),
                self.switch("liveness", tr("Check that the face is real"), self._allow_photos),
            ),
            title=tr("Recognition"),
        )
        self.hold(desk, faces, RefusedPictures(context))

    def _allow_photos(self) -> bool:
        return confirm(
            self,
            tr("Stop checking that faces are real?"),
            tr("Anyone could then check a colleague in by holding up their photo."),
            tr("Stop checking"),
            danger=True,
        )


class ShiftsSection(Section):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        modes: dict[Value, str] = {
            "in-out": tr("Check-ins and check-outs"),
            "arrival-only": tr("Arrivals, with no check-out"),
            "in-only": tr("Check-ins only (an entrance)"),
            "out-only": tr("Check-outs only (an exit)"),
        }
        asking: dict[Value, str] = {"when-unsure": tr("Only when unsure"), "always": tr("Always")}
        minutes = tr("minutes")
        rules = Card(
            explained(
                tr("This desk records"),
                tr("Gyms and classes usually count arrivals, and no hours."),
                self.choice("desk_mode", modes),
            ),
            explained(
                tr("Ask: arriving, break or leaving?"),
                tr("When FaceDesk is sure which it is, nobody has to touch the screen."),
                self.choice("ask_direction", asking),
            ),
            explained(
                tr("Ignore repeats within"),
                tr("Someone seen again this soon is greeted, but not recorded twice."),
                self.number("repeat_minutes", minutes),
            ),
            explained(
                tr("Longest shift"),
                tr(
                    "After this long, a check-out counts as forgotten. That shift is flagged, "
                    "and unpaid until you correct it."
                ),
                self.number("longest_shift_hours", tr("hours")),
            ),
            explained(
                tr("Late after"),
                tr("The grace for people who have expected hours."),
                self.number("late_after_minutes", minutes),
            ),
            title=tr("From punches to shifts"),
        )
        self.hold(rules, pay_card(self))


def _privacy(context: Context) -> QWidget:
    from facedesk.gui.pages.privacy.section import PrivacySection

    return PrivacySection(context)


def _desks(context: Context) -> QWidget:
    from facedesk.gui.pages.desks.section import DesksSection

    return DesksSection(context)


def _backups(context: Context) -> QWidget:
    from facedesk.gui.pages.backups.section import BackupsSection

    return BackupsSection(context)
