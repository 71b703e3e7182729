"""The figures of docs/liveness.md: recordings of people and of pictures, as `replay` judges them.

The rules were tuned on other people than these. Give `all` to include those too.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from time import process_time

import numpy as np
from figures import Figure, show
from material import DATA, recommended_models, scratch, staging

from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.camera import Frame, read_recording
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.faces.vision.room import Room
from facedesk.core.faces.vision.zone import Zone
from facedesk.core.people.enrollment import enroll
from facedesk.core.people.shot_review import take_shot
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store

TUNED_ON = {"02", "05", "07", "09", "12", "22", "53", "55", "0001", "0004", "0007"}
TUNED_ON |= {"again", "bird", "book"}
SIGNERS = {"again": "man", "bird": "man", "help": "man", "book": "woman", "learn": "woman"}
"""Clips that show the same person."""
RATE = 15
OPENING, VISIT = 15, 5
"""Frames of the empty room, and of what follows."""
CUT_OUT = "Life-size prints cut along the outline"
LIVE = "Live"

Recording = tuple[str, Image | None, list[Image]]
"""Its kind, the room that it opens on, and the visit."""
noise = np.random.default_rng(1)


def measure(everyone: bool = False) -> Iterator[Figure]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with scratch() as work, open_store(work / "data") as store:
        recogniser = Recogniser(store, recommended_models(work))
        for name, photos, recordings in (*_photographed(), *_at_a_webcam(), *_in_clips()):
            if name in TUNED_ON and not everyone:
                continue
            person = SIGNERS.get(name, name)
            if person not in recogniser.gallery:
                shots = [take_shot(recogniser.engine, photo) for photo in photos]
                enroll(
                    recogniser, Person(person, person), shots, Consent("-", "-", datetime.now(UTC))
                )
            for kind, room, visit in recordings:
                frames = _filmed(room, visit)
                counts[kind].update(all=1, checked=_matches(recogniser, frames, True))
                counts[kind].update(unchecked=_matches(recogniser, frames[-VISIT:], False))
        for kind, count in counts.items():
            what = f"{kind}: matched, of {count['all']} ({count['unchecked']} with liveness off)"
            if kind.startswith(LIVE):
                yield Figure(what, 100 * count["checked"] / count["all"], "%", at_least=95)
            else:
                yield Figure(what, count["checked"], "", at_most=None if kind == CUT_OUT else 0)
        yield from _turns(recogniser)
        yield from _cost(recogniser)


def _photographed() -> Iterator[tuple[str, list[Image], Iterator[Recording]]]:
    def recordings(folder: Path, live: Image) -> Iterator[Recording]:
        room = staging.emptied(live)
        yield f"{LIVE}, from a photo", room, [live]
        for kind in ("print", "phone", "tablet"):
            shown = read_photo(folder / f"{kind}.jpg")
            yield "Pictures from the first frame", None, [shown]
            yield "Pictures that fill the frame", room, [shown]
            yield "Pictures with no border", room, [staging.sheet(room, shown)]
            yield "Pictures in a bezel", room, [staging.sheet(room, shown, bezel=16, size=0.3)]
            tilt, bend, size = noise.uniform((-20, -25, 0.25), (20, 25, 0.6)).tolist()
            moving = [
                staging.sheet(room, shown, 0, size, tilt + at, bend, (8 * at, 0))
                for at in range(VISIT)
            ]
            yield "Pictures tilted, bent and moved", room, moving
        yield CUT_OUT, room, [staging.cut_out(room, read_photo(folder / "print.jpg"))]

    for folder in sorted(DATA.glob("spoof/*")):
        live = read_photo(folder / "live.jpg")
        yield folder.name, [live], recordings(folder, live)


def _at_a_webcam() -> Iterator[tuple[str, list[Image], Iterator[Recording]]]:
    def recordings(person: Path) -> Iterator[Recording]:
        for visit in sorted(person.iterdir()):
            frames = [read_photo(path) for path in find_photos(visit)]
            room = staging.emptied(frames[-1])
            for start in (0, 10, 20):
                yield f"{LIVE}, at a webcam", room, frames[start : start + VISIT]
        for held in sorted(DATA.glob(f"webcam/print/{person.name}/*")):
            frames = [read_photo(path) for path in find_photos(held)]
            for opening in (None, room, staging.emptied(frames[-1])):
                yield "Real prints in the hand", opening, frames[:VISIT]

    for person in sorted(DATA.glob("webcam/live/*")):
        photos = [read_photo(find_photos(visit)[-2]) for visit in sorted(person.iterdir())]
        yield person.name, photos, recordings(person)


def _in_clips() -> Iterator[tuple[str, list[Image], Iterator[Recording]]]:
    """These people stand far back, so the middle of the picture serves as the desk's."""
    for path in sorted(DATA.glob("clips/*.mkv")):
        frames = [frame.image[:300, 120:520] for frame in read_recording(path)]
        room = staging.emptied(frames[-1])
        visits = [(f"{LIVE}, on video", room, frames[start : start + VISIT]) for start in (0, 5)]
        yield path.stem, frames[-1:], iter(visits)


