"""The third-party notices, and the check that nothing in the bundle is under the GPL alone."""

import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path
from typing import Final

from layout import FILES, ROOT, BuildFailed

from facedesk.core.faces.networks.catalogue import Model

_GPL_NAME: Final = re.compile(
    r"virtualkeyboard|x26[45]|xvid|postproc|pillow_heif|libreadline|libgdbm|qt6?(charts|coap"
    r"|datavisualization|graphs|grpc|httpserver|lottie|mqtt|networkauth|qmlcompiler|quick3d"
    r"|quicktimeline|shadertools|waylandcompositor)",
    re.IGNORECASE,
)
# These give away a GPL build of FFmpeg, and GPL encoders that are linked into another file.
_GPL_CONTENT: Final = (b"--enable-gpl", b"x264_encoder_open", b"x265_api_get")
_LIBRARY: Final = re.compile(r"\.(so|dylib|dll|pyd)\b")
_LICENCE_FILE: Final = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Its launcher's licence has an exception that covers any program built with it.
_EXCEPTED: Final = ("pyinstaller",)
_RULE: Final = "=" * 79


def refuse_gpl(bundle: Path) -> None:
    found = [str(path.relative_to(bundle)) for path in bundle.rglob("*") if _is_gpl(path)]
    if found:
        raise BuildFailed(f"The bundle holds GPL code: {', '.join(sorted(found))}.")


def owners(files: Iterable[str]) -> list[Distribution]:
    """Return the installed packages that any of these files came from, in order of name."""
    paths = {Path(file) for file in files}
    found = [
        package
        for package in distributions()
        if any(package.locate_file(file) in paths for file in package.files or ())
    ]
    return sorted(found, key=lambda package: package.name.lower())


def notices(packages: Iterable[Distribution], models: Iterable[Model]) -> str:
    """Return the text of the notices, or fail on a package that is under the GPL alone."""
    listed = {package.name: package for package in packages if package.name != "facedesk"}
    # These two travel as converted weights, whichever of their files are in the bundle.
    for name in ("facenet-pytorch", "face-recognition-models", *_EXCEPTED):
        listed[distribution(name).name] = distribution(name)
    terms = "\n".join(f"{model.name} ({model.title}): {model.terms}" for model in models)
    sections = [
        ("FaceDesk", (ROOT / "LICENSE").read_text("utf-8")),
        ("About these notices", (FILES / "notices.txt").read_text("utf-8")),
        ("Models", terms),
        (f"Python {sys.version.split()[0]}", _python_licence()),
        *map(_section, listed.values()),
        ("The licence of Qt and PySide6", (FILES / "LGPL-3.0.txt").read_text("utf-8")),
    ]
    return "\n".join(f"{_RULE}\n{title}\n{_RULE}\n\n{text.strip()}\n" for title, text in sections)


def _is_gpl(path: Path) -> bool:
    if _GPL_NAME.search(path.name):
        return True
    if path.is_symlink() or not path.is_file() or not _LIBRARY.search(path.name):
        return False
    content = path.read_bytes()
    return any(marker in content for marker in _GPL_CONTENT)


def _section(package: Distribution) -> tuple[str, str]:
    terms = _terms(package)
    only_gpl = all(re.search(r"(?<!L)GPL", choice) for choice in terms.split(" OR "))
    if only_gpl and package.name not in _EXCEPTED:
        raise BuildFailed(f"The bundle holds {package.name}, whose licence is {terms}.")
    return f"{package.name} {package.version}", "\n\n".join([terms, *_licence_texts(package)])


def _terms(package: Distribution) -> str:
    facts = package.metadata.json
    classes = [c.split(" :: ")[-1] for c in facts.get("classifier", ()) if c.startswith("License")]
    stated = facts.get("license_expression") or " OR ".join(classes) or facts.get("license", "")
    return str(stated).partition("\n")[0]


def _licence_texts(package: Distribution) -> Iterator[str]:
    """Yield each text once: wheels often hold the same file in two places."""
    files = [
        file
        for file in package.files or ()
        if (_LICENCE_FILE.search(file.name) or "licenses" in file.parts)
        and file.suffix not in (".py", ".pyc", ".pyi")
    ]
    yield from dict.fromkeys(file.read_binary().decode(errors="replace") for file in files)


def _python_licence() -> str:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return Path(folder, "LICENSE.txt").read_text("utf-8")
