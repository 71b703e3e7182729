"""Short ways to write times, punches and a site that has some."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import strategies as st

from facedesk.core.hours.reading import report
from facedesk.core.records.days import Days
from facedesk.core.records.punch import Direction, Method, new_punch
from facedesk.core.store.punches import add_punches


def at(text, zone="UTC"):
    """Read "2026-03-02 09:00", or "02 09:00" for a day of March 2026, which began on a Sunday."""
    time = datetime.fromisoformat(text if "-" in text[:5] else f"2026-03-{text}")
    return time if time.tzinfo else time.replace(tzinfo=ZoneInfo(zone))


LATER = at("2027-01-01 00:00")


def punch(text, person_id="007", zone="UTC"):
    """Read "02 09:00 in"; the direction may be left out."""
    day, time, *direction = text.split()
    direction = Direction(direction[0]) if direction else None
    return new_punch(person_id, at(f"{day} {time}", zone), zone, direction, Method.IMPORT)


@st.composite
def histories(draw, directions=(None, None, *Direction)):
    """One person's punches, with gaps at and around every limit of the rules."""
    gaps = st.sampled_from([0, 1, 4, 5, 6, 240, 480, 510, 900, 930, 960, 961, 1440, 4000])
    time, punches = at("01 00:00") + timedelta(hours=draw(st.integers(0, 23))), []
    steps = draw(st.lists(st.tuples(gaps, st.sampled_from(directions)), max_size=40))
    for number, (gap, direction) in enumerate(steps):
        time += timedelta(minutes=gap)
        made = new_punch("007", time, "UTC", direction, Method.IMPORT)
        punches.append(made._replace(id=f"{number * 37 % 101:03}"))
    return punches


def record(store, *texts, person_id="007"):
    add_punches(store, [punch(text, person_id) for text in texts])


def march(first=1, last=31):
    return Days(at(f"{first:02} 00:00").date(), at(f"{last:02} 00:00").date())


def outline(store, days=None, now=LATER):
    """Return each line of the report as its day of the month, hours and flag."""
    lines = report(store, days or march(), now).lines
    return [(line.date.day, line.worked.total_seconds() / 3600, line.flag) for line in lines]
