"""An evaluation in words: for the terminal, and as one HTML page that needs nothing else."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Final

from facedesk.core.lab.charts import INKS, Canvas, one_shot_chart, roc_chart, score_chart
from facedesk.core.lab.evaluation import Evaluation
from facedesk.core.lab.sampling import TRIALS
from facedesk.core.system.files import whole_file
from facedesk.resources import RESOURCES

_MOST_PROBLEMS: Final = 50
_OPEN_SET: Final = ("Enrolled", "Strictness", "Right name", "Wrong name", "Strangers named")
_NO_OPEN_SET: Final = "Too few photos are good enough to enroll, so no names were tried."


def percent(share: float, digits: int = 1) -> str:
    """Nothing is rounded up to all, or down to none."""
    least = 10.0 ** -(digits + 2)
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, least), 1 - least):.{digits}%}"


def summary(evaluation: Evaluation) -> str:
    figures = [*_headline(evaluation), *_true_accepts(evaluation, "True accepts at {} false")]
    lines = [f"{evaluation.name}: {_scope(evaluation)}", "", *_aligned(figures), ""]
    rows = _open_set(evaluation)
    lines += _aligned([_OPEN_SET, *rows]) if rows else [_NO_OPEN_SET]
    return "\n".join([*lines, "", _independence(evaluation)])


def save_report(evaluation: Evaluation, path: Path) -> None:
    page = report_html(evaluation)
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def report_html(evaluation: Evaluation) -> str:
    inks = {ink: f"var(--{ink})" for ink in INKS}
    wide, half, metrics = Canvas(900, 280, inks), Canvas(420, 250, inks), evaluation.metrics
    rows = _open_set(evaluation)
    one_shot = [(str(ways), percent(metrics.one_shot[ways])) for ways in (2, 5, 10, 20)]
    pairs = f"{len(metrics.same):,} pairs of one person and {len(metrics.different):,} of two"
    template = Template((RESOURCES / "report.html").read_text(encoding="utf-8"))
    return template.substitute(
        name=escape(evaluation.name),
        scope=escape(_scope(evaluation)),
        figures="".join(
            f"<div><dt>{caption}</dt><dd>{figure}</dd></div>"
            for caption, figure in _headline(evaluation)
        ),
        open_set=_table(_OPEN_SET, rows) if rows else f"<p>{_NO_OPEN_SET}</p>",
        pairs=pairs + (", as listed" if evaluation.listed_pairs else ""),
        scores=score_chart(
            wide, evaluation, "Score", "Different people", "Same person", "Threshold"
        ),
        roc=roc_chart(half, evaluation, "False accepts"),
        true_accepts=_table(("False accepts", "True accepts"), _true_accepts(evaluation, "{}")),
        trials=f"{TRIALS:,}",
        one_shot=one_shot_chart(half, evaluation, "N") + _table(("N", "Right"), one_shot),
        problems=_problems(evaluation.problems),
        independence=escape(_independence(evaluation)),
    )


def _scope(evaluation: Evaluation) -> str:
    lost = f" ({len(evaluation.problems):,} with no face)" if evaluation.problems else ""
    return (
        f"{evaluation.people:,} people, {evaluation.photos:,} photos{lost}, "
        f"encoder {evaluation.encoder}, seed {evaluation.seed}"
    )


def _independence(evaluation: Evaluation) -> str:
    fitted = "people whom you chose" if evaluation.own_calibration else "LFW"
    return (
        f"This encoder was calibrated on {fitted}. On those people, it is not an independent test."
    )


def _headline(evaluation: Evaluation) -> list[tuple[str, str]]:
    metrics = evaluation.metrics
    return [
        ("Pair accuracy", percent(metrics.pair_accuracy, 2)),
        ("Equal error rate", percent(metrics.roc.eer, 2)),
        ("Area under the ROC", f"{math.floor(metrics.roc.auc * 1e5) / 1e5:.5f}"),
        ("One-shot, 5-way", percent(metrics.one_shot[5])),
        ("One-shot, 20-way", percent(metrics.one_shot[20])),
    ]


def _true_accepts(evaluation: Evaluation, caption: str) -> list[tuple[str, str]]:
    shares = evaluation.metrics.true_accepts
    return [(caption.format(f"{100 * rate:g}%"), percent(shares[rate])) for rate in shares]


def _open_set(evaluation: Evaluation) -> list[tuple[str, ...]]:
    return [
        (
            f"{line.enrolled:,} from {line.shots} photo{'s' * (line.shots > 1)}",
            f"1 in {line.strictness:,}",
            _share(line.right_name, line.tries, 1),
            _share(line.wrong_name, line.tries, 2),
            _share(line.strangers_named, line.stranger_tries, 2),
        )
        for line in evaluation.open_set
    ]


def _share(count: int, total: int, digits: int) -> str:
    return f"{percent(count / total, digits)} ({count:,}/{total:,})"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def _problems(problems: Sequence[str]) -> str:
    if not problems:
        return ""
    items = "".join(f"<li>{escape(problem)}</li>" for problem in problems[:_MOST_PROBLEMS])
    if len(problems) > _MOST_PROBLEMS:
        items += f"<li>And {len(problems) - _MOST_PROBLEMS:,} more.</li>"
    return f"<section><h2>Photos that gave no face</h2><ul>{items}</ul></section>"
