"""The language that people read: gettext for words, and Babel for dates, times and numbers.

Stored values, JSON and files for other programs never pass through here.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, time
from functools import cache, lru_cache
from operator import itemgetter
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

_LETTER_PAPER: Final = frozenset(
    {"BZ", "CA", "CL", "CO", "CR", "GT", "MX", "NI", "PA", "PH", "PR", "SV", "US", "VE"}
)

_site = ("en", "", "UTC")
_spoken: Final[ContextVar[str | None]] = ContextVar("language", default=None)


def use_language(language: str, region: str = "", timezone: str = "UTC") -> None:
    """Set the site's language, for every thread. A blank region is the time zone's country."""
    global _site
    _site = (language, region, timezone)


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Use one person's language within the block, on this thread. A blank one is the site's."""
    token = _spoken.set(language or None)
    try:
        yield
    finally:
        _spoken.reset(token)


def language() -> str:
    return _spoken.get() or _site[0]


def is_right_to_left() -> bool:
    return language() == "ar"


def current_locale() -> str:
    """Return the locale that dates and numbers follow, such as "es_MX"."""
    return _locale(language(), _region(*_site[1:]))


def uses_letter_paper() -> bool:
    return _region(*_site[1:]) in _LETTER_PAPER


def countries() -> dict[str, str]:
    """Return the name of each country under its two letters, in order of name."""
    from babel.core import Locale, get_global

    names, codes = Locale.parse(language()).territories, get_global("territory_zones")
    return dict(
        sorted(((c, names[c]) for c in codes if c.isalpha() and c in names), key=itemgetter(1))
    )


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
def _region(region: str, timezone: str) -> str:
    from babel.core import get_global

    zone = get_global("zone_aliases").get(timezone, timezone)
    return region.upper() or str(get_global("zone_territories").get(zone, ""))


@cache
def _locale(language: str, region: str) -> str:
    from babel.localedata import exists

    # Babel's plain "en" is American, which few other countries' clocks and dates follow.
    usual = "en_GB" if language == "en" else language
    return f"{language}_{region}" if exists(f"{language}_{region}") else usual


@cache
def _translations(language: str) -> gettext.NullTranslations:
    path = CATALOGUES / f"{language}.mo"
    if not path.exists():
        return gettext.NullTranslations()
    with path.open("rb") as compiled:
        return gettext.GNUTranslations(compiled)
