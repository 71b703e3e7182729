"""The real window, started as a user starts it, with 1,000 people enrolled.

    xvfb-run -s "-screen 0 1920x1080x24" python benchmarks/window.py [EXECUTABLE]

The camera is a Motion JPEG video, 1280x720 at 30 frames a second, which is what a webcam sends.
Launch and memory are read from outside the process, so they can be had for a built executable too.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import cycle, islice
from math import inf
from pathlib import Path
from statistics import median
from time import sleep, time

import cv2
import numpy as np
import psutil
from figures import Figure, show
from material import COMMAND, DATA, recommended_models, scratch, staging

from facedesk.core.faces.face_data import add_shots
from facedesk.core.faces.matching.gallery import template_bytes
from facedesk.core.faces.recogniser import Recogniser
from facedesk.core.faces.vision.camera import Capture
from facedesk.core.faces.vision.images import read_photo
from facedesk.core.people.enrollment import enroll
from facedesk.core.people.roster import save_person
from facedesk.core.people.shot_review import take_shot
from facedesk.core.records.consent import Consent
from facedesk.core.records.person import Person
from facedesk.core.site.opening import open_store
from facedesk.core.site.settings import change_settings
from facedesk.core.system.folders import Folders
from facedesk.core.system.logs import log_path

PEOPLE = 1000
LAUNCHES = 5
SECONDS = 6
"""How long each steady state is watched."""
RATE = 30
COMERS = {"0001": "glasses", "0004": "plain", "0005": "glasses", "0007": "plain"}
"""Each is enrolled from three frames of their first visit, and comes back on their second."""


def measure(executable: str = "") -> Iterator[Figure]:
    with scratch() as work:
        sites = {
            "built-in": _enroll_all(Folders(work / "a", work / "built-in")),
            "recommended": _enroll_all(Folders(work / "b", recommended_models(work))),
        }
        # An installed FaceDesk has its byte code, which a checkout may be forbidden to write.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(work / "bytecode"))
        if sys.platform == "linux" and "DISPLAY" not in os.environ:
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        queue = _film(work / "queue.avi", stay=12, gap=0, rounds=6)
        arrivals = _film(work / "arrivals.avi", stay=15, gap=15, opening=4 * RATE)
        lobby = _film(work / "lobby.avi", stay=0, gap=15)
        command = [executable] if executable else COMMAND
        for name, site in sites.items():
            yield from _launches(command, site, queue, name)
            if not executable:
                yield from _smoothness(site, queue, name)
                yield from _wait_for_an_answer(site, arrivals, name)
                yield from _empty_lobby(site, lobby, name)


def _launches(command: list[str], site: Folders, video: Path, name: str) -> Iterator[Figure]:
    """The first launch fills the caches, and gives the memory rather than a time."""
    with _running(command, site, video) as (process, _, _):
        sleep(SECONDS)
        family = [process, *process.children(recursive=True)]
        memory = sum(member.memory_info().rss for member in family)
        torch = any("libtorch" in part.path for member in family for part in member.memory_maps())
    times = []
    for _ in range(LAUNCHES):
        with _running(command, site, video) as (_, *seconds):
            times.append(seconds)
    shown, ready = map(median, zip(*times, strict=True))
    yield Figure(f"Launch to window, {name}", shown, "s", at_most=1)
    yield Figure(f"Launch to ready, {name}", ready, "s", at_most=2)
    yield Figure(f"Launches that load torch, {name}", int(torch), "", at_most=0)
    yield Figure(f"Memory while recognising, {name}", memory / 1e6, "MB", at_most=400)


def _smoothness(site: Folders, video: Path, name: str) -> Iterator[Figure]:
    """A new face comes every 0.4 s, so recognition never rests. The rate is in whole frames."""
    seen = _watch(site, video)
    rate = round(seen["pictures"] / SECONDS)
    yield Figure(f"Preview while recognising, {name}", rate, "fps", at_least=RATE)
    yield Figure(f"Longest stall of the window, {name}", 1000 * seen["stall"], "ms", at_most=50)


def _wait_for_an_answer(site: Folders, video: Path, name: str) -> Iterator[Figure]:
    """With no photo-attack model the card waits for a turn of the head, at the person's pace."""
    seen = _watch(site, video, 10)
    answer = "the request to turn" if name == "built-in" else "the card"
    waits = seen["turns" if name == "built-in" else "cards"]
    got_it = f"{len(waits)} of {seen['arrivals']} arrivals got it"
    what = f"First frame of a face to {answer}, {name} (median; {got_it})"
    yield Figure(what, median(waits or [inf]), "s", at_most=0.2)


