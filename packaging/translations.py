"""Bring resources/languages up to date with the code: uv run packaging/translations.py

Run it after changing any words, fill in the empty entries of the .po files, and run it again to
compile them. Spanish holds every message; the other languages hold what people see at the desk.
"""

import ast
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Final, TypeAlias

from babel.messages import Catalog, mofile, pofile

from facedesk.core.faces.networks.catalogue import CATALOGUE
from facedesk.core.system.language import LANGUAGES

ROOT: Final = Path(__file__).resolve().parents[1]
CATALOGUES: Final = ROOT / "resources" / "languages"
WHOLE_APP: Final = ("es",)
AT_THE_DESK: Final = (
    "core/checkin/",
    "core/faces/evidence.py",
    "core/faces/liveness.py",
    "core/faces/pipeline.py",
    "core/faces/vision/camera_feed.py",
    "core/faces/vision/quality.py",
    "core/people/pins.py",
    "core/people/rate_limit.py",
    "core/privacy/consent.py",
    "core/privacy/notices.py",
    "core/records/text.py",
    "gui/live/card.py",
    "gui/live/checkin.py",
    "gui/live/forms.py",
    "gui/live/lobby.py",
    "gui/live/preview.py",
    "gui/live/page.py",
    "gui/live/questions.py",
    "gui/live/reception.py",
    "gui/live/stage.py",
    "gui/pages/backups/out_of_order.py",
    "gui/shell/sign_in.py",
    "gui/widgets/dialogs.py",
    "gui/widgets/keypad.py",
)

Words: TypeAlias = str | tuple[str, str]


def messages() -> dict[Words, list[str]]:
    """Return each message, or each singular with its plural, and the files that use it."""
    found: dict[Words, list[str]] = {}
    for path in sorted(p for top in ("cli", "core", "gui") for p in (ROOT / top).rglob("*.py")):
        for words in dict.fromkeys(_marked(path)):
            found.setdefault(words, []).append(path.relative_to(ROOT).as_posix())
    for model in CATALOGUE.values():
        for words in (model.title, model.terms):
            found.setdefault(words, []).append("resources/models.toml")
    return found


def updated(language: str, used: dict[Words, list[str]]) -> Catalog:
    """Return a language's catalogue with today's messages, and the translations that it has."""
    path, known = CATALOGUES / f"{language}.po", Catalog()
    if path.exists():
        known = pofile.read_po(BytesIO(path.read_bytes()))
    catalogue = Catalog(
        language,
        project="FaceDesk",
        version="0",
        msgid_bugs_address="none",
        last_translator="machine translation",
        language_team=LANGUAGES[language],
        header_comment="# Machine-made translation.",
        creation_date=known.creation_date,
        revision_date=known.creation_date,
        fuzzy=False,
    )
    for words, files in used.items():
        if language in WHOLE_APP or any(file.startswith(AT_THE_DESK) for file in files):
            old = known.get(words)
            catalogue.add(words, old.string if old else None, [(file, 0) for file in files])
    return catalogue


def compiled(catalogue: Catalog) -> bytes:
    mofile.write_mo(content := BytesIO(), catalogue)
    return content.getvalue()


def untranslated(catalogue: Catalog) -> list[Words]:
    return [m.id for m in catalogue if not (all(m.string) if m.pluralizable else m.string)]


def _marked(path: Path) -> Iterator[Words]:
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call:
            case ast.Call(ast.Name("tr" | "later"), [ast.Constant(str(text))]) if text:
                yield text
            case ast.Call(ast.Name("trn"), [ast.Constant(str(one)), ast.Constant(str(many)), _]):
                yield one, many


def main() -> None:
    used = messages()
    for language in sorted(LANGUAGES.keys() - {"en"}):
        catalogue = updated(language, used)
        with (CATALOGUES / f"{language}.po").open("wb") as source:
            pofile.write_po(source, catalogue, width=100, include_lineno=False)
        (CATALOGUES / f"{language}.mo").write_bytes(compiled(catalogue))
        print(f"{language}: {len(untranslated(catalogue))} of {len(catalogue)} to translate")


if __name__ == "__main__":
    main()