def _filmed(room: Image | None, visit: list[Image]) -> list[Frame]:
    """Add a sensor's noise, and the exposure's drift as someone steps up."""
    opening = [] if room is None else [_seen(room, 1.12), _seen(room, 1.12)] * OPENING
    images = opening[:OPENING] + [_seen(visit[at % len(visit)], 1) for at in range(VISIT)]
    return [Frame(image, at / RATE, at) for at, image in enumerate(images)]


def _seen(image: Image, gain: float) -> Image:
    grain = 1.5 * noise.standard_normal(image.shape, np.float32)
    return (image * np.float32(gain) + grain).clip(0, 255).astype(np.uint8)


def _matches(recogniser: Recogniser, frames: list[Frame], liveness: bool) -> int:
    return int(any(verdict.person for _, verdict in Pipeline(recogniser, liveness).replay(frames)))


def _turns(recogniser: Recogniser, plays: int = 10) -> Iterator[Figure]:
    """In the video, she looks ahead for a second or two, and then turns to and fro."""
    clip = [frame.image for frame in read_recording(DATA / "clips" / "head-turn.gif")]
    shots = [take_shot(recogniser.engine, clip[9])]
    enroll(recogniser, Person("turner", "turner"), shots, Consent("-", "-", datetime.now(UTC)))
    matched = 0
    for play in range(plays):
        images = [clip[9]] * (10 + 2 * play) + clip[9:] + clip[::-1] + clip
        matched += _matches(
            recogniser, [Frame(im, at / 12, at) for at, im in enumerate(images)], True
        )
    yield Figure(f"A video of a turning head: matched, of {plays} plays", matched, "", at_most=0)
    asked = (staging.turning_as_asked(Pipeline(recogniser), clip) for _ in range(plays))
    passed = sum(bool(scene.present) for scene in asked)
    yield Figure(f"Its frames played as asked: matched, of {plays}", passed, "", at_least=plays)


def _cost(recogniser: Recogniser) -> Iterator[Figure]:
    """Processor time. A face's surroundings are judged only until it is matched: three frames."""
    live = read_photo(DATA / "webcam" / "live" / "0002" / "visit1-plain" / "000.jpg")
    empty, room, detector = staging.emptied(live), Room(), recogniser.engine.detector
    nobody, somebody = (Zone(detector).look(image, 0) for image in (empty, live))
    began = process_time()
    for at in range(3000):
        room.watch(empty, at / 30, nobody)
    yield Figure("Learning the room, a frame", (process_time() - began) / 3, "ms", at_most=0.2)
    rounds = []
    for _ in range(5):
        began = process_time()
        for _ in range(50):
            room.around(live, somebody.faces[0])
        rounds.append(20 * (process_time() - began))
    yield Figure("Looking for the room around a face", median(rounds), "ms", at_most=4)


if __name__ == "__main__":
    show(measure(everyone=sys.argv[1:] == ["all"]))