def _empty_lobby(site: Folders, video: Path, name: str) -> Iterator[Figure]:
    camera = Capture(str(video), lambda frame: None, lambda status: None)
    camera.start()
    decoding = _load(psutil.Process())
    camera.stop()
    with _running(COMMAND, site, video) as (process, _, _):
        extra = _load(process) - decoding
    yield Figure(f"Empty lobby beyond decoding, {name}", extra, "% of a core", at_most=10)


def _load(process: psutil.Process) -> float:
    sleep(1)
    return float(process.cpu_percent(SECONDS))


@contextmanager
def _running(
    command: list[str], site: Folders, video: Path
) -> Iterator[tuple[psutil.Process, float, float]]:
    """Yield the process, and the seconds after which it logged its window and its readiness."""
    log = log_path(site.data)
    log.unlink(missing_ok=True)
    began = time()
    with psutil.Popen([*command, *_options(site, video)]) as process:

        def logged(words: str) -> float:
            while process.poll() is None and time() < began + 120:
                for line in log.read_text().splitlines() if log.exists() else ():
                    if words in line:
                        return datetime.fromisoformat(line[:23]).timestamp() - began
                sleep(0.05)
            raise RuntimeError(f"FaceDesk never logged: {words}")

        try:
            yield process, logged("The window is open"), logged("Recognition is ready")
        finally:
            process.terminate()


def _watch(site: Folders, video: Path, seconds: int = SECONDS) -> dict:
    probe = [sys.executable, Path(__file__).with_name("window_probe.py"), str(seconds)]
    return json.loads(subprocess.check_output([*probe, *_options(site, video)], timeout=120))


def _options(site: Folders, video: Path) -> list[str]:
    return ["--data", str(site.data), "--models", str(site.models), "--camera", str(video)]


def _enroll_all(site: Folders) -> Folders:
    """Enroll the comers, and make up the number with random templates of three shots each."""
    random, consent = np.random.default_rng(0), Consent("Agreed", "Them", datetime.now(UTC))
    with open_store(site.data) as store:
        change_settings(store, sound=False, repeat_minutes=0)
        recogniser = Recogniser(store, site.models)
        engine = recogniser.engine
        for person in COMERS:
            shots = [take_shot(engine, frame) for frame in _frames(person, 1)[:3]]
            enroll(recogniser, Person(person, f"Person {person}"), shots, consent)
        crop, model = shots[0].to_bytes(), engine.templates(shots[:1])
        with store.transaction():
            for number in range(len(COMERS), PEOPLE):
                save_person(store, Person(f"x{number}", f"Person {number}"))
                template = model.copy()
                template[:, :-1] *= random.choice((-1, 1), model.shape[1] - 1)
                stored = [(crop, template_bytes(template))] * 3
                add_shots(store, f"x{number}", engine.template_kind, stored, consent)
    return site


def _frames(person: str, visit: int) -> list[np.ndarray]:
    folder = DATA / "webcam" / "live" / person / f"visit{visit}-{COMERS[person]}"
    return [read_photo(path) for path in sorted(folder.glob("*.jpg"))]


def _film(path: Path, stay: int, gap: int, rounds: int = 1, opening: int = 0) -> Path:
    """Each comer stays for `stay` frames, after `gap` frames of the empty room with sensor noise.

    It is staged: all are cut out and set in one room. A white corner marks the frames with a face.
    The `opening` frames give the desk time to start, and to learn the room.
    """
    random = np.random.default_rng(0)
    room = staging.emptied(_frames(next(iter(COMERS)), 2)[0])
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), RATE, (1280, 720))

    def write(frame: np.ndarray, mark: int) -> None:
        large = cv2.resize(frame, (960, 720))
        wide = cv2.copyMakeBorder(large, 0, 0, 160, 160, cv2.BORDER_REPLICATE)
        wide[:8, :8] = mark
        video.write(wide)

    comers = [
        [staging.cut_out(room, frame) for frame in _frames(person, 2)[:stay]] for person in COMERS
    ]
    for number, frames in enumerate(comers * rounds):
        for _ in range(gap if number else gap + opening):
            write(cv2.add(room, random.integers(0, 4, room.shape, np.uint8)), 0)
        for frame in islice(cycle(frames), stay):
            write(frame, 255)
    video.release()
    return path


if __name__ == "__main__":
    show(measure(*sys.argv[1:]))
