"""Recognition beside the peers: a new face, a followed face, a large gallery, a folder."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from statistics import fmean, median
from time import perf_counter, process_time, sleep

import cv2
import numpy as np
import peers
from figures import Figure, show
from material import DATA, ENCODERS, facedesk, linked, recommended_models, scratch

from facedesk.core.faces import face_data
from facedesk.core.faces.matching.gallery import template_bytes
from facedesk.core.faces.pipeline import Pipeline
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.camera import read_recording
from facedesk.core.faces.vision.face import Image
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.people.roster import save_person
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store

TO_BEAT = "facenet-pytorch, `min_face_size=80`"
TIMES_FASTER = dict(zip(ENCODERS, (5, 10), strict=True))
ROUNDS = 3


def measure() -> Iterator[Figure]:
    with scratch() as work:
        models = recommended_models(work)
        sites = {title: work / title for title in ENCODERS}
        for title, data in sites.items():
            facedesk(data, models, "models", "use", ENCODERS[title])
        yield from folders(work, sites, models)
        yield from new_faces(sites, models)
        yield from following(sites["EdgeFace"], models)
        yield from large_gallery(sites["EdgeFace"], models)


def folders(work: Path, sites: dict[str, Path], models: Path) -> Iterator[Figure]:
    """FaceDesk's time is the whole command's. The peer's leaves out its start and its storage."""
    people = [find_photos(folder) for folder in sorted((DATA / "lfw").iterdir())]
    three_each = [photo for own in people if len(own) >= 3 for photo in own[:3]][:900]
    frames = find_photos(DATA / "webcam")
    jobs = {
        "`enroll`, 900 LFW photos": (three_each, "enroll", "--consent", "benchmark"),
        "`identify`, 300 LFW photos": ([own[-1] for own in people[:300]], "identify"),
        "`identify`, 2,879 LFW photos": ([own[-1] for own in people], "identify"),
        f"`identify`, {len(frames):,} webcam frames": (frames, "identify"),
    }
    peer = peers.facenet_pytorch(80)
    for number, (job, (photos, command, *options)) in enumerate(jobs.items()):
        folder = DATA / "webcam" if photos is frames else linked(work / f"job {number}", photos)
        sample = photos[:: len(photos) // 50]
        each, _ = timed(lambda path: peer(cv2.imread(str(path))), sample)
        peer_rate = 1000 / fmean(each)
        yield Figure(f"{job}: {TO_BEAT}", peer_rate, "photos/s")
        for title, data in sites.items():
            began = perf_counter()
            facedesk(data, models, command, folder, *options)
            rate = len(photos) / (perf_counter() - began)
            yield Figure(
                f"{title}, {rate:.0f} photos/s", rate / peer_rate, "x", at_least=TIMES_FASTER[title]
            )


def new_faces(sites: dict[str, Path], models: Path) -> Iterator[Figure]:
    """Every frame is searched from scratch. Contenders take turns, so that drift hits all alike."""
    frames = [read_photo(path) for path in find_photos(DATA / "webcam" / "live")[::20]]
    built_in, edgeface = sites.values()
    with open_store(built_in) as first, open_store(edgeface) as second:
        contenders = {
            "face_recognition": searching(peers.face_recognition(), 128),
            "face_recognition, quarter-size frame": searching(peers.face_recognition(4), 128),
            "facenet-pytorch": searching(peers.facenet_pytorch(), 512),
            TO_BEAT: searching(peers.facenet_pytorch(80), 512),
            "Built-in": afresh(Recogniser(first, models)),
            "EdgeFace": afresh(Recogniser(second, models)),
        }
        walls, cpus = defaultdict(list), defaultdict(list)
        for _ in range(ROUNDS):
            for title, recognise in contenders.items():
                each, cpu = timed(recognise, frames)
                walls[title] += each
                cpus[title].append(cpu)
    for title in contenders:
        wall, cpu = median(walls[title]), median(cpus[title])
        yield Figure(f"New face, 640x480: {title} ({cpu:.0f} ms of CPU)", wall, "ms")
    for title, target in TIMES_FASTER.items():
        for clock, times in (("wall", walls), ("CPU", cpus)):
            ratio = median(times[TO_BEAT]) / median(times[title])
            yield Figure(f"{title} against {TO_BEAT}, {clock} time", ratio, "x", at_least=target)


def searching(embed: Callable, width: int) -> Callable[[Image], object]:
    gallery = np.random.default_rng(0).standard_normal((300, width), np.float32)
    return lambda image: (
        (found := embed(image)) is None or np.linalg.norm(gallery - found, axis=1).argmin()
    )


def afresh(recogniser: Recogniser) -> Callable[[Image], object]:
    pipeline = Pipeline(recogniser, liveness=False)

    def recognise(image: Image) -> object:
        pipeline.reset()
        return pipeline.see(image, 0)

    return recognise


def following(data: Path, models: Path) -> Iterator[Figure]:
    clip = [frame.image for frame in read_recording(str(DATA / "clips" / "book.mkv"))]
    height, width = clip[0].shape[:2]
    frames = [cv2.resize(image, (1280, 1280 * height // width))[:720] for image in clip]
    photo = data / "follow.png"
    cv2.imwrite(str(photo), frames[0])
    facedesk(data, models, "enroll", photo, "--id", "followed", "--consent", "benchmark")
    with open_store(data) as store:
        pipeline, clock, each = Pipeline(Recogniser(store, models), liveness=False), count(), []
        for image in (frames + frames[::-1]) * ROUNDS:
            began = perf_counter()
            scene = pipeline.see(image, next(clock) / 30)
            if scene.present and not scene.decision:
                each.append(1000 * (perf_counter() - began))
    yield Figure("A frame while following a known face, 720p, median", median(each), "ms", 2)
    yield Figure("The same, mean, with the periodic searches and re-checks", fmean(each), "ms", 2)


def large_gallery(data: Path, models: Path, people: int = 100_000) -> Iterator[Figure]:
    """The templates are real ones with noise added."""
    random, consent = np.random.default_rng(0), Consent("Notice", "Signer", datetime.now(UTC))
    with open_store(data) as store:
        recogniser = Recogniser(store, models)
        real = np.vstack([recogniser.gallery.shots(p) for p in recogniser.gallery.people])
        made = real[random.integers(len(real), size=people)]
        made += random.normal(0, 0.02, made.shape).astype(np.float32)
        with store.transaction():
            for number in range(len(recogniser.gallery.people), people):
                person = save_person(store, Person(f"p{number}", f"Person {number}"))
                shots = [(b"crop", template_bytes(made[number]))]
                face_data.add_shots(
                    store, person.id, recogniser.engine.template_kind, shots, consent
                )
        began = perf_counter()
        recogniser.refresh()
        yield Figure(f"Load a gallery of {people:,} people", perf_counter() - began, "s", 3)
        each, _ = timed(recogniser.gallery.judge, real[:200])
        yield Figure("Search it", median(each), "ms", at_most=10)


def timed(work: Callable, items) -> tuple[list[float], float]:
    """Return each item's wall time, and the mean CPU time, in milliseconds."""
    sleep(0.3)  # The last contender's threads may still be spinning.
    work(items[0])
    each, cpu = [], process_time()
    for item in items:
        began = perf_counter()
        work(item)
        each.append(1000 * (perf_counter() - began))
    return each, 1000 * (process_time() - cpu) / len(items)


if __name__ == "__main__":
    show(measure())
