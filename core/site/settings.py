"""Reading and changing settings and dated rules."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, Final
from zoneinfo import ZoneInfo

from facedesk.core.records.operator import Role
from facedesk.core.records.settings import DATED, OF_THE_DESK, TYPES, Settings, Value, check_setting
from facedesk.core.records.text import folded, tidy
from facedesk.core.site import audit
from facedesk.core.site.roles import require
from facedesk.core.site.sealing import seal, unseal
from facedesk.core.store import settings as stored
from facedesk.core.store.database import Store
from facedesk.core.store.people import departments
from facedesk.core.store.periods import closed_periods
from facedesk.core.store.punches import has_punches
from facedesk.core.store.settings import Rule
from facedesk.core.store.terms import past_departments
from facedesk.core.system.addresses import camera_label
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import show_date, tr

_ONE_WAY: Final = ("in-only", "out-only")
"""Modes of one door. For the site's hours they are the same as in-out."""
_WHOLE_SITE: Final = ("timezone", "pay_period", "period_anchor")


class Rulebook:
    """The settings as they hold on any day, for the site or for one department."""

    def __init__(self, store: Store) -> None:
        self.rules = [rule for rule in stored.rules(store) if rule.name in TYPES]
        undated = stored.values(store, "settings") | stored.values(store, "desk_settings")
        self._undated: dict[str, Any] = {
            name: unseal(store, str(value)) if name == "camera" else value
            for name, value in undated.items()
            if name in TYPES
        }

    def on(self, day: date, department: str = "") -> Settings:
        """A department's own rule beats the site's, whichever is newer."""
        values: dict[str, Any] = {}
        for whose in ("", department):
            own = (rule for rule in self.rules if rule.department == whose)
            values |= {rule.name: rule.value for rule in own if rule.since <= day}
        return Settings(**values | self._undated)

    def today(self, now: datetime) -> date:
        for rule in reversed(self.rules):
            if rule.name == "timezone" and rule.since <= (day := _day(now, rule.value)):
                return day
        return _day(now, "UTC")


def load_settings(store: Store, now: datetime | None = None) -> Settings:
    """Return the settings that hold at present."""
    rulebook = Rulebook(store)
    return rulebook.on(rulebook.today(now or datetime.now(UTC)))


def change_settings(
    store: Store,
    now: datetime | None = None,
    since: date | None = None,
    department: str = "",
    /,
    **values: object,
) -> Settings:
    """Check, save and audit the changes, all or none. A value may be given as its text.

    A dated rule holds from `since`. By default that is today or, with no punches yet, all time.
    """
    require(store, Role.ADMIN)
    checked = {name: check_setting(name, value) for name, value in values.items()}
    department = _check_scope(store, checked, since, department)
    now = now or datetime.now(UTC)
    with store.transaction():
        rulebook = Rulebook(store)
        today = rulebook.today(now)
        if "timezone" in checked:
            today = min(today, _day(now, checked["timezone"]))
        start = since or (today if has_punches(store) else date.min)
        if dated := [name for name in checked if name in DATED]:
            start = _first_open_day(store, start, dated[0] if since else None)
        before = rulebook.on(max(today, start), department)
        for name, value in checked.items():
            if value != (old := getattr(before, name)) or (name in DATED and (since or department)):
                _save(store, Rule(name, department, start, value), today)
                scope = {"since": start, "department": department} if name in dated else {}
                change = {"name": name, "old": shown(name, old), "new": shown(name, value)}
                audit.record(store, "setting_changed", details=change | scope, now=now)
        return Rulebook(store).on(max(today, start), department)


def shown(name: str, value: Value) -> str:
    """Return a setting's value as text for people and logs, without a stream's password."""
    if name == "camera" and value:
        return camera_label(str(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def detect_zone(store: Store) -> None:
    """Give a new site this computer's time zone, if it has one that can be named."""
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, UserError):
        zone = check_setting("timezone", get_localzone_name())
        stored.save_rule(store, Rule("timezone", "", date.min, zone), date.min)


def is_set_up(store: Store) -> bool:
    return bool(store.fact("set up"))


def mark_set_up(store: Store) -> None:
    store.set_fact("set up", "yes")


def _check_scope(
    store: Store, values: Mapping[str, Value], since: date | None, department: str
) -> str:
    """Return the department as the roster spells it, if these settings can be given for it."""
    for name, value in values.items():
        if since and (name not in DATED or value in _ONE_WAY):
            raise UserError(tr("{} takes effect at once, and cannot be dated.").format(name))
        if department and (name not in DATED or name in _WHOLE_SITE or value in _ONE_WAY):
            raise UserError(tr("{} cannot be set for one department.").format(name))
    if not department:
        return ""
    left = (name for moves in past_departments(store).values() for _, name in moves)
    known = [*departments(store), *left]
    fitting = [name for name in known if folded(name) == folded(tidy(department))]
    if known and not fitting:
        raise UserError(tr('Nobody is in the department "{}".').format(department))
    return fitting[0] if fitting and department not in known else tidy(department)


def _first_open_day(store: Store, start: date, dated_rule: str | None) -> date:
    """Move a rule past the closed periods, or refuse if its date was asked for."""
    last = max((period.days.last for period in closed_periods(store)), default=None)
    if last is None or last < start:
        return start
    if dated_rule:
        message = tr("Pay periods are closed up to {}. Reopen them, or set {} from a later date.")
        raise UserError(message.format(show_date(last), dated_rule))
    return last + timedelta(1)


def _save(store: Store, rule: Rule, today: date) -> None:
    name, value = rule.name, rule.value
    if name == "camera" and (label := shown(name, value)) != value:
        value = seal(store, str(value), label)
    if name == "desk_mode":
        stored.save_value(store, "desk_settings", name, value if value in _ONE_WAY else None)
        rule = rule._replace(value="in-out" if value in _ONE_WAY else value)
    if name in DATED:
        stored.save_rule(store, rule, today)
    else:
        stored.save_value(
            store, "desk_settings" if name in OF_THE_DESK else "settings", name, value
        )


def _day(now: datetime, zone: Value) -> date:
    return now.astimezone(ZoneInfo(str(zone))).date()
