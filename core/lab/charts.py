"""An evaluation's charts, as SVG for the report and for the window alike."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Final

from facedesk.core.faces.matching.calibration import SCORES
from facedesk.core.lab.evaluation import Evaluation
from facedesk.core.system.language import show_number, tr

INKS: Final = ("accent", "edge", "line", "muted", "text")
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 18, 26, 44
_FLOORS: Final = (0.98, 0.96, 0.9, 0.8, 0.6, 0)

Point = tuple[float, float]
"""Across and up, each from 0 to 1 within the axes."""


@dataclass(frozen=True, slots=True)
class Canvas:
    """Its size in pixels, and a colour for each of `INKS`."""

    width: int
    height: int
    inks: Mapping[str, str]

    def place(self, point: Point) -> Point:
        across, up = point
        wide, high = self.width - _LEFT - _RIGHT, self.height - _TOP - _BOTTOM
        return round(_LEFT + across * wide, 1), round(_TOP + (1 - up) * high, 1)

    def line(self, points: Iterable[Point], ink: str, style: str = "stroke-width:1") -> str:
        stroke = f"fill:none;stroke:{self.inks[ink]};stroke-linejoin:round;{style}"
        return f'<polyline points="{self._path(points)}" style="{stroke}"/>'

    def area(self, points: list[Point], ink: str, opacity: float) -> str:
        path = self._path([(points[0][0], 0), *points, (points[-1][0], 0)])
        return f'<polygon points="{path}" style="fill:{self.inks[ink]};fill-opacity:{opacity}"/>'

    def text(self, words: str, at: Point, nudge: Point, anchor: str, ink: str = "muted") -> str:
        x, y = (part + shift for part, shift in zip(self.place(at), nudge, strict=True))
        style = f"fill:{self.inks[ink]};text-anchor:{anchor}"
        return f'<text x="{x:g}" y="{y:g}" style="{style}">{escape(words)}</text>'

    def chart(
        self, axis: str, across: Mapping[float, str], up: Mapping[float, str], *marks: str
    ) -> str:
        """`across` and `up` label places on the axes, and `axis` names the first."""
        parts = [self.line([(0, y), (1, y)], "line") for y in up]
        parts += [self.text(words, (0, y), (-8, 4), "end") for y, words in up.items()]
        parts += [self.text(words, (x, 0), (0, 18), "middle") for x, words in across.items()]
        parts += [*marks, self.text(axis, (0.5, 0), (0, 38), "middle")]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'font-size="12" role="img" aria-label="{escape(axis)}">{"".join(parts)}</svg>'
        )

    def _path(self, points: Iterable[Point]) -> str:
        return " ".join(f"{x:g},{y:g}" for x, y in map(self.place, points))


def score_chart(canvas: Canvas, evaluation: Evaluation, axis: str) -> str:
    """Heights go by the square root, so that the few pairs near the threshold can be seen."""
    edges, shares = (SCORES / SCORES[-1]).tolist(), evaluation.score_shares()
    tallest = max(float(each.max()) for each in shares)
    top = next(share for share in (0.25, 0.5, 1) if share >= tallest)
    same_steps, different_steps = (
        [
            (edge, math.sqrt(share / top))
            for place, share in enumerate(each.tolist())
            for edge in edges[place : place + 2]
        ]
        for each in shares
    )
    bar = evaluation.threshold / SCORES[-1]
    return canvas.chart(
        axis,
        {score / SCORES[-1]: f"{score:g}" for score in SCORES[::4]},
        {math.sqrt(x / top): f"{x:.0%}" for x in (0, 0.01, 0.1, 0.25, 0.5, 1) if x <= top},
        canvas.area(different_steps, "edge", 1),
        canvas.area(same_steps, "accent", 0.3),
        canvas.line(same_steps, "accent", "stroke-width:2"),
        canvas.line([(bar, 0), (bar, 1)], "text", "stroke-width:1.5;stroke-dasharray:5,4"),
        canvas.text(tr("Different people"), (0, 1), (0, -10), "start"),
        canvas.text(tr("Same person"), (1, 1), (0, -10), "end", "accent"),
        canvas.text(
            tr("Threshold {}").format(show_number(evaluation.threshold, 1)),
            (bar, 1),
            (0, -10),
            "middle",
            "text",
        ),
    )


def roc_chart(canvas: Canvas, evaluation: Evaluation, axis: str) -> str:
    outline = evaluation.metrics.outline()
    span = -math.log10(outline[0][0])
    powers = range(0, int(span + 1e-9) + 1, 2 if span > canvas.width / 80 else 1)
    across = {1 - power / span: f"{100 / 10**power:g}%" for power in powers}
    return _curve(canvas, axis, across, [(1 + math.log10(x) / span, y) for x, y in outline])


def one_shot_chart(canvas: Canvas, evaluation: Evaluation, axis: str) -> str:
    shares = evaluation.metrics.one_shot
    places = {ways: (ways - min(shares)) / (max(shares) - min(shares)) for ways in shares}
    across = {places[ways]: str(ways) for ways in (2, 5, 10, 15, 20)}
    return _curve(canvas, axis, across, [(places[ways], shares[ways]) for ways in shares])


def _curve(canvas: Canvas, axis: str, across: Mapping[float, str], shares: list[Point]) -> str:
    """The shares are mostly near 100%, so the axis starts not far below the least of them."""
    floor = next(floor for floor in _FLOORS if floor <= min(share for _, share in shares))
    points = [(x, (share - floor) / (1 - floor)) for x, share in shares]
    up = {step / 4: f"{100 * (floor + (1 - floor) * step / 4):.3g}%" for step in range(5)}
    line = canvas.line(points, "accent", "stroke-width:2.5")
    return canvas.chart(axis, across, up, canvas.area(points, "accent", 0.1), line)
