"""The tables of docs/accuracy.md. Name some of lfw, sizes, room and peers, or get all."""

import shutil
import sys
import zlib
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import peers
from material import DATA, ENCODERS, facedesk, linked, recommended_models, scratch
from scipy.stats import binomtest

from facedesk.core.faces.engine import Engine, ShotRefused
from facedesk.core.faces.matching.gallery import Gallery, template_bytes
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.records.settings import Settings
from facedesk.core.system.parallel import in_parallel


def share(count, total):
    low, high = binomtest(int(count), total).proportion_ci()
    digits = 1 if count / total > 0.05 else 2
    return (
        f"{count / total:.{digits}%} ({count:,}/{total:,}; {low:.{digits}%} to {high:.{digits}%})"
    )


def row(*cells, header=False):
    print("\n" * header + "| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print("|---" * len(cells) + "|")


@cache
def lfw_split():
    """Held out: everyone with four photos or more, to enroll, and two in five with one photo."""
    people = {folder.name: find_photos(folder) for folder in sorted((DATA / "lfw").iterdir())}
    enrolled = {name: photos for name, photos in people.items() if len(photos) >= 4}
    strangers = {
        name: photos
        for name, photos in people.items()
        if len(photos) == 1 and zlib.crc32(name.encode()) % 5 < 2
    }
    fitted = {n: photos for n, photos in people.items() if n not in enrolled and n not in strangers}
    return enrolled, strangers, fitted


def flat(people, start=0, stop=None):
    return [photo for photos in people.values() for photo in photos[start:stop]]


@cache
def held_out_models(work):
    """Models calibrated as the shipped ones are, but without the held-out people."""
    models = shutil.copytree(recommended_models(work), work / "held-out")
    folder = linked(work / "fitted", flat(lfw_split()[2]))
    for encoder in ENCODERS.values():
        target = models / "calibrations" / f"{encoder}.npz"
        facedesk(work / "scratch", models, "calibrate", folder, "--encoder", encoder, "-o", target)
    return models


def new_site(work, models, encoder, name):
    data = work / f"site {encoder} {name}"
    facedesk(data, models, "models", "use", encoder)
    return data


def lfw(work):
    enrolled, strangers, _ = lfw_split()
    models = held_out_models(work)
    row("LFW", "Right name", "Wrong name", "Strangers named", header=True)
    for shots in (3, 1):
        gallery = linked(work / f"gallery {shots}", flat(enrolled, stop=shots))
        probes = linked(work / f"probes {shots}", flat(enrolled, start=shots) + flat(strangers))
        for title, encoder in ENCODERS.items():
            data = new_site(work, models, encoder, shots)
            facedesk(data, models, "enroll", gallery, "--consent", "benchmark")
            said = facedesk(data, models, "identify", probes)
            names = [(Path(line["file"]).parent.name, line["person"]) for line in said]
            open_set_row(f"{title}, {shots} photo{'s' * (shots > 1)}", names, enrolled)


def open_set_row(title, names, enrolled):
    known = [(truth, name) for truth, name in names if truth in enrolled]
    unknown = [name for truth, name in names if truth not in enrolled]
    right = sum(name == truth for truth, name in known)
    wrong = sum(name not in (truth, None) for truth, name in known)
    named = sum(name is not None for name in unknown)
    row(title, share(right, len(known)), share(wrong, len(known)), share(named, len(unknown)))


def peer_table(work):
    enrolled, strangers, _ = lfw_split()
    photos = flat(enrolled) + flat(strangers)
    row("Peer", "Right name", "Wrong name", "Strangers named", header=True)
    for title, peer in (
        ("face_recognition", peers.face_recognition()),
        ("facenet-pytorch", peers.facenet_pytorch(80)),
    ):
        found = {p: e for p in photos if (e := peer(read_photo(p))) is not None}
        for shots in (3, 1):
            own = {n: [found[p] for p in ps[:shots] if p in found] for n, ps in enrolled.items()}
            people = [name for name in own if own[name]]
            means = np.stack([np.mean(own[name], axis=0) for name in people])
            nearest = []
            for photo in flat(enrolled, start=shots) + flat(strangers):
                distances = np.linalg.norm(means - found.get(photo, np.inf), axis=1)
                nearest.append((photo.parent.name, people[distances.argmin()], distances.min()))
            false = sorted(distance for truth, _, distance in nearest if truth in strangers)
            limits = {"best threshold in hindsight": false[round(len(false) / 1000)]}
            if title == "face_recognition":
                limits["its default"] = 0.6
            for how, limit in limits.items():
                names = [(truth, name if far < limit else None) for truth, name, far in nearest]
                open_set_row(f"{title}, {shots} photo{'s' * (shots > 1)}, {how}", names, enrolled)


def templates_of(engine, photos):
    def encode(photo):
        try:
            main = engine.examine(read_photo(photo))
        except ShotRefused:
            return None
        return engine.template(main.image, main.face)

    made = zip(photos, in_parallel(encode, photos), strict=True)
    return {photo: template for photo, template in made if template is not None}


def sizes(work):
    """Strangers are always held-out people. Fitted people only fill the largest gallery."""
    enrolled, strangers, fitted = lfw_split()
    held_out, random = enrolled | strangers, np.random.default_rng(0)
    rates = {}
    for title, encoder in ENCODERS.items():
        engine = Engine(held_out_models(work), Settings(encoder=encoder))
        made = templates_of(engine, flat(held_out) + flat(fitted, stop=1))
        for size in (1, 5, 50, 300, 2000):
            outcomes = Counter()
            for _ in range(10):
                pool = [*random.permutation(list(held_out))[:600], *fitted]
                people = {name: (held_out | fitted)[name][:3] for name in pool[:size]}
                rows = [(p.parent.name, template_bytes(made[p])) for p in flat(people) if p in made]
                gallery = Gallery(engine.calibration, rows)
                probes = [
                    made[p] for p in flat(held_out) if p in made and p.parent.name not in people
                ]
                claim = gallery.people[0] if size == 1 else None
                outcomes.update(gallery.judge(probe, claim).person is not None for probe in probes)
            rates[size, title] = (
                f"{outcomes[True] / outcomes.total():.3%} ({outcomes[True]}/{outcomes.total():,})"
            )
    row("Enrolled", *ENCODERS, header=True)
    for size in dict.fromkeys(size for size, _ in rates):
        row(f"{size:,}", *(rates[size, title] for title in ENCODERS))


def webcam_people():
    return {person.name: sorted(person.iterdir()) for person in sorted(DATA.glob("webcam/live/*"))}


def room(work):
    """Leave one person out: enroll the rest from three photos, and try every photo of that one."""
    orl = {f"s{number}": find_photos(DATA / "orl" / f"s{number}") for number in range(1, 41)}
    webcam = {
        n: [p for v in visits for p in find_photos(v)] for n, visits in webcam_people().items()
    }
    sets = {"ORL": (orl, slice(3)), "Webcam": (webcam, slice(0, 30, 10))}
    row("Strangers named", *ENCODERS, header=True)
    engines = [
        Engine(recommended_models(work), Settings(encoder=name)) for name in ENCODERS.values()
    ]
    for title, (people, shots) in sets.items():
        results = [leave_one_out(engine, people, shots) for engine in engines]
        groups = {title: list(people)}
        if title == "ORL":
            groups = {"ORL, people 21 to 40": list(orl)[20:], "ORL, all": list(orl)}
        for name, who in groups.items():
            tries = sum(len(people[person]) for person in who)
            row(name, *(share(sum(named[person] for person in who), tries) for named in results))


def leave_one_out(engine, people, shots):
    made, named = templates_of(engine, flat(people)), {}
    for stranger, photos in people.items():
        rows = [
            (name, template_bytes(made[photo]))
            for name, own in people.items()
            for photo in own[shots]
            if name != stranger and photo in made
        ]
        gallery = Gallery(engine.calibration, rows)
        named[stranger] = sum(
            gallery.judge(made[p]).person is not None for p in photos if p in made
        )
    return named


TABLES = {"lfw": lfw, "peers": peer_table, "sizes": sizes, "room": room}

if __name__ == "__main__":
    with scratch() as work:
        for table in sys.argv[1:] or TABLES:
            TABLES[table](work)
