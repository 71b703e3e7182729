"""The language that people read: gettext for words, and Babel for dates, times and numbers.

Stored values, JSON and files for other programs never pass through here.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, time
from functools import cache, lru_cache
from io import BytesIO
from typing import Final

from facedesk.resources import RESOURCES

LANGUAGES: Final = {
    "en": "English",
    "es": "Español",
    "fr": "Français",
    "de": "Deutsch",
    "pt": "Português",
    "zh": "中文",
    "ar": "العربية",
}
CATALOGUES: Final = RESOURCES / "languages"

_site = "en_GB"
_spoken: Final[ContextVar[str | None]] = ContextVar("locale", default=None)


def use_locale(locale: str) -> None:
    """Set the locale of every thread, such as "es" or "es_MX"."""
    global _site
    _site = locale


@contextmanager
def speaking(locale: str) -> Iterator[None]:
    """Use one person's locale within the block, on this thread. A blank one is the site's."""
    token = _spoken.set(locale or None)
    try:
        yield
    finally:
        _spoken.reset(token)


def current_locale() -> str:
    return _spoken.get() or _site


def language() -> str:
    return current_locale().partition("_")[0]


def tr(text: str) -> str:
    """Translate a literal, or a text that was marked with `later`."""
    return _translations(language()).gettext(text) if text else ""


def trn(one: str, many: str, count: int) -> str:
    return _translations(language()).ngettext(one, many, count)


def later(text: str) -> str:
    """Mark a constant for the translators. Pass it to `tr` where it is shown."""
    return text


def show_date(day: date, fields: str = "yMMMd") -> str:
    """`fields` says what to include, as a CLDR skeleton: "MMMEd" is weekday, day and month."""
    return _show(fields, datetime.combine(day, time()), current_locale())


def show_time(moment: datetime | time) -> str:
    """Return the hour and minute as they stand, on the locale's 12- or 24-hour clock."""
    return _show_time(moment.hour, moment.minute, current_locale())


def show_moment(moment: datetime) -> str:
    return f"{show_date(moment)} {show_time(moment)}"


def show_number(number: float, decimals: int = 0) -> str:
    from babel.numbers import format_decimal

    return format_decimal(number, f"#,##0.{'0' * decimals}".rstrip("."), current_locale())


@lru_cache(maxsize=4096)
def _show(fields: str, moment: datetime, locale: str) -> str:
    # Babel is imported late because most commands print no date.
    from babel.dates import format_skeleton

    return format_skeleton(fields, moment, locale=locale)


@lru_cache(maxsize=4096)
def _show_time(hour: int, minute: int, locale: str) -> str:
    from babel.dates import format_time

    return format_time(time(hour, minute), "short", locale=locale)


@cache
def _translations(language: str) -> gettext.NullTranslations:
    path = CATALOGUES / f"{language}.po"
    if not path.exists():
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = BytesIO()
    with path.open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return gettext.GNUTranslations(BytesIO(compiled.getvalue()))
