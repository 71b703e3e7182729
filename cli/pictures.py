"""Listing the pictures that the desk refused."""

from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from facedesk.cli.console import AsJson, emit, site, tell
from facedesk.core.checkin.refused_pictures import DAYS, refused_pictures
from facedesk.core.site.settings import load_settings
from facedesk.core.system.language import show_moment, trn

commands = typer.Typer()


@commands.command("refused-pictures")
def list_refused(
    context: typer.Context,
    days: Annotated[int, typer.Option(min=1, max=3660, help="How far back to look.")] = DAYS,
    as_json: AsJson = False,
) -> None:
    """Show when the desk refused a picture of a face. No image or name is kept."""
    with site(context, existing=True) as store:
        zone = ZoneInfo(load_settings(store).timezone)
        found = refused_pictures(store, datetime.now(UTC), days)
    for each in found:
        time = each.time.astimezone(zone)
        record = {"time": time.isoformat(), "door": each.door, "count": each.count}
        emit(context, as_json, record, f"{show_moment(time)}\t{each.count}\t{each.door}".rstrip())
    total = sum(each.count for each in found)
    tell(trn("{} picture was refused.", "{} pictures were refused.", total).format(total))
