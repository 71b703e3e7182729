"""Holidays, leave and pay periods."""

import getpass
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from facedesk.cli.console import AsJson, emit, progress_bar, site, tell
from facedesk.cli.dates import First, Last, day_option
from facedesk.core.records.days import Days, read_date
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

if TYPE_CHECKING:
    from facedesk.core.hours.time_off import Leave
    from facedesk.core.records.period import Period

commands = typer.Typer()
holidays = typer.Typer(help="Public holidays.", no_args_is_help=True)
leave = typer.Typer(help="People's leave.", no_args_is_help=True)
period = typer.Typer(help="Close and reopen pay periods.", no_args_is_help=True)
commands.add_typer(holidays, name="holidays")
commands.add_typer(leave, name="leave")
commands.add_typer(period, name="period")

Day = Annotated[date, typer.Argument(parser=read_date, metavar="DATE")]
Who = Annotated[str, typer.Argument(metavar="ID")]
By = Annotated[str | None, typer.Option(help="Your name. By default, your account's.")]


@holidays.command("add")
def add_holiday(context: typer.Context, day: Day, name: str, as_json: AsJson = False) -> None:
    """Add a holiday. Whoever is expected that day is paid their hours, and is not absent."""
    from facedesk.core.hours.time_off import set_holiday

    with site(context) as store:
        set_holiday(store, day, name)
    _show_holidays(context, as_json, {day: name})


@holidays.command("import")
def import_holidays(
    context: typer.Context,
    place: Annotated[str, typer.Argument(metavar="COUNTRY[-REGION]", help="Such as US or DE-BY.")],
    year: int,
    as_json: AsJson = False,
) -> None:
    """Add a year's public holidays."""
    from facedesk.core.hours.time_off import add_holidays, public_holidays

    with site(context) as store:
        wanted = public_holidays(place, year)
        added = add_holidays(store, wanted)
    _show_holidays(context, as_json, added)
    if left_out := len(wanted) - len(added):
        tell(tr("Left out, because their pay period is closed: {}.").format(left_out))


@holidays.command("list")
def list_holidays(context: typer.Context, as_json: AsJson = False) -> None:
    """List the holidays."""
    from facedesk.core.hours import time_off

    with site(context, existing=True) as store:
        _show_holidays(context, as_json, time_off.holidays(store))


@holidays.command("remove")
def remove_holiday(context: typer.Context, day: Day) -> None:
    """Make a holiday an ordinary day again."""
    from facedesk.core.hours.time_off import set_holiday

    with site(context, existing=True) as store:
        set_holiday(store, day, None)


@leave.command("add")
def add_leave(
    context: typer.Context,
    person: Who,
    first: First,
    last: Last,
    kind: Annotated[str, typer.Option(help="Such as vacation or sick. All but unpaid are paid.")],
    hours: Annotated[
        float | None, typer.Option(help="For each day. By default, the expected hours.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give someone leave on their working days in a range."""
    from facedesk.core.hours import time_off

    with site(context, existing=True) as store:
        for added in time_off.add_leave(store, person, Days(first, last), kind, hours):
            _show_leave(context, as_json, person, added)


@leave.command("list")
def list_leave(context: typer.Context, first: First, last: Last, as_json: AsJson = False) -> None:
    """List everyone's leave in a range."""
    from facedesk.core.hours.time_off import leave_in

    with site(context, existing=True) as store:
        for person, found in leave_in(store, Days(first, last)):
            _show_leave(context, as_json, person.id, found)


@leave.command("remove")
def remove_leave(
    context: typer.Context,
    person: Who,
    first: First,
    last: Last,
    kind: Annotated[str | None, typer.Option(help="Only leave of this kind.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take back someone's leave in a range."""
    from facedesk.core.hours import time_off

    with site(context, existing=True) as store:
        for removed in time_off.remove_leave(store, person, Days(first, last), kind):
            _show_leave(context, as_json, person, removed)


@period.command("close")
def close_period(
    context: typer.Context,
    first: First,
    last: Last,
    by: By = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Close it with exceptions still open.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Freeze a period's figures. Later changes to it become adjustments in the next one."""
    from facedesk.core.hours import periods

    now = datetime.now(UTC)
    with site(context, existing=True) as store:
        with progress_bar(tr("Adding up")) as progress:
            closing = periods.prepare(store, Days(first, last), now, progress)
        if closing.exceptions and not yes:
            message = tr(
                "Nothing was closed. Stays that need checking or are not over: {}. "
                "Settle them, or add --yes to leave them for adjustments."
            )
            raise UserError(message.format(closing.exceptions))
        _show_period(context, as_json, periods.close(store, closing, by or _account(), now))


@period.command("reopen")
def reopen_period(
    context: typer.Context,
    first: Annotated[date | None, day_option("--from", "By default, the latest period.")] = None,
    last: Annotated[date | None, day_option("--to", "The last date.")] = None,
    reason: Annotated[str, typer.Option(help="Why. It is kept with the period.")] = "",
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Open a closed period again, with a reason."""
    from facedesk.core.hours.periods import reopen

    if not reason.strip():
        raise UserError(tr("Say why the period is reopened, with --reason."))
    dates = [day for day in (first, last) if day]
    days = Days(dates[0], dates[-1]) if dates else None
    with site(context, existing=True) as store:
        for reopened in reopen(store, days, by or _account(), reason, datetime.now(UTC)):
            _show_period(context, as_json, reopened)


@period.command("list")
def list_periods(context: typer.Context, as_json: AsJson = False) -> None:
    """List each closing, with who approved it, and who reopened it and why."""
    from facedesk.core.hours.periods import all_periods

    with site(context, existing=True) as store:
        for closed in all_periods(store):
            _show_period(context, as_json, closed)


def _account() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return tr("Command line")


def _show_holidays(context: typer.Context, as_json: bool, days: dict[date, str]) -> None:
    for day, name in days.items():
        emit(context, as_json, {"date": str(day), "name": name}, f"{day}  {name}")


def _show_leave(context: typer.Context, as_json: bool, person_id: str, found: "Leave") -> None:
    hours = round(found.seconds / 3600, 4)
    record = {"person": person_id, "date": str(found.day), "kind": found.kind, "hours": hours}
    emit(context, as_json, record, f"{person_id:<8} {found.day}  {hours:5.2f}  {found.kind}")


def _show_period(context: typer.Context, as_json: bool, closed: "Period") -> None:
    record = {
        "from": str(closed.days.first),
        "to": str(closed.days.last),
        "state": "reopened" if closed.reopened else "closed",
        "approver": closed.approver,
        "time": closed.time.isoformat(timespec="seconds"),
        "reopened_by": closed.author or None,
        "reason": closed.reason or None,
    }
    words = (
        tr("{from} to {to}: reopened by {reopened_by}: {reason}")
        if closed.reopened
        else tr("{from} to {to}: closed, approved by {approver}")
    )
    emit(context, as_json, record, words.format_map(record))
