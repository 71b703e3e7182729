"""A site's gallery joined to the networks, and kept in step with the database."""

import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from facedesk.core.faces import face_data
from facedesk.core.faces.duplicates import mark_duplicates, new_faces
from facedesk.core.faces.engine import Engine, ShotRefused
from facedesk.core.faces.matching.gallery import Gallery, template_bytes
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.networks.runtime import Notify
from facedesk.core.faces.networks.weights import last_change
from facedesk.core.faces.vision.covering import covering
from facedesk.core.faces.vision.face import Floats, Image
from facedesk.core.faces.vision.images import UnreadablePhoto, read_photo
from facedesk.core.faces.vision.main_face import MainFace
from facedesk.core.faces.vision.shot import Shot
from facedesk.core.site.settings import load_settings
from facedesk.core.store.database import Store
from facedesk.core.store.people import get_person
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.core.system.parallel import in_parallel
from facedesk.core.system.progress import Progress, unwatched

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, eq=False)
class _Probe:
    template: Floats
    main: MainFace


class Recogniser:
    """Belongs to the thread of its `store`. `progress` follows any re-encoding of the gallery."""

    engine: Engine
    gallery: Gallery

    def __init__(
        self,
        store: Store,
        models: Path,
        notify: Notify = log.warning,
        progress: Progress = unwatched,
    ) -> None:
        self.store, self._models, self._notify, self._progress = store, models, notify, progress
        self._settings_revision: int | None = None
        self._engine_basis: object = None
        self.faces_revision: int | None = None
        self.refresh()

    def refresh(self) -> None:
        """Take up whatever any process has changed. This costs little when nothing has."""
        if (revision := self.store.revision("settings")) != self._settings_revision:
            self.settings, self._settings_revision = load_settings(self.store), revision
        settings = self.settings
        basis = (settings.device, settings.detector, settings.encoder, last_change(self._models))
        if basis != self._engine_basis:
            self._load(Engine(self._models, settings, self._notify))
            self._engine_basis = basis
        elif self.store.revision("faces") != self.faces_revision:
            self._load(self.engine)
        self.gallery.strictness = settings.strictness

    def _load(self, engine: Engine) -> None:
        arrived = new_faces(self.store)
        encode_gallery(self.store, engine, self._progress)
        revision = self.store.revision("faces")
        rows = face_data.templates(self.store, engine.template_kind)
        self.gallery = Gallery(
            engine.calibration, rows, face_data.marked_as_look_alikes(self.store)
        )
        self.gallery.strictness = self.settings.strictness
        mark_duplicates(self.store, self.gallery, arrived)
        self.engine, self.faces_revision = engine, revision

    def identify(self, image: Image) -> Verdict:
        self.refresh()
        return self._judge(_probe(self.engine, image), None)

    def verify(self, person_id: str, image: Image) -> Verdict:
        claimed = self.enrolled(person_id)
        return self._judge(_probe(self.engine, image), claimed)

    def judge_photos(self, paths: list[Path], person_id: str | None = None) -> Iterator[Verdict]:
        """Identify each photo, or verify it against one person, using every core."""
        claimed = None if person_id is None else self.enrolled(person_id)
        probes = in_parallel(partial(_probe, self.engine), paths)
        return (self._judge(probe, claimed) for probe in probes)

    def compare(self, first: Image, second: Image) -> Verdict:
        self.refresh()
        return compare_photos(self.engine, self.settings.strictness, first, second)

    def enrolled(self, person_id: str) -> str:
        """Return the ID as it is stored, or raise `UserError` if no face goes with it."""
        self.refresh()
        person = get_person(self.store, person_id)
        if person.id not in self.gallery:
            raise UserError(tr("{} has no enrolled face.").format(person.name))
        return person.id

    def _judge(self, probe: _Probe | tuple[Outcome, str], claimed: str | None) -> Verdict:
        if isinstance(probe, tuple):
            return Verdict(*probe, self.gallery.threshold(one_to_one=claimed is not None))
        verdict = self.gallery.judge(probe.template, claimed)
        if verdict.outcome is Outcome.UNKNOWN and (
            hint := covering(probe.main.image, probe.main.face)
        ):
            return replace(verdict, reason=f"{verdict.reason} {hint.cause}")
        return verdict


def compare_photos(
    engine: Engine, strictness: int, first: Image | Path, second: Image | Path
) -> Verdict:
    """Are two photos of one person? No gallery plays a part."""
    gallery, probes = Gallery(engine.calibration, strictness=strictness), []
    for which, photo in ((tr("First photo: {}"), first), (tr("Second photo: {}"), second)):
        if isinstance(probe := _probe(engine, photo), tuple):
            return Verdict(probe[0], which.format(probe[1]), gallery.threshold())
        probes.append(probe.template)
    gallery.add("", probes[0][None])
    return replace(gallery.judge(probes[1]), person=None, candidates=())


def _probe(engine: Engine, photo: Image | Path) -> _Probe | tuple[Outcome, str]:
    """Return the template of a photo's main face, or why there is none."""
    try:
        main = engine.examine(read_photo(photo) if isinstance(photo, Path) else photo)
    except UnreadablePhoto as error:
        return Outcome.UNREADABLE, str(error)
    except ShotRefused as refusal:
        return refusal.outcome, str(refusal)
    return _Probe(engine.template(main.image, main.face), main)


def encode_gallery(store: Store, engine: Engine, progress: Progress = unwatched) -> None:
    """Give every stored shot a template of the engine's kind: all of them, or none."""
    missing = face_data.shots_without_template(store, engine.template_kind)

    def encode(item: tuple[str, bytes]) -> tuple[str, bytes]:
        shot_id, crop = item
        return shot_id, template_bytes(engine.templates([Shot.from_bytes(crop)]))

    crops = (
        (shot_id, crop) for shot_id in missing if (crop := face_data.read_crop(store, shot_id))
    )
    made = []
    with closing(in_parallel(encode, crops)) as templates:
        for template in templates:
            made.append(template)
            progress(len(made), len(missing))
    if made:
        face_data.add_templates(store, engine.template_kind, made)
