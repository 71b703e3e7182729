"""The evidence about one face at the desk, and what follows from all of it together."""

from collections import Counter
from dataclasses import replace
from typing import Final

import numpy as np

from facedesk.core.faces.matching.gallery import Gallery
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.faces.vision.face import Floats
from facedesk.core.faces.vision.liveness import HeadTurn

FEWEST_FRAMES: Final = 3
FACING: Final = 0.45
"""A head turned further than this counts towards the turn, but not towards who it is."""
_AGREEMENT: Final = 2 / 3
_LIVE: Final = 0.6
_FAKE: Final = 0.1
_SAME_FACE: Final = 6.5
_SAME_FACE_TURNED: Final = 4.0


class Evidence:
    """No frame is forgotten while the face stays, so waiting for a lucky one gains nothing."""

    def __init__(self, gallery: Gallery, claimed: str | None, time: float) -> None:
        self._gallery, self._claimed = gallery, claimed
        self.began = self.encoded = time
        self.announced: Verdict | None = None
        self._turn = HeadTurn()
        self._latest: Floats | None = None
        self._sum: Floats = np.zeros(gallery.calibration.width, np.float32)
        self._favourites: Counter[str] = Counter()
        self._frames, self._liveness_sum, self._liveness_known = 0, 0.0, True

    def continues_with(self, template: Floats) -> bool:
        """Is this the same face? If not, nothing that was learned so far may pass to it."""
        if self._latest is None:
            return True
        step = self._gallery.score(template, self._latest[None])
        whole = self._gallery.score(template, self._probe()[None]) if self._frames else step
        return whole >= _SAME_FACE or (step >= _SAME_FACE and whole >= _SAME_FACE_TURNED)

    def restart_turn(self) -> None:
        """A turn counts only if the face was followed through it without a break."""
        self._turn = HeadTurn()

    def add(self, template: Floats, yaw: float, liveness: float | None, time: float) -> None:
        """Count one frame: its identity and its liveness always go together."""
        self._latest, self.encoded = template, time
        self._turn.add(yaw, time)
        if abs(yaw) > FACING:
            return
        self.began = self.began if self._frames else time
        self._frames += 1
        self._liveness_sum += liveness or 0
        self._liveness_known &= liveness is not None
        self._favourites.update(c.person for c in self._gallery.rank(template)[:1])
        self._sum += template

    def verdict(self, needs_liveness: bool) -> Verdict | None:
        """Return the verdict if it had to be given now, or None while there are too few frames."""
        if self._frames < FEWEST_FRAMES:
            return None
        verdict = self._gallery.judge(self._probe(), self._claimed)
        liveness = self._liveness_sum / self._frames if self._liveness_known else None
        live = self._turn.done or (liveness is not None and liveness >= _LIVE)
        if needs_liveness and liveness is not None and liveness < _FAKE:
            outcome, reason = Outcome.SPOOF, "This looks like a picture, not a person."
        elif verdict.person is None:
            return verdict
        elif self._favourites[verdict.person] < _AGREEMENT * self._frames:
            outcome, reason = Outcome.AMBIGUOUS, "The frames disagree about who this is."
        elif needs_liveness and not live:
            outcome, reason = Outcome.UNCONFIRMED, "No turn of the head was seen."
        else:
            return verdict
        return replace(verdict, outcome=outcome, reason=reason, person=None)

    def _probe(self) -> Floats:
        """The mean template, whose likeness to anyone is the mean of the frames' likeness."""
        return self._sum / np.float32(self._frames)
