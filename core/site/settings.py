"""Keeping a site's settings. Only those that differ from a new site's are stored."""

import json
from contextlib import suppress

from facedesk.core.records.settings import TYPES, Settings, Value, check_setting
from facedesk.core.site import audit
from facedesk.core.store.database import Store
from facedesk.core.system.errors import UserError


def load_settings(store: Store) -> Settings:
    rows = store.db.execute("SELECT name, value FROM settings")
    return Settings(**{name: json.loads(value) for name, value in rows if name in TYPES})


def change_settings(store: Store, /, **values: object) -> Settings:
    """Check, save and audit the changes, all or none. A value may be given as its text."""
    checked = {name: check_setting(name, value) for name, value in values.items()}
    with store.transaction():
        before = load_settings(store)
        for name, value in checked.items():
            if value != (old := getattr(before, name)):
                _save(store, name, value)
                change = f'{name}: "{shown(name, old)}" to "{shown(name, value)}"'
                audit.record(store, "setting changed", detail=change)
        return load_settings(store)


def shown(name: str, value: Value) -> str:
    """Return a setting's value as text for people and logs, without a stream's password."""
    if name == "camera" and value:
        from facedesk.core.faces.vision.camera_sources import camera_label

        return camera_label(str(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def detect_zone(store: Store) -> None:
    """Give a new site this computer's time zone, if it has one that can be named."""
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, UserError):
        _save(store, "timezone", check_setting("timezone", get_localzone_name()))


def is_set_up(store: Store) -> bool:
    return bool(store.fact("set up"))


def mark_set_up(store: Store) -> None:
    store.set_fact("set up", "yes")


def _save(store: Store, name: str, value: Value) -> None:
    store.db.execute(
        "INSERT INTO settings VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
        (name, json.dumps(value, ensure_ascii=False)),
    )
