"""From chances to decisions: which way each punch goes, and whether that is sure enough to pay."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from facedesk.core.hours.habits import SLOTS, Floats, calendar
from facedesk.core.hours.inference import ECHO_HOURS, Evidence, Inferred, infer
from facedesk.core.hours.terms import Duty, Terms, utc_offset
from facedesk.core.hours.timeline import DAY, EPOCH, IN, OUT, Mask, Timeline
from facedesk.core.records.days import Days
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Direction

SURE_TO_PAY: Final = 0.97
SURE_TO_SHOW: Final = 0.9
"""The desk needs less, because later punches can still put its guess right."""

_HOUR: Final = 3600
_USUAL: Final = 0.5
"""The person punches at this time on at least about one in two days that are alike."""
_WHOLE_DAY: Final = 6 * _HOUR
"""After so long on site, stepping up to the desk at an unusual time is taken for leaving."""
_SHORTEST_DAY: Final = 2.5 * _HOUR
_LONGEST_BREAK: Final = 1.5 * _HOUR


@dataclass(frozen=True, slots=True)
class Scene:
    """Whose punches a timeline holds, from which days, and until what time they are known."""

    people: Sequence[Person]
    terms: Terms
    days: Days
    until: int


@dataclass(frozen=True, slots=True)
class Decided:
    """The punches that count. A direction is `sure` enough to pay, or `likely` enough to show.

    It is `implausible` if it is format 1's guess, and looks wrong.
    """

    line: Timeline
    arrives: Mask
    sure: Mask
    likely: Mask
    implausible: Mask


def decide(line: Timeline, scene: Scene) -> Decided:
    if not (~line.fixed | line.alternated).any():
        return Decided(line, line.shown == IN, line.fixed, line.fixed, line.alternated)
    inferred = _infer(line, scene)
    chance = inferred.arrival
    arrives = np.where(line.fixed, line.shown == IN, chance >= 0.5)
    sure = line.fixed | (abs(chance - 0.5) >= SURE_TO_PAY - 0.5)
    implausible = line.alternated & (arrives != (chance >= 0.5))
    # Someone who ignores the desk's question part-way through the day may only be walking past.
    unusual = line.unanswered & (inferred.usual < _USUAL)
    ignored = _passing(line, inferred, scene.until, arrives, sure)
    echoes = _may_echo(line) & (line.gaps < ECHO_HOURS * _HOUR) & (arrives == np.roll(arrives, -1))
    echoes &= sure & np.roll(sure, -1) & ~ignored & ~np.roll(ignored, -1)
    second_counts = np.roll(line.fixed, -1)
    ignored |= (echoes & second_counts) | np.roll(echoes & ~second_counts, 1)
    if unusual.any():
        sure &= ~(unusual & ~arrives & (np.roll(line.gaps, 1) < _short_day(line, arrives)))
    likely = sure | (arrives & ((chance >= SURE_TO_SHOW) | (line.shown == IN)))
    keep = ~ignored
    return Decided(line[keep], arrives[keep], sure[keep], likely[keep], implausible[keep])


def foresee(line: Timeline, scene: Scene) -> Direction | None:
    """Return the direction of one person's last punch if the desk can be sure of it."""
    inferred = _infer(line, scene)
    shown = np.flatnonzero(line.shown)
    if len(shown) and line.shown[shown[-1]] == IN:
        passing = (np.arange(len(line)) > shown[-1]) & line.unanswered & (inferred.usual < _USUAL)
        passing[-1] = False
        if passing.any() and scene.until - line.time[shown[-1]] <= line.longest[shown[-1]]:
            line = line[~passing]
            inferred = _infer(line, scene)
    arrival = inferred.arrival[-1]
    if len(line) == 1:
        return Direction.IN if arrival >= SURE_TO_SHOW else None
    gap, was_in = line.time[-1] - line.time[-2], inferred.arrival[-2] >= 0.5
    if line.on_break[-2] and gap < _WHOLE_DAY / 2:
        return Direction.IN
    if arrival >= SURE_TO_SHOW:
        return None if was_in and gap < _WHOLE_DAY else Direction.IN
    has_habits = np.count_nonzero(inferred.usual >= _USUAL) >= 4
    short_day = _short_day(line, inferred.arrival >= 0.5)[-1]
    long_enough = gap >= (short_day if has_habits else _SHORTEST_DAY)
    usual = inferred.usual[-1] >= _USUAL and gap >= _HOUR
    return Direction.OUT if 1 - arrival >= SURE_TO_SHOW and (usual or long_enough) else None


