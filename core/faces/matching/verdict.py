"""What FaceDesk concludes about a face, and why."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    MATCH = "match"
    UNKNOWN = "unknown"
    AMBIGUOUS = "ambiguous"
    SPOOF = "spoof"
    UNCONFIRMED = "unconfirmed"
    NO_FACE = "no_face"
    POOR_QUALITY = "poor_quality"
    UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Candidate:
    person: str
    score: float


@dataclass(frozen=True, slots=True)
class Verdict:
    """`person` is set only with a match. `score` is None when there was nothing to compare."""

    outcome: Outcome
    reason: str
    threshold: float
    score: float | None = None
    person: str | None = None
    candidates: tuple[Candidate, ...] = ()

    @property
    def passed(self) -> tuple[str, ...]:
        """The IDs of the candidates whose scores reached the threshold, even if none was named."""
        return tuple(each.person for each in self.candidates if each.score >= self.threshold)
