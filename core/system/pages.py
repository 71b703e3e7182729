"""HTML for paper. Every cell is escaped, so that users' text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import cycle
from typing import Final

_STYLE: Final = """
h1 { font-size: 20pt; margin: 0 }
p { color: #5a6479; margin: 2px 0 }
table { font-size: 9pt }
th.title { background: white; font-size: 12pt; padding-top: 16px }
th { background: #e8edfd }
"""

_RIGHT: Final = frozenset({"Hours", "h:mm", "Days", "Late", "Absent", "To check"})


def page(title: str, facts: Iterable[str], parts: Iterable[str]) -> str:
    subtitle = escape(" · ".join(filter(None, facts)))
    return (
        f"<html><head><title>{title}</title><style>{_STYLE}</style></head>"
        f"<body><h1>{title}</h1><p>{subtitle}</p>{''.join(parts)}</body></html>"
    )


def table(title: str, widths: Mapping[str, int], rows: Iterable[Sequence[object]]) -> str:
    sides = ["right" if heading in _RIGHT else "left" for heading in widths]
    head = "".join(
        f'<th align="{side}" width="{width}%">{heading}</th>'
        for side, (heading, width) in zip(sides, widths.items(), strict=True)
    )
    # Stripes, because Qt takes three times as long to lay out ruled cells.
    body = "".join(
        f"<tr{stripe}>{''.join(map(_cell, sides, row))}</tr>"
        for stripe, row in zip(cycle(("", ' bgcolor="#f3f5f9"')), rows)
    )
    # In the head, the title is repeated on each page that the table runs on to.
    caption = f'<th class="title" align="left" colspan="{len(widths)}">{escape(title)}</th>'
    return (
        '<table width="100%" cellspacing="0" cellpadding="4">'
        f"<thead><tr>{caption}</tr><tr>{head}</tr></thead>{body}</table>"
    )


def _cell(side: str, value: object) -> str:
    return f'<td align="{side}">{escape(str(value))}</td>'