def _short_day(line: Timeline, arrives: Mask) -> Floats:
    """Return for each punch how long its person must stay to have worked a whole day.

    It is less for part-timers: a little under the shortest fifth of their days, given five.
    """
    lasts = np.flatnonzero((line.gaps > line.longest) | (~arrives & (line.gaps > 8 * _HOUR)))
    firsts = np.r_[0, lasts[:-1] + 1]
    whole = arrives[firsts] & ~arrives[lasts]
    who, lengths = line.who[lasts][whole], (line.time[lasts] - line.time[firsts])[whole]
    counts = np.bincount(who, minlength=line.who[-1] + 1)
    lengths = np.r_[lengths[np.lexsort((lengths, who))], 0]
    short = lengths[np.cumsum(counts) - counts + counts // 5] - _HOUR / 2
    return np.where(counts >= 5, np.clip(short, _SHORTEST_DAY, _WHOLE_DAY), _WHOLE_DAY)[line.who]


def _passing(line: Timeline, inferred: Inferred, until: int, arrives: Mask, sure: Mask) -> Mask:
    """Mark the sightings without a direction that interrupt no stay, and settle that stay's ends.

    They come after a check-in, at times when the person does not usually punch, and are followed
    by a check-out or by nothing yet. Two within a break's length of each other may be a break.
    """
    passing = np.zeros(len(line), bool)
    gaps = line.gaps
    open_to_doubt = np.roll(line.unanswered, -1) | (line.fixed & (np.roll(line.shown, -1) == 0))
    starts = (line.shown == IN) & open_to_doubt & (gaps <= line.longest)
    for start in np.flatnonzero(starts & (line.fixed | (inferred.arrival > 0.1))).tolist():
        end = start + 1
        while end < len(line) and line.who[end] == line.who[start] and not line.shown[end]:
            end += 1
        between = slice(start + 1, end)
        ended = end < len(line) and line.who[end] == line.who[start]
        asked = line.unanswered[between].all()
        usual = (inferred.usual[between] >= _USUAL) & (gaps[start : end - 1] > _HOUR)
        if (
            usual.any()
            or (line.time[end] if ended else until) - line.time[start] > line.longest[start]
        ):
            continue
        if ended:
            leaves = line.shown[end] == OUT and (line.fixed[end] or inferred.arrival[end] < 0.9)
            lone = end - start == 2 and line.fixed[end]
            apart = (gaps[start + 1 : end - 1] > _LONGEST_BREAK).all()
            if not (leaves and (lone or (asked and apart))):
                continue
            arrives[end], sure[end] = False, True
        elif not asked:
            continue
        passing[between] = arrives[start] = sure[start] = True
    return passing


def _may_echo(line: Timeline) -> Mask:
    """Mark each punch that the next one may merely repeat."""
    may: Mask = (~np.roll(line.fixed, -1) | (line.shown == 0)) & ~line.on_break
    return may


def _infer(line: Timeline, scene: Scene) -> Inferred:
    present, firsts, who = np.unique(line.who, return_index=True, return_inverse=True)
    lasts = np.r_[firsts[1:], len(line)] - 1
    dawn = (scene.days.first.toordinal() - EPOCH) * DAY
    # What the desk showed was a guess from these same punches, so it is no evidence.
    stated = line.shown * (line.fixed & ~line.alternated)
    duties = [scene.terms.duties(scene.people[place], scene.days) for place in present.tolist()]
    distinct = {id(own): own for own in duties}
    calendars = {key: _due(own, scene, dawn) for key, own in distinct.items()}
    return infer(
        Evidence(
            who=who,
            slot=(line.local - dawn) * (SLOTS / DAY),
            hours=line.gaps / _HOUR,
            longest=line.longest / _HOUR,
            prior=np.c_[stated != OUT, stated != IN].astype(float),
            may_echo=_may_echo(line).astype(float),
            unknown_before=(line.local[firsts] - dawn <= line.longest[firsts]).astype(float),
            since_last=(scene.until - line.time[lasts]) / _HOUR,
            due=np.concatenate([calendars[id(own)] for own in duties]),
        )
    )


def _due(duties: Sequence[Duty], scene: Scene, dawn: int) -> Floats:
    zone = scene.terms.rules(scene.days.last).timezone
    times = [time for duty in duties for time in (duty.start, duty.end)]
    slots = np.array([time + utc_offset(time, zone) - dawn for time in times]) * (SLOTS / DAY)
    days = (scene.days.last - scene.days.first).days + 1
    signs = np.tile([1.0, -1.0], len(duties))
    return calendar(np.zeros(len(times), np.int64), slots, signs, 1, days)
