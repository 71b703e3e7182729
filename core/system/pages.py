"""What goes on paper: HTML, in which users' text is escaped, or plain tables of text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import cycle
from typing import Final, TypeAlias

_STYLE: Final = """
h1 { font-size: 20pt; margin: 0 }
p { color: #5a6479; margin: 2px 0 }
table { font-size: 9pt }
th.title { background: white; font-size: 12pt; padding-top: 16px }
th { background: #e8edfd }
"""


@dataclass(frozen=True, slots=True)
class Sheet:
    """A table that starts a page of its own. It prints far faster than HTML.

    Each column has a heading and a share of the width, which is negative if it is set to the right.
    The rows numbered in `strong` are totals.
    """

    title: str
    facts: Sequence[str]
    columns: Sequence[tuple[str, int]]
    rows: Sequence[Sequence[str]]
    strong: frozenset[int] = frozenset()
    signatures: Sequence[str] = ()


Document: TypeAlias = str | Iterable[Sheet]


def page(title: str, facts: Iterable[str], parts: Iterable[str]) -> str:
    subtitle = escape(" · ".join(filter(None, facts)))
    return (
        f"<html><head><title>{title}</title><style>{_STYLE}</style></head>"
        f"<body><h1>{title}</h1><p>{subtitle}</p>{''.join(parts)}</body></html>"
    )


def table(title: str, widths: Mapping[str, int], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(
        f'<th align="left" width="{width}%">{escape(heading)}</th>'
        for heading, width in widths.items()
    )
    # Stripes, because Qt takes three times as long to lay out ruled cells.
    body = "".join(
        f"<tr{stripe}>{''.join(map(_cell, row))}</tr>"
        for stripe, row in zip(cycle(("", ' bgcolor="#f3f5f9"')), rows)
    )
    # In the head, the title is repeated on each page that the table runs on to.
    caption = f'<th class="title" align="left" colspan="{len(widths)}">{escape(title)}</th>'
    return (
        '<table width="100%" cellspacing="0" cellpadding="4">'
        f"<thead><tr>{caption}</tr><tr>{head}</tr></thead>{body}</table>"
    )


def _cell(value: object) -> str:
    return f"<td>{escape(str(value))}</td>"
