"""One progress for a job of several stages."""

from typing import Final

from facedesk.core.system.progress import Progress

_STEPS: Final = 1000


def stages(progress: Progress, *weights: int) -> list[Progress]:
    """Return a progress for each stage, which fills its own weighted part of the whole."""

    def stage(before: int, weight: int) -> Progress:
        return lambda done, total: progress(
            _STEPS * before + _STEPS * weight * done // max(total, 1), _STEPS * sum(weights)
        )

    return [stage(sum(weights[:place]), weight) for place, weight in enumerate(weights)]
