"""The tables of docs/accuracy.md. Name some of `TABLES`, or get all."""

import shutil
import sys
import zlib
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import peers
from material import DATA, ENCODERS, ROOT, facedesk, linked, recommended_models, scratch
from scipy.stats import binomtest
from sklearn.cluster import KMeans

from facedesk.core.faces.engine import Engine
from facedesk.core.faces.matching.encoder import BUILT_IN, RECOMMENDED
from facedesk.core.faces.vision.images import find_photos, read_photo
from facedesk.core.lab.datasets import read_dataset
from facedesk.core.lab.embedding import Embedder
from facedesk.core.lab.open_set import STRICTNESSES
from facedesk.core.records.settings import Settings
from facedesk.core.system.parallel import in_parallel

sys.path.append(str(ROOT / "tests"))
from support.coverings import HATS, MASKS, with_hard_hat, with_mask

COLUMNS = ("Right name", "Wrong name", "Strangers named")
PLAIN_THRESHOLD = 0.45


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


def open_set_row(title, names, enrolled):
    """`names` pairs the person in each photo with the name that it was given, or None."""
    known = [(truth, name) for truth, name in names if truth in enrolled]
    unknown = [name for truth, name in names if truth not in enrolled]
    right = sum(name == truth for truth, name in known)
    wrong = sum(name not in (truth, None) for truth, name in known)
    named = sum(name is not None for name in unknown)
    row(title, share(right, len(known)), share(wrong, len(known)), share(named, len(unknown)))


def people_in(folder):
    return {
        person.name: find_photos(person) for person in sorted(folder.iterdir()) if person.is_dir()
    }


def flat(people, start=0, stop=None):
    return [photo for photos in people.values() for photo in photos[start:stop]]


@cache
def lfw_split():
    """Held out: everyone with four photos or more, to enroll, and two in five with one photo."""
    people = people_in(DATA / "lfw")
    enrolled = {name: photos for name, photos in people.items() if len(photos) >= 4}
    strangers = {
        name: photos
        for name, photos in people.items()
        if len(photos) == 1 and zlib.crc32(name.encode()) % 5 < 2
    }
    fitted = {n: photos for n, photos in people.items() if n not in enrolled and n not in strangers}
    return enrolled, strangers, fitted


def calibrated_on(work, name, people):
    """Return a models folder whose calibrations are made as the shipped ones are, on `people`."""
    if not (models := work / f"models {name}").exists():
        shutil.copytree(recommended_models(work), models)
        folder = linked(work / f"fitted {name}", flat(people))
        for encoder in ENCODERS.values():
            target = models / "calibrations" / f"{encoder}.npz"
            facedesk(
                work / "scratch", models, "calibrate", folder, "--encoder", encoder, "-o", target
            )
    return models


def held_out_models(work):
    return calibrated_on(work, "held out", lfw_split()[2])


def through_facedesk(work, models, encoder, gallery, probes):
    """Enroll some photos on a new site, and return the person and the name given for each probe."""
    shutil.rmtree(trial := work / "trial", ignore_errors=True)
    facedesk(trial / "site", models, "models", "use", encoder)
    facedesk(trial / "site", models, "enroll", linked(trial / "in", gallery), "--consent", "-")
    said = facedesk(trial / "site", models, "identify", linked(trial / "tried", probes))
    return [(Path(line["file"]).parent.name, line["person"]) for line in said]


def nearest_means(peer, gallery, probes, unit=False):
    """Return each probe's person, the enrolled person whose mean is nearest, and the distance."""
    own = {}
    for photo in gallery:
        if (embedding := peer(photo)) is not None:
            own.setdefault(photo.parent.name, []).append(embedding)
    people, means = list(own), np.stack([np.mean(each, axis=0) for each in own.values()])
    means /= np.linalg.norm(means, axis=1, keepdims=True) if unit else 1
    nearest = []
    for photo in probes:
        far = np.linalg.norm(means - (np.inf if peer(photo) is None else peer(photo)), axis=1)
        nearest.append((photo.parent.name, people[far.argmin()], far.min()))
    return nearest


def within(limit, nearest):
    return [(truth, name if far < limit else None) for truth, name, far in nearest]


def by_path(peer):
    return cache(lambda photo: peer(read_photo(photo)))


@cache
def plain_peer(work):
    return by_path(peers.plain_cosine(recommended_models(work)))


def by_plain_cosine(work, gallery, probes):
    nearest = nearest_means(plain_peer(work), gallery, probes, unit=True)
    return within(np.sqrt(2 - 2 * PLAIN_THRESHOLD), nearest)


def lfw(work):
    enrolled, strangers, _ = lfw_split()
    row("LFW", *COLUMNS, header=True)
    for shots in (3, 1):
        photos = flat(enrolled, stop=shots), flat(enrolled, start=shots) + flat(strangers)
        for title, encoder in ENCODERS.items():
            names = through_facedesk(work, held_out_models(work), encoder, *photos)
            open_set_row(f"{title}, from {shots}", names, enrolled)
        names = through_facedesk(work, recommended_models(work), RECOMMENDED, *photos)
        open_set_row(f"EdgeFace as shipped (not held out), from {shots}", names, enrolled)
        open_set_row(f"Plain cosine, from {shots}", by_plain_cosine(work, *photos), enrolled)


