"""Options that take a date."""

from datetime import date
from typing import Annotated, Any

import typer

from facedesk.core.records.days import read_date


def day_option(name: str, meaning: str) -> Any:
    return typer.Option(name, parser=read_date, metavar="DATE", help=meaning)


First = Annotated[date, day_option("--from", "The first date, such as 2026-03-01.")]
Last = Annotated[date, day_option("--to", "The last date.")]
