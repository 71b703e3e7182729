"""The roster's commands."""

from pathlib import Path
from typing import Annotated

import typer

from facedesk.cli.console import AsJson, emit, site, tell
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

commands = typer.Typer()
people = typer.Typer(help="List, import, export and erase people.", no_args_is_help=True)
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
        }
        state = f"shots: {listed.shots}" if person.active else "deactivated"
        text = f"{person.id:<12} {person.name:<28} {person.department:<16} {state}"
        emit(context, as_json, record, text)
    if not found:
        tell("Nobody found." if search else "Nobody is on the roster yet.")


@people.command("import")
def import_people(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A CSV or Excel file.")],
    columns: Columns = None,
    dates: Dates = None,
    encoding: Encoding = "",
    same: Same = None,
    different: Different = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Add and update people from a roster file."""
    chosen = choices(columns, dates, encoding, same, different)
    with site(context) as store:
        import_file(context, store, "roster", file, chosen, dry_run, yes, as_json)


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
    emit(context, as_json, record, f"Saved everything held about {person_id} as {path}")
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
