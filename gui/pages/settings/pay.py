"""Pay rules. They are dated, so they are changed together in a form, not one by one."""

from collections.abc import Callable
from datetime import date, timedelta

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from facedesk.core.hours.pay import PRESETS
from facedesk.core.hours.periods import period_around
from facedesk.core.people.roster import departments
from facedesk.core.records.days import WEEKDAYS, Days
from facedesk.core.records.settings import Settings, Value, limits
from facedesk.core.site.opening import Store
from facedesk.core.site.settings import Rulebook, change_settings
from facedesk.core.system.language import show_date, tr
from facedesk.gui.pages.common.dates import DateField
from facedesk.gui.pages.common.fields import Choice, Section, explained
from facedesk.gui.services.context import Context
from facedesk.gui.widgets.buttons import Button
from facedesk.gui.widgets.cards import Card
from facedesk.gui.widgets.dialogs import Dialog
from facedesk.gui.widgets.layout import form, row
from facedesk.gui.widgets.text import Label


def preset_of(rules: Settings) -> str | None:
    fitting = (name for name, values in PRESETS.items() if values.items() <= vars(rules).items())
    return next(fitting, None)


def pay_card(section: Section) -> Card:
    context, summary = section.context, Label("", "muted", wrap=True)
    change = Button(tr("Change pay rules"), lambda: PayRulesDialog(section, context).ask())

    def describe(_: Value) -> None:
        own = sorted({rule.department for rule in Rulebook(context.store).rules} - {""})
        text = tr(preset_of(context.settings) or "") or tr("Your own overtime rules")
        also = tr("Departments with their own rules: {}").format(", ".join(own))
        summary.setText(f"{text}\n{also}" if own else text)

    section.bind("pay_period", change, describe)
    code = section.text("payroll_company_code")
    return Card(
        explained(tr("Overtime, breaks, rounding and pay periods"), summary, change),
        explained(tr("Payroll company code"), tr("Only ADP's export needs it."), code),
        title=tr("Hours and pay"),
    )


class PayRulesDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context) -> None:
        text = tr("Days before the date below keep the rules that they had.")
        super().__init__(parent, tr("Pay rules"), text=text, width=900)
        self._context, self._rulebook = context, Rulebook(context.store)
        self._today = self._rulebook.today(context.now())
        self._since = DateField(tr("From"), self._today)
        self._whose = _choice(
            {"": tr("The whole site")} | {x: x for x in departments(context.store)}
        )
        self._preset = _choice({"": tr("Your own")} | {name: tr(name) for name in PRESETS})
        days = (show_date(date(2024, 1, 1) + timedelta(n), "E") for n in range(7))
        self._week = _choice(dict(zip(WEEKDAYS, days, strict=True)))
        self._period = _choice(
            {
                "weekly": tr("Every week"),
                "biweekly": tr("Every two weeks"),
                "semimonthly": tr("Twice a month"),
                "monthly": tr("Every month"),
            }
        )
        self._anchor = DateField(tr("A period began on"), self._today)
        self._seventh = QCheckBox(tr("Overtime, and double after 8 hours"))
        self._numbers: dict[str, QDoubleSpinBox] = {}
        left = form(
            (tr("For"), self._whose),
            (tr("Preset"), self._preset),
            (tr("Overtime after, each week"), self._number("weekly_overtime_hours")),
            (tr("Overtime after, each day"), self._number("daily_overtime_hours")),
            (tr("Double time after, each day"), self._number("daily_double_hours")),
            (tr("Seventh day in a week"), self._seventh),
            (tr("Weeks begin on"), self._week),
        )
        right = form(
            (tr("From"), self._since),
            (tr("Automatic break"), self._number("break_minutes")),
            (tr("On days longer than"), self._number("break_after_hours")),
            (tr("Round punches to"), self._number("round_minutes")),
            (tr("Pay period"), self._period),
            (tr("A period began on"), self._anchor),
        )
        self.body.addLayout(row((left, 1), (right, 1), gap=32))
        self._whose.activated.connect(self._show_rules)
        self._preset.activated.connect(self._use_preset)
        self._period.activated.connect(self._suggest_anchor)
        self._show_rules()
        self.add_cancel()
        context.jobs.add_write(
            self, tr("Save"), self._prepare, lambda _: context.notify(tr("Saved."))
        )

    def _number(self, name: str) -> QDoubleSpinBox:
        hours = name.endswith("hours")
        number = self._numbers[name] = QDoubleSpinBox(decimals=2 if hours else 0)
        number.setSuffix(f" {tr('hours') if hours else tr('minutes')}")
        number.setRange(*limits(name))
        if name != "break_after_hours":
            number.setSpecialValueText(tr("Off"))
        return number

    def _show_rules(self) -> None:
        department = self._whose.currentData()
        rules = self._rulebook.on(self._since.day, department)
        self._show_values(vars(rules))
        self._preset.setCurrentIndex(self._preset.findData(preset_of(rules) or ""))
        self._week.setCurrentIndex(self._week.findData(rules.week_start))
        self._period.setCurrentIndex(self._period.findData(rules.pay_period))
        self._anchor.day = period_around(self._today, rules).first
        for control in (self._period, self._anchor):
            control.setEnabled(not department)
        self._shown = self._values()

    def _show_values(self, values: dict[str, Value]) -> None:
        for name in self._numbers.keys() & values:
            self._numbers[name].setValue(float(values[name]))
        self._seventh.setChecked(bool(values["seventh_day"]))

    def _use_preset(self) -> None:
        if preset := PRESETS.get(self._preset.currentData()):
            self._show_values(preset)

    def _suggest_anchor(self) -> None:
        week, month = (
            Days.week_of(self._today, self._week.currentData()),
            Days.month_of(self._today),
        )
        self._anchor.day = (week if "weekly" in self._period.currentData() else month).first

    def _values(self) -> dict[str, Value]:
        return {name: f"{number.value():g}" for name, number in self._numbers.items()} | {
            "seventh_day": self._seventh.isChecked(),
            "week_start": self._week.currentData(),
            "pay_period": self._period.currentData(),
            "period_anchor": str(self._anchor.day),
        }

    def _prepare(self) -> Callable[[Store], object]:
        """Only what was changed is saved, so that a department follows the site in the rest."""
        changed = {name: x for name, x in self._values().items() if x != self._shown[name]}
        if "pay_period" in changed:
            changed["period_anchor"] = str(self._anchor.day)
        since = None if self._since.day == self._today else self._since.day
        now, department = self._context.now(), self._whose.currentData()
        return lambda store: change_settings(store, now, since, department, **changed)


def _choice(labels: dict[str, str]) -> Choice:
    choice = Choice()
    for value, label in labels.items():
        choice.addItem(label, value)
    return choice
