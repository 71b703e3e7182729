"""The hours at which a person is expected, and how they are written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Final, TypeAlias

from facedesk.core.records.text import folded
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

Spans: TypeAlias = tuple[tuple[int, int], ...]
"""One day's hours. Each span starts and ends so many minutes after that day's midnight."""

_DAY, _HALF_DAY = 1440, 720
_DAYS: Final = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LETTERS: Final = {"m": 0, "tu": 1, "th": 3, "t": 1, "w": 2, "r": 3, "f": 4, "sa": 5, "su": 6}
_CLOCK: Final = r"(\d{1,2})(?:[:.h]?(\d\d))?(?::00|h)?(?: ?([ap])m?\b)?"
_SPAN: Final = re.compile(rf"{_CLOCK}-{_CLOCK}")
_HOURS: Final = re.compile(rf"(?:(?:{_SPAN.pattern}|\boff\b)[ ,;]*)+")
_SPELLINGS: Final = {
    r"([ap])\.m\.?": r"\1m",
    r"\bnoon\b": "12pm",
    r"\bmidnight\b": "12am",
    r"\bweekdays?\b": "mon-fri",
    r"\bweekends?\b": "sat-sun",
    r"\b(daily|every ?day)\b": "mon-sun",
    r"\band\b|[&/+|]": ",",
    r" ?(?:[-\u2013\u2014]|\b(?:to|thru|through|until|bis)\b| a ) ?": "-",
}


@dataclass(frozen=True, slots=True)
class Expected:
    """Hours that repeat. A `weekly` cycle begins on a Monday, and any other on `since`.

    `str()` gives the text that `parse` reads, such as "Mon-Fri 09:00-17:00 from 2026-03-02".
    """

    cycle: tuple[Spans, ...]
    since: date | None = None
    weekly: bool = True

    @staticmethod
    @lru_cache(maxsize=4096)
    def parse(text: str) -> "Expected | None":
        """Return None for blank text; raise `UserError` for text that is not clearly hours."""
        plain = " ".join(folded(text).split())
        if not plain:
            return None
        try:
            return _parse(plain)
        except ValueError:
            message = tr(
                'The expected hours "{}" are unclear. Write them like Mon-Fri 09:00-17:00, '
                "or like 4 on 4 off 07:00-19:00 from 2026-03-02."
            )
            raise UserError(message.format(text)) from None

    def __str__(self) -> str:
        if not self.weekly:
            text = "; ".join(f"{len(list(run))}x {_written(x)}" for x, run in groupby(self.cycle))
        elif len(self.cycle) == 7:
            text = _written_week(self.cycle)
        else:
            weeks = (self.cycle[first : first + 7] for first in range(0, len(self.cycle), 7))
            text = "; ".join(f"Week {n}: {_written_week(w)}" for n, w in enumerate(weeks, 1))
        return f"{text} from {self.since}" if self.since else text

    def on(self, day: date) -> Spans:
        """Return the hours that begin on `day`, by the clock on the wall."""
        since = self.since or date.min
        if day < since:
            return ()
        place = (day - since).days + self.weekly * since.weekday()
        return self.cycle[place % len(self.cycle)]


def _parse(text: str) -> Expected:
    since = None
    if found := re.search(r"[ ,;]*\b(?:from|since|starting) (\d{4}-\d\d-\d\d)$", text):
        text, since = text[: found.start()], date.fromisoformat(found[1])
    for spelling, plain in _SPELLINGS.items():
        text = re.sub(spelling, plain, text)
    text = re.sub(r"^(\d+)[ -]?on[ ,-]*(\d+)[ -]?off[ ,:]+(.*)", r"\1x \3; \2x off", text)
    before, *runs = re.split(r"\b(\d{1,2}) ?(?:x|days?\b)", text)
    first, *weeks = re.split(r"\bweek ?(\d)\b", text)
    if runs and not before:
        counted = zip(runs[::2], runs[1::2], strict=True)
        cycle = [_spans(hours) for count, hours in counted for _ in range(int(count))]
    elif weeks and not first and weeks[::2] == list("123456789"[: len(weeks) // 2]):
        cycle = [spans for week in weeks[1::2] for spans in _week(week)]
    else:
        cycle = _week(text)
    if not any(cycle) or ((runs or len(cycle) > 7) and not since):
        raise ValueError(text)
    return Expected(tuple(cycle), since, not runs)


def _week(text: str) -> list[Spans]:
    """Read groups of days, each followed by its hours or each following them."""
    if text.strip(" ,;:") == "off":
        return [()] * 7
    hours = [found[0] for found in _HOURS.finditer(text)]
    names = [part.strip(" ,;:") for part in _HOURS.sub("\n", text).split("\n")]
    week: list[Spans] = [()] * 7
    for days, spans in zip(filter(None, names), hours, strict=True):
        for day in set(_days(days)):
            week[day] = tuple(sorted(week[day] + _spans(spans)))
    if any(later[0] < earlier[1] for spans in week for earlier, later in pairwise(spans)):
        raise ValueError(text)
    return week


def _days(text: str) -> Iterator[int]:
    for run in re.split(r"[ ,;]+", text.replace(".", "")):
        letters = re.findall("|".join(_LETTERS), run)
        places = [_LETTERS[letter] for letter in letters]
        if "-" in run:
            first, last = map(_day, run.split("-"))
            yield from ((first + step) % 7 for step in range((last - first) % 7 + 1))
        elif "".join(letters) == run != "fr" and len(letters) > 1 and places == sorted({*places}):
            yield from places  # Such as MWF and TTh.
        else:
            yield _day(run)


def _day(name: str) -> int:
    fitting = {number for number, full in enumerate(_DAYS) if full.lower().startswith(name)}
    (day,) = fitting or {n for n, full in _foreign_days() if full.startswith(name)}
    return day


@cache
def _foreign_days() -> list[tuple[int, str]]:
    from babel.dates import get_day_names

    names = (get_day_names(locale=language) for language in ("es", "de", "fr", "pt"))
    return [(number, folded(week[number])) for week in names for number in range(7)]


def _spans(text: str) -> Spans:
    if _SPAN.sub("", text).strip(" ,;:") != ("" if _SPAN.search(text) else "off"):
        raise ValueError(text)
    spans: list[tuple[int, int]] = []
    for found in _SPAN.finditer(text):
        spans.append(_span(found.groups(""), spans[-1][1] if spans else None))
    if spans and spans[-1][1] - spans[0][0] > _DAY:
        raise ValueError(text)
    return tuple(spans)


def _span(clocks: Sequence[str], after: int | None) -> tuple[int, int]:
    """Without am or pm, "8-5" is an office day and "2-10" an afternoon."""
    start, end = _minutes(*clocks[:3]), _minutes(*clocks[3:])
    in_full = all(len(hour) == 2 and minute for hour, minute in (clocks[:2], clocks[3:5]))
    literal = (in_full and end >= start) or int(clocks[0]) > 12 or int(clocks[3]) > 12
    start_is_clear = clocks[2] or clocks[0][0] == "0" or literal
    end_is_clear = clocks[5] or clocks[3][0] == "0" or literal
    if not start_is_clear and clocks[5]:
        start = (end - ((end - start) % _HALF_DAY or _HALF_DAY)) % _DAY
    elif not start_is_clear and not end_is_clear and start < (after or 300):
        start += _HALF_DAY
    if after is not None and start < after:
        start += _DAY
    turn = _DAY if end_is_clear else _HALF_DAY
    return start, start + ((end - start) % turn or turn)


def _minutes(hours: str, minutes: str, half: str) -> int:
    if int(hours) > (12 if half else 24) or int(minutes or 0) > 59:
        raise ValueError(hours)
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours) % 24
    return hour * 60 + int(minutes or 0)


def _written(spans: Spans) -> str:
    clocks = (("{:02}:{:02}".format(*divmod(m % _DAY, 60)) for m in span) for span in spans)
    return ", ".join(map("-".join, clocks)) or "off"


def _written_week(week: Sequence[Spans]) -> str:
    parts = []
    for spans in dict.fromkeys(filter(None, week)):
        days = [day for day in range(7) if week[day] == spans]
        names = [_DAYS[day][:3] for day in days]
        unbroken = len(days) > 2 and days[-1] - days[0] == len(days) - 1
        written = f"{names[0]}-{names[-1]}" if unbroken else ",".join(names)
        parts.append(f"{written} {_written(spans)}")
    return "; ".join(parts) or "off"
