"""A measured figure, and the table that shows it."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Figure:
    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    @property
    def target(self) -> str:
        if self.at_most is not None:
            return f"at most {self.at_most:g}" + _missed(self.value > self.at_most)
        if self.at_least is not None:
            return f"at least {self.at_least:g}" + _missed(self.value < self.at_least)
        return ""


def _missed(short: bool) -> str:
    return ": **missed**" if short else ""


def show(figures: Iterable[Figure]) -> None:
    """Print a Markdown table, a row as each figure is ready."""
    print("| What | Measured | Target |\n|---|---|---|")
    for figure in figures:
        value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
        print(f"| {figure.what} | {value} {figure.unit} | {figure.target} |", flush=True)
