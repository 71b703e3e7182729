"""Commands that enroll and recognise faces."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facedesk.cli.console import AsJson, emit, invocation, progress_bar, site, tell
from facedesk.core.faces.matching.verdict import Outcome, Verdict
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr

if TYPE_CHECKING:
    from facedesk.core.faces.recogniser import Recogniser

commands = typer.Typer()
Photos = Annotated[list[Path], typer.Argument(help="Photos, or folders searched to any depth.")]
_NOT_JUDGED = (Outcome.UNREADABLE, Outcome.NO_FACE, Outcome.POOR_QUALITY)


@commands.command()
def enroll(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            help="A folder with a sub-folder or a photo for each ID or name; or, with --id, photos."
        ),
    ],
    consent: Annotated[str, typer.Option(help="Where the signed consent is kept.")],
    person_id: Annotated[str | None, typer.Option("--id", help="The one person's ID.")] = None,
    name: Annotated[str | None, typer.Option(help="Their name. The default is the ID.")] = None,
    department: Annotated[str | None, typer.Option(help="Their department.")] = None,
    as_json: AsJson = False,
) -> None:
    """Enroll people from photos, or add photos to people who are enrolled."""
    from facedesk.core.people.photos import enroll_photos, match_to_roster, photos_by_person

    if person_id is not None:
        photos = {person_id: _photos(paths)}
    elif len(paths) == 1 and name is None and not paths[0].is_file():
        photos = photos_by_person(paths[0])
    else:
        raise UserError(tr("Give one folder of people, or say with --id whose photos these are."))
    refused = False
    with _recogniser(context) as recogniser, progress_bar(tr("Enrolling")) as progress:
        photos, unknown = (photos, []) if person_id else match_to_roster(recogniser.store, photos)
        enrolling = enroll_photos(recogniser, photos, consent, progress, name, department)
        for result in chain(unknown, enrolling):
            refused = refused or bool(result.problems)
            for problem in result.problems:
                tell(f"{result.person}: {problem}")
            if result.look_alikes:
                others = ", ".join(result.look_alikes)
                tell(
                    tr("{person}: looks like {others}. The desk will ask them for a PIN.").format(
                        person=result.person, others=others
                    )
                )
            keys = ("person", "shots", "outcome", "problems", "look_alikes")
            text = f"{result.person}\t{result.outcome}\tshots: {result.shots}"
            emit(context, as_json, {key: getattr(result, key) for key in keys}, text)
    raise typer.Exit(int(refused))


@commands.command()
def identify(context: typer.Context, paths: Photos, as_json: AsJson = False) -> None:
    """Say who the main face of each photo is."""
    outcomes = _judge(context, paths, None, as_json)
    raise typer.Exit(int(not outcomes.isdisjoint(_NOT_JUDGED)))


@commands.command()
def verify(
    context: typer.Context,
    person_id: Annotated[str, typer.Argument(metavar="ID")],
    paths: Photos,
    as_json: AsJson = False,
) -> None:
    """Say whether each photo is of this person."""
    raise typer.Exit(int(_judge(context, paths, person_id, as_json) != {Outcome.MATCH}))


@commands.command()
def compare(context: typer.Context, a: Path, b: Path, as_json: AsJson = False) -> None:
    """Say whether two photos are of one person."""
    from facedesk.core.faces.engine import Engine
    from facedesk.core.faces.recogniser import compare_photos
    from facedesk.core.site.settings import load_settings

    folders = invocation(context).folders
    with site(context) as store:
        settings = load_settings(store)
    verdict = compare_photos(Engine(folders.models, settings, tell), settings.strictness, a, b)
    if verdict.outcome is Outcome.UNREADABLE:
        raise UserError(verdict.reason)
    same = verdict.outcome is Outcome.MATCH
    text = tr("same person") if same else tr("no match")
    emit(context, as_json, {"same": same} | _record(verdict), f"{text}\t{_grounds(verdict)}")
    raise typer.Exit(int(not same))


@commands.command()
def replay(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A video file or a folder of frames.")],
    no_liveness: Annotated[bool, typer.Option("--no-liveness", help="Accept stills.")] = False,
    person_id: Annotated[
        str | None, typer.Option("--id", help="Judge as if this ID had been typed first.")
    ] = None,
    rotate: Annotated[
        Literal[0, 90, 180, 270], typer.Option(help="Turn each frame clockwise first.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Show what the desk would decide on a recording. Nothing is recorded."""
    from facedesk.core.faces.pipeline import Pipeline
    from facedesk.core.faces.vision.camera import read_recording

    with _recogniser(context) as recogniser:
        if person_id is None and recogniser.settings.recognition == "id-then-face":
            raise UserError(tr("This site asks for an ID before a face. Give one with --id."))
        pipeline = Pipeline(recogniser, liveness=False if no_liveness else None)
        pipeline.expect(person_id)
        for frame, verdict in pipeline.replay(read_recording(source, rotate)):
            emit(context, as_json, {"frame": frame} | _record(verdict), _line(frame, verdict))


@contextmanager
def _recogniser(context: typer.Context) -> Iterator["Recogniser"]:
    from facedesk.core.faces.recogniser import Recogniser

    folders = invocation(context).folders
    with site(context) as store:
        with progress_bar(tr("Loading faces")) as progress:
            recogniser = Recogniser(store, folders.models, tell, progress)
        yield recogniser


def _photos(paths: list[Path]) -> list[Path]:
    from facedesk.core.faces.vision.images import find_photos

    photos = [photo for path in paths for photo in (find_photos(path) if path.is_dir() else [path])]
    if not photos:
        raise UserError(tr("There are no photos in {}.").format(paths[0]))
    if len(photos) == 1 and not photos[0].exists():
        raise UserError(tr("{} does not exist.").format(photos[0]))
    return photos


def _judge(
    context: typer.Context, paths: list[Path], person_id: str | None, as_json: bool
) -> set[Outcome]:
    photos, outcomes = _photos(paths), set()
    with _recogniser(context) as recogniser:
        for path, verdict in zip(photos, recogniser.judge_photos(photos, person_id), strict=True):
            outcomes.add(verdict.outcome)
            if verdict.outcome is Outcome.UNREADABLE:
                tell(verdict.reason)
            emit(context, as_json, {"file": str(path)} | _record(verdict), _line(path, verdict))
    return outcomes


def _record(verdict: Verdict) -> dict[str, object]:
    return {
        "person": verdict.person,
        "outcome": verdict.outcome,
        "score": None if verdict.score is None else round(verdict.score, 3),
        "threshold": round(verdict.threshold, 3),
        "candidates": [
            {"person": c.person, "score": round(c.score, 3)} for c in verdict.candidates
        ],
        "reason": verdict.reason,
    }


def _line(where: object, verdict: Verdict) -> str:
    return f"{where}\t{verdict.outcome}\t{verdict.person or '-'}\t{_grounds(verdict)}"


def _grounds(verdict: Verdict) -> str:
    if verdict.score is None:
        return verdict.reason
    return tr("score {score}, threshold {threshold}. {reason}").format(
        score=format(verdict.score, ".1f"),
        threshold=format(verdict.threshold, ".1f"),
        reason=verdict.reason,
    )
