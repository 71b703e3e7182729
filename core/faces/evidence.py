"""The evidence about who one face at the desk is, and what follows from all of it together."""

from collections import Counter
from dataclasses import replace
from typing import Final

import numpy as np

from facedesk.core.faces.matching.gallery import Gallery
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.vision.face import Floats
from facedesk.core.system.language import tr

FEWEST_FRAMES: Final = 3
FACING: Final = 0.45
"""A head turned further than this counts towards a turn, but not towards who it is."""
_AGREEMENT: Final = 2 / 3
_SAME_FACE: Final = 6.5
_SAME_FACE_TURNED: Final = 4.0


class Evidence:
    """No frame is forgotten while the face stays, so waiting for a lucky one gains nothing."""

    def __init__(self, gallery: Gallery, claimed: str | None, time: float) -> None:
        self._gallery, self.claimed = gallery, claimed
        self.began = time
        self._latest: Floats | None = None
        self._sum: Floats = np.zeros(gallery.calibration.width, np.float32)
        self._favourites: Counter[str] = Counter()
        self._frames = 0

    def continues_with(self, template: Floats) -> bool:
        """Is this the same face? If not, nothing that was learned so far may pass to it."""
        if self._latest is None:
            return True
        step = self._gallery.score(template, self._latest[None])
        whole = self._gallery.score(template, self._probe()[None]) if self._frames else step
        return whole >= _SAME_FACE or (step >= _SAME_FACE and whole >= _SAME_FACE_TURNED)

    def add(self, template: Floats, facing: bool, time: float) -> None:
        self._latest = template
        if facing:
            self.began = self.began if self._frames else time
            self._frames += 1
            self._favourites.update(c.person for c in self._gallery.rank(template)[:1])
            self._sum += template

    def verdict(self) -> Verdict | None:
        """Return the verdict if it had to be given now, or None while there are too few frames."""
        if self._frames < FEWEST_FRAMES:
            return None
        verdict = self._gallery.judge(self._probe(), self.claimed)
        if verdict.person and self._favourites[verdict.person] < _AGREEMENT * self._frames:
            reason = tr("The frames disagree about who this is.")
            return replace(verdict, outcome=Outcome.AMBIGUOUS, reason=reason, person=None)
        return verdict

    def _probe(self) -> Floats:
        """The mean template, whose likeness to anyone is the mean of the frames' likeness."""
        return self._sum / np.float32(self._frames)
