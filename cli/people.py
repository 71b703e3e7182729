"""The roster's commands."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.cli.importing import (
    Columns,
    Dates,
    Different,
    DryRun,
    Encoding,
    Same,
    choices,
    import_file,
)
from facedesk.cli.questions import Yes, make_sure
from facedesk.core.system.language import tr

if TYPE_CHECKING:
    from facedesk.core.site.opening import Store

commands = typer.Typer()
people = typer.Typer(help="List, import, merge, export and erase people.", no_args_is_help=True)
commands.add_typer(people, name="people")

PersonId = Annotated[str, typer.Argument(metavar="ID")]


@people.command("list")
def list_people(
    context: typer.Context,
    search: Annotated[str, typer.Option(help="Part of a name, ID or department.")] = "",
    as_json: AsJson = False,
) -> None:
    """List everyone, with their number of shots."""
    from facedesk.core.people.roster import search_people

    with site(context) as store:
        found = search_people(store, search)
    for listed in found:
        person = listed.person
        record = {
            "id": person.id,
            "name": person.name,
            "department": person.department,
            "shots": listed.shots,
            "active": person.active,
            "pin": listed.has_pin,
            "badge": listed.has_badge,
            "language": person.language,
            "payroll_id": person.payroll_id,
            "first_day": person.first_day and str(person.first_day),
            "last_day": person.last_day and str(person.last_day),
            "expected": person.expected and str(person.expected),
        }
        state = tr("shots: {}").format(listed.shots) if person.active else tr("deactivated")
        text = f"{person.id:<12} {person.name:<28} {person.department:<16} {state}"
        emit(context, as_json, record, text)
    if not found:
        tell(tr("Nobody found.") if search else tr("Nobody is on the roster yet."))


@people.command("import")
def import_people(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A CSV or Excel file.")],
    columns: Columns = None,
    dates: Dates = None,
    encoding: Encoding = "",
    same: Same = None,
    different: Different = None,
    check_out: Annotated[
        bool, typer.Option("--check-out", help="Check out whoever is deactivated while on site.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Add and update people from a roster file."""
    chosen = choices(columns, dates, encoding, same, different)
    with site(context) as store:
        import_file(context, store, "roster", file, chosen, dry_run, yes, as_json, check_out)


@people.command()
def merge(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="FROM", help="The ID that goes.")],
    target: Annotated[str, typer.Argument(metavar="INTO", help="The ID that stays.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Even if the faces differ.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make two records of one person into one, with the face and the history of both."""
    from facedesk.core.people.merging import merge_people

    with site(context) as store:
        _check_faces(context, store, source, target, yes)
        person = merge_people(store, source, target)
    text = tr("{} is merged into {}, {}.").format(source, person.id, person.name)
    emit(context, as_json, {"from": source, "person": person.id, "name": person.name}, text)


@people.command("change-id")
def change_id(
    context: typer.Context, old: str, new: str, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Give a person another ID. Their face, PIN, badge and history follow."""
    from facedesk.core.people import merging

    with site(context) as store:
        person = merging.change_id(store, old, new)
    text = tr("{} now has the ID {}.").format(person.name, person.id)
    emit(context, as_json, {"from": old, "person": person.id, "name": person.name}, text)


@people.command("move-face")
def move_face(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="FROM", help="The ID that has it by mistake.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="The ID of the face's owner.")],
    consent: Annotated[str, typer.Option(help="Where the owner's signed consent is kept.")] = "",
    no_punches: Annotated[
        bool, typer.Option("--no-punches", help="Leave the punches that the face made.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Even if the faces differ.")] = False,
    as_json: AsJson = False,
) -> None:
    """Move a face that was enrolled under the wrong person."""
    from facedesk.core.people import merging

    with site(context) as store:
        _check_faces(context, store, source, target, yes)
        moved = merging.move_face(store, source, target, consent, datetime.now(UTC), not no_punches)
    record = {"from": source, "person": target, "shots": moved.shots, "punches": moved.punches}
    text = tr("Moved to {}. Shots: {}, punches: {}.").format(target, moved.shots, moved.punches)
    emit(context, as_json, record, text)


@people.command()
def pins(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", help="The PDF file of slips to write.")],
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="By default, all with no PIN.")
    ] = None,
    department: Annotated[str | None, typer.Option(help="Only this department.")] = None,
    as_json: AsJson = False,
) -> None:
    """Give people new PINs, as slips to print and hand out."""
    from facedesk.core.people import slips
    from facedesk.core.people.roster import get_person

    with site(context) as store, progress_bar(tr("Making PINs")) as progress:
        chosen = [get_person(store, one) for one in dict.fromkeys(ids or ())]
        made = slips.make_slips(store, chosen or slips.without_pin(store, department), progress)
        invocation(context).screen.write_pdf(made.html, output)
        slips.give_pins(store, made)
    text = tr("New PINs: {}. Print {}, and then delete it.").format(len(made.digests), output)
    emit(context, as_json, {"file": str(output), "people": len(made.digests)}, text)


def _check_faces(context: typer.Context, store: "Store", one: str, other: str, yes: bool) -> None:
    from facedesk.core.people.merging import faces_differ

    if not yes and faces_differ(store, invocation(context).folders.models, one, other):
        warning = tr("The faces of {} and {} do not match. Both would check in as {}.")
        tell(warning.format(one, other, other))
        make_sure(yes, tr("Are they one person all the same?"))


@people.command()
def export(
    context: typer.Context,
    person_id: PersonId,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, facedesk-ID.zip here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save everything held about a person as a ZIP file."""
    from facedesk.core.privacy.export import export_name, export_person

    path = output or Path(export_name(person_id))
    with site(context) as store:
        exported = export_person(store, person_id, path)
    record = {"person": person_id, "file": str(path), **exported.records}
    text = tr("Saved everything held about {} as {}").format(person_id, path)
    emit(context, as_json, record, text)
    if exported.warning:
        tell(exported.warning)
        raise typer.Exit(1)


@people.command()
def erase(
    context: typer.Context,
    person_id: PersonId,
    face_only: Annotated[
        bool, typer.Option("--face-only", help="Keep their time records, PIN and badge.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase a person for good, from the backups too, and print a receipt."""
    from facedesk.core.privacy.documents import receipt_text
    from facedesk.core.privacy.erasure import erase_face, erase_person, find_erasable

    with site(context) as store:
        person = find_erasable(store, person_id)
        if face_only:
            question = tr("Erase the face data of {} for good?")
        else:
            question = tr("Erase the face data, details and time records of {} for good?")
        make_sure(yes, question.format(f"{person.name} ({person.id})"))
        receipt = (erase_face if face_only else erase_person)(store, person.id)
        record = {
            "person": receipt.person_id,
            "receipt": receipt.number,
            "time": receipt.time.isoformat(),
            "scope": receipt.scope,
            "shots": receipt.shots,
            "backups": receipt.backups,
            "remaining": receipt.remaining,
            "unconfirmed_desks": receipt.unconfirmed_desks,
        }
        emit(context, as_json, record, receipt_text(store, receipt))
