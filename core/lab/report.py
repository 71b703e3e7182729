"""An evaluation in words: for the terminal, and as one HTML page that needs nothing else."""

import math
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Final

from facedesk.core.faces.matching.encoder import encoder_title
from facedesk.core.lab.charts import INKS, Canvas, one_shot_chart, roc_chart, score_chart
from facedesk.core.lab.evaluation import Evaluation
from facedesk.core.lab.sampling import TRIALS
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import language, later, show_number, tr, trn
from facedesk.resources import RESOURCES

_MOST_PROBLEMS: Final = 50
_NO_OPEN_SET: Final = later("Too few photos are good enough to enroll, so no names were tried.")


def percent(share: float, digits: int = 1) -> str:
    """Nothing is rounded up to all, or down to none."""
    least = 10.0 ** -(digits + 2)
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{show_number(100 * min(max(share, least), 1 - least), digits)}%"


def summary(evaluation: Evaluation) -> str:
    figures = [*_headline(evaluation), *_true_accepts(evaluation, tr("True accepts at {} false"))]
    lines = [f"{evaluation.name}: {_scope(evaluation)}", "", *_aligned(figures), ""]
    lines += _aligned(_open_set(evaluation)) if evaluation.open_set else [tr(_NO_OPEN_SET)]
    return "\n".join([*lines, "", _independence(evaluation)])


def save_report(evaluation: Evaluation, path: Path) -> None:
    page = report_html(evaluation)
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def report_html(evaluation: Evaluation) -> str:
    inks = {ink: f"var(--{ink})" for ink in INKS}
    wide, half, metrics = Canvas(900, 280, inks), Canvas(420, 250, inks), evaluation.metrics
    one_shot = [(str(ways), percent(metrics.one_shot[ways])) for ways in (2, 5, 10, 20)]
    rates = [(tr("False accepts"), tr("True accepts")), *_true_accepts(evaluation, "{}")]
    desk = tr(
        "Each fifth of the people is left out in turn, to play the strangers. The others are "
        "enrolled, and tried with their remaining photos, one at a time. Strictness is the most "
        "strangers that should get a name."
    )
    scores = tr(
        "Of {same} pairs of one person and {different} of two. The further apart the two lie, "
        "the better."
    ).format(same=show_number(len(metrics.same)), different=show_number(len(metrics.different)))
    roc = tr("The share of one person's pairs that pass, as more pairs of two people do.")
    trials = tr("How often the right photo scores highest among N, in {} trials. A tie is a miss.")
    template = Template((RESOURCES / "report.html").read_text(encoding="utf-8"))
    return template.substitute(
        language=language(),
        title=escape(tr("FaceDesk accuracy")),
        name=escape(evaluation.name),
        scope=escape(_scope(evaluation)),
        figures="".join(
            f"<div><dt>{escape(caption)}</dt><dd>{figure}</dd></div>"
            for caption, figure in _headline(evaluation)
        ),
        desk=_section(tr("At the desk"), desk, _table(_open_set(evaluation)))
        if evaluation.open_set
        else _section(tr("At the desk"), tr(_NO_OPEN_SET), ""),
        scores=_section(tr("Scores"), scores, score_chart(wide, evaluation, tr("Score"))),
        roc=_section("ROC", roc, roc_chart(half, evaluation, tr("False accepts")) + _table(rates)),
        one_shot=_section(
            tr("One-shot"),
            trials.format(show_number(TRIALS)),
            one_shot_chart(half, evaluation, "N") + _table([("N", tr("Right")), *one_shot]),
        ),
        problems=_problems(evaluation.problems),
        independence=escape(_independence(evaluation)),
    )


def _section(heading: str, text: str, html: str) -> str:
    return f"<section><h2>{escape(heading)}</h2><p>{escape(text)}</p>{html}</section>"


def _scope(evaluation: Evaluation) -> str:
    text = tr("{people} people, {photos} photos, {encoder}, seed {seed}")
    if evaluation.problems:
        text = tr("{people} people, {photos} photos ({lost} with no face), {encoder}, seed {seed}")
    return text.format(
        people=show_number(evaluation.people),
        photos=show_number(evaluation.photos),
        lost=show_number(len(evaluation.problems)),
        encoder=encoder_title(evaluation.encoder),
        seed=evaluation.seed,
    )


def _independence(evaluation: Evaluation) -> str:
    if evaluation.own_calibration:
        return tr("You calibrated this encoder. On those people, it is not an independent test.")
    return tr("This encoder was calibrated on LFW. On those people, it is not an independent test.")


def _headline(evaluation: Evaluation) -> list[tuple[str, str]]:
    metrics = evaluation.metrics
    return [
        (tr("Pair accuracy"), percent(metrics.pair_accuracy, 2)),
        (tr("Equal error rate"), percent(metrics.roc.eer, 2)),
        (tr("Area under the ROC"), f"{math.floor(metrics.roc.auc * 1e5) / 1e5:.5f}"),
        (tr("One-shot, 5-way"), percent(metrics.one_shot[5])),
        (tr("One-shot, 20-way"), percent(metrics.one_shot[20])),
    ]


def _true_accepts(evaluation: Evaluation, caption: str) -> list[tuple[str, str]]:
    shares = evaluation.metrics.true_accepts
    return [(caption.format(f"{100 * rate:g}%"), percent(shares[rate])) for rate in shares]


def _open_set(evaluation: Evaluation) -> Sequence[tuple[str, ...]]:
    """Return the headings, and then the rows."""
    names = (tr("Right name"), tr("Wrong name"), tr("Strangers named"))
    return [(tr("Enrolled"), tr("Strictness"), *names)] + [
        (
            trn("{people} from {shots} photo", "{people} from {shots} photos", line.shots).format(
                people=show_number(line.enrolled), shots=line.shots
            ),
            tr("1 in {}").format(show_number(line.strictness)),
            _share(line.right_name, line.tries, 1),
            _share(line.wrong_name, line.tries, 2),
            _share(line.strangers_named, line.stranger_tries, 2),
        )
        for line in evaluation.open_set
    ]


def _share(count: int, total: int, digits: int) -> str:
    return f"{percent(count / total, digits)} ({show_number(count)}/{show_number(total)})"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _table(lines: Sequence[Sequence[str]]) -> str:
    headings, *rows = lines

    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def _problems(problems: Sequence[str]) -> str:
    if not problems:
        return ""
    items = "".join(f"<li>{escape(problem)}</li>" for problem in problems[:_MOST_PROBLEMS])
    more = len(problems) - _MOST_PROBLEMS
    text = tr("{} more are not listed.").format(show_number(more)) if more > 0 else ""
    return _section(tr("Photos that gave no face"), text, f"<ul>{items}</ul>")
