"""100,000 frames through the desk, with people, strangers and printed photos coming and going."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from random import Random

import numpy as np
import psutil
from figures import Figure, show
from material import DATA, facedesk, recommended_models, scratch, staging

from facedesk.core.checkin.recording import check_in, still_here
from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.records.punch import Method
from facedesk.core.site.opening import open_store

RATE = 30
ROOM = "webcam/live/0005/visit2-glasses/029.jpg"


def measure(frames: int = 100_000) -> Iterator[Figure]:
    """Growth is from the end of the first tenth, when everything is loaded, to the last frame."""
    with scratch() as work:
        data, models = work / "data", recommended_models(work)
        for person in sorted(DATA.glob("webcam/live/*"))[:-2]:
            photos = find_photos(person)[:3]
            facedesk(data, models, "enroll", *photos, "--id", person.name, "--consent", "benchmark")
        with open_store(data) as store:
            pipeline, opened, greeted = Pipeline(Recogniser(store, models)), datetime.now(UTC), 0
            for number, image in enumerate(islice(lobby(), frames)):
                if number == frames // 10:
                    before = held()
                scene = pipeline.see(image, number / RATE)
                now = opened + timedelta(seconds=number / RATE)
                if scene.decision and scene.decision.person:
                    check_in(store, scene.decision.person, Method.FACE, now)
                    greeted += 1
                elif scene.present:
                    still_here(store, scene.present, now)
            memory, threads, files = held() - before
    yield Figure(f"Soak of {frames:,} frames: people greeted", greeted, "visits")
    yield Figure("Growth in memory", memory, "MB", at_most=10)
    yield Figure("Growth in threads", threads, "threads", at_most=0)
    yield Figure("Growth in open files", files, "files", at_most=0)


def lobby() -> Iterator[Image]:
    """Somebody stands there for 1 to 4 seconds, and then the room is empty for 2 to 8."""
    random, empty = Random(0), staging.emptied(read_photo(DATA / ROOM))
    visits = [*sorted(DATA.glob("webcam/live/*/*")), *sorted(DATA.glob("webcam/print/*/*"))[::5]]
    clips = [
        [staging.cut_out(empty, read_photo(path)) for path in find_photos(visit)[:8]]
        for visit in visits
    ]
    yield from [empty] * RATE
    while True:
        clip = random.choice(clips)
        yield from (clip[at // 4 % len(clip)] for at in range(random.randint(RATE, 4 * RATE)))
        yield from [empty] * random.randint(2 * RATE, 8 * RATE)


def held() -> np.ndarray:
    process = psutil.Process()
    return np.array([process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()])


if __name__ == "__main__":
    show(measure())