def peer_table(work):
    enrolled, strangers, _ = lfw_split()
    row("Peer", *COLUMNS, header=True)
    for title, peer in (
        ("face_recognition", by_path(peers.face_recognition())),
        ("facenet-pytorch", by_path(peers.facenet_pytorch(80))),
    ):
        for shots in (3, 1):
            probes = flat(enrolled, start=shots) + flat(strangers)
            nearest = nearest_means(peer, flat(enrolled, stop=shots), probes)
            false = sorted(distance for truth, _, distance in nearest if truth in strangers)
            limits = {"best threshold in hindsight": false[round(len(false) / 1000)]}
            if title == "face_recognition":
                limits["its default"] = 0.6
            for how, limit in limits.items():
                open_set_row(f"{title}, from {shots}, {how}", within(limit, nearest), enrolled)


def clusters(work):
    """Four sites of people who look alike to the built-in encoder, each of 100 from two photos."""
    people, models = people_in(DATA / "lfw"), recommended_models(work)
    engine = Engine(models, Settings(encoder=BUILT_IN))
    found = Embedder(models, engine.detector, engine.encoder).embed(read_dataset(DATA / "lfw"))
    names = np.unique(found.people)
    means = [found.embeddings[found.people == name].mean(0) for name in names]
    labels = KMeans(4, n_init=5, random_state=0).fit_predict(means)
    fitted = {n: p for n, p in people.items() if len(p) < 3 and zlib.crc32(n.encode()) % 2}
    models = calibrated_on(work, "clusters", fitted)
    row("Cluster", *COLUMNS, header=True)
    for label in range(4):
        members = [str(name) for name in names[labels == label] if name not in fitted]
        members.sort(key=lambda name: -min(len(people[name]), 3))
        enrolled, strangers = (
            {n: people[n] for n in part} for part in (members[:100], members[100:])
        )
        photos = flat(enrolled, stop=2), flat(enrolled, start=2) + flat(strangers)
        print(
            f"Cluster {label + 1} has {', '.join(members[:: len(members) // 8])}", file=sys.stderr
        )
        for title, encoder in ENCODERS.items():
            named = through_facedesk(work, models, encoder, *photos)
            open_set_row(f"{label + 1}, {title}", named, enrolled)
        open_set_row(f"{label + 1}, plain cosine", by_plain_cosine(work, *photos), enrolled)


def sizes(work):
    """Strangers are always held-out people. Fitted people only fill the largest gallery."""
    enrolled, strangers, fitted = lfw_split()
    row("Strangers named", *ENCODERS, header=True)
    for size in (20, 2000):
        gallery = dict(list((enrolled | fitted).items())[:size])
        others = flat({n: p for n, p in (enrolled | strangers).items() if n not in gallery})
        trials = (
            through_facedesk(work, held_out_models(work), encoder, flat(gallery, stop=3), others)
            for encoder in ENCODERS.values()
        )
        counts = (sum(name is not None for _, name in names) for names in trials)
        row(f"{size:,} enrolled", *(share(count, len(others)) for count in counts))


def room(work):
    """`evaluate` leaves each fifth of the people out in turn, as strangers to the rest."""
    row("Strangers named", *(f"1 in {level:,}" for level in STRICTNESSES), header=True)
    for folder in ("orl", "webcam/live"):
        for title, encoder in ENCODERS.items():
            site, options = work / "room", ("--encoder", encoder)
            (found,) = facedesk(site, recommended_models(work), "evaluate", DATA / folder, *options)
            lines = [line for line in found["open_set"] if line["shots"] == 3]
            row(
                f"{folder}, {title}",
                *(share(x["strangers_named"], x["stranger_tries"]) for x in lines),
            )


def coverings(work):
    """Masks and hard hats are drawn on the photos, in five colours."""
    enrolled, strangers = (
        dict(list(part.items())[:n]) for part, n in zip(lfw_split(), (100, 300), strict=False)
    )
    models = held_out_models(work)
    engine = Engine(models, Settings())
    gallery, probes = flat(enrolled, stop=3), flat(enrolled, start=3) + flat(strangers)
    row("EdgeFace, from 3", *COLUMNS, header=True)
    for title, dress, colours in (("Mask", with_mask, MASKS), ("Hard hat", with_hard_hat, HATS)):

        def dressed(photo, title=title, dress=dress, colours=colours):
            path, image = work / title / photo.parent.name / photo.name, read_photo(photo)
            path.parent.mkdir(parents=True, exist_ok=True)
            colour = colours[zlib.crc32(photo.parent.name.encode()) % len(colours)]
            if faces := engine.detector.detect(image, 60):
                image = dress(image, max(faces, key=lambda face: face.box.width), colour)
            cv2.imwrite(str(path), image)
            return path

        covered, covered_gallery = (list(in_parallel(dressed, part)) for part in (probes, gallery))
        for how, photos in (("bare", gallery), ("in it", covered_gallery)):
            names = through_facedesk(work, models, RECOMMENDED, photos, covered)
            open_set_row(f"{title}, enrolled {how}", names, enrolled)


TABLES = {
    "lfw": lfw,
    "clusters": clusters,
    "sizes": sizes,
    "room": room,
    "coverings": coverings,
    "peers": peer_table,
}

if __name__ == "__main__":
    with scratch() as work:
        for table in sys.argv[1:] or TABLES:
            TABLES[table](work)
