"""A seeded simulation of people who work many patterns, and sometimes miss a punch."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from facedesk.core.people.roster import save_person
from facedesk.core.records.person import Person
from facedesk.core.records.punch import Method, new_punch
from facedesk.core.store.punches import add_punches

ZONE = "America/Chicago"
FIRST = date(2026, 3, 2)


def cycle(*days):
    """Each day is a list of the hours at which stays start and end."""
    return lambda day, chance: days[day % len(days)]


def week(hours, days=5):
    return [hours] * days + [[]] * (7 - days)


def retail(day, chance):
    start = chance.choice([6, 7, 8, 9, 10, 11, 12, 13, 14])
    return [start, start + chance.choice([4, 5, 6, 8])] if chance.random() < 0.65 else []


def office(day, chance):
    lunch = [12.5, 13.25] if chance.random() < 0.5 else []
    start = 9 + chance.uniform(-1, 1)
    return [start, *lunch, start + 8.5 + chance.uniform(-0.5, 1.5)] if day % 7 < 5 else []


def nurse(day, chance):
    nights = random.Random(day // 7).random() < 0.25
    return ([19, 31.5] if nights else [7, 19.5]) if day % 7 in (0, 1, 2) else []


def casual(day, chance):
    return (
        (NIGHTS if random.Random(day // 7).random() < 0.5 else DAYS)
        if day % 7 in (1, 2, 3)
        else OFF
    )


def rota(letters):
    return cycle(*[{"D": DAYS, "N": NIGHTS, "-": OFF}[letter] for letter in letters])


DAYS, NIGHTS, OFF = [7, 19], [19, 31], []
TUNED_ON = {
    "day": cycle(*week([9, 17])),
    "lunch": cycle(*week([8, 12, 13, 18])),
    "night": cycle(*week([22, 30])),
    "night with a meal": cycle(*week([22, 26, 26.5, 30.5])),
    "split": cycle(*week([7, 11, 16, 20], 6)),
    "three shifts by the week": cycle(*week([6, 14]), *week([14, 22]), *week([22, 30])),
    "12-hour days": cycle(*[DAYS] * 4, *[OFF] * 4),
    "12-hour nights": cycle(*[NIGHTS] * 3, *[OFF] * 4),
    "12-hour days and nights": cycle(*[DAYS] * 4, *[OFF] * 4, *[NIGHTS] * 4, *[OFF] * 4),
    "two days, two nights": cycle(DAYS, DAYS, NIGHTS, NIGHTS, *[OFF] * 4),
    "14-hour days": cycle(*week([7, 21], 3)),
    "every day": cycle([8, 17]),
    "retail": retail,
    "office": office,
    "nurse": nurse,
    "DuPont": rota("NNNN---DDD-NNN---DDDD-------"),
    "any three days or nights": casual,
}
CHECKED_ON = {
    "baker": cycle(*week([3, 11.5], 6)),
    "bar": cycle(*week([17, 26.5], 4)),
    "mornings": cycle([8, 12], OFF, [8, 12], OFF, [8, 12], OFF, OFF),
    "three breaks": cycle(*week([7, 9.5, 9.75, 12, 12.5, 14.5, 14.75, 16])),
    "restaurant": cycle(*week([10.5, 14.5, 18, 23], 6)),
    "school bus": cycle(*week([6, 9, 14, 17])),
    "continental": cycle(*[[6, 14]] * 2, *[[14, 22]] * 2, *[[22, 30]] * 2, *[OFF] * 3),
    "2-2-3": cycle(*[[6, 18] * int(on) for on in "11001110011000"]),
    "three days, three nights": rota("DDD---NNN---"),
    "Pitman, days and nights": rota("DD--DDD--DD---NN--NNN--NN---"),
    "ten-hour nights": cycle(*week([20, 30], 4)),
    "midnight": cycle(*week([24, 32])),
    "12 hours with a meal": cycle(*[[6, 12, 12.5, 18.5]] * 3, *[OFF] * 3),
}


@dataclass
class Shift:
    times: list
    missed: int | None

    @property
    def stays(self):
        return list(zip(self.times[::2], self.times[1::2], strict=True))

    @property
    def punched(self):
        return [time for place, time in enumerate(self.times) if place != self.missed]


def simulate(patterns, each, days, seed, missing=0.1):
    """Return the shifts of `each` people for each pattern, by an ID that names the pattern."""
    chance, shifts = random.Random(seed), defaultdict(list)
    for name, pattern in patterns.items():
        for number in range(each):
            phase, spread = 7 * chance.randrange(8), chance.choice([3, 6, 12])
            for day in range(days):
                hours = pattern(day + phase, chance)
                if not hours or chance.random() < 0.03:
                    continue
                midnight = datetime.combine(FIRST + timedelta(day), time(), ZoneInfo(ZONE))
                shift = chance.gauss(0, spread)
                minutes = [hour * 60 + shift + chance.gauss(0, 2) for hour in hours]
                minutes[-1] += chance.gauss(0, spread)
                times = [int((midnight + timedelta(minutes=m)).timestamp()) for m in minutes]
                missed = chance.randrange(len(times)) if chance.random() < missing else None
                shifts[f"{name} {number}"].append(Shift(times, missed))
    return shifts


def record(store, shifts):
    with store.transaction():
        for who, own in shifts.items():
            save_person(store, Person(who, who))
            times = [datetime.fromtimestamp(t, ZoneInfo(ZONE)) for s in own for t in s.punched]
            add_punches(store, [new_punch(who, t, ZONE, None, Method.IMPORT) for t in times])


def score(shifts, stays):
    """Count, for each pattern, the seconds `paid` and `unworked`, and the `complete` shifts and
    those that came out `right`: exactly their stays, with no flag.
    """
    counts, found = defaultdict(Counter), defaultdict(list)
    for stay in stays:
        found[stay.person.id].append(stay)
    for who, own in shifts.items():
        count = counts[who.rpartition(" ")[0]]
        true = [stay for shift in own for stay in shift.stays]
        for stay in filter(lambda stay: stay.paid, found[who]):
            worked = sum(max(0, min(stay.ended, b) - max(stay.began, a)) for a, b in true)
            count.update(paid=stay.paid, unworked=stay.paid - worked)
        clean = {(stay.began, stay.ended) for stay in found[who] if stay.paid and not stay.flag}
        for shift in own:
            if shift.missed is None:
                count.update(complete=1, right=clean >= set(shift.stays))
    return counts
