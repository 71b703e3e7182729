"""Encoders that are not in the catalogue: a user's ONNX files, and those trained here."""

import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Final

from facedesk.core.system.errors import UserError
from facedesk.core.system.files import whole_file
from facedesk.core.system.language import tr

_MANIFEST: Final = "manifest.json"
_NAME: Final = re.compile("[a-z0-9][a-z0-9_-]{0,39}")


@dataclass(frozen=True, slots=True)
class OwnEncoder:
    name: str
    base: str = ""
    """The encoder set that a trained one began as. It runs any network that has no file here."""
    feed: str = ""
    """How an ArcFace-style network takes its pictures."""
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return (
            tr("Trained from {}").format(self.base)
            if self.base
            else tr("ArcFace-style encoder, from a file")
        )


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or name == "auto":
        raise UserError(
            tr(
                "{} cannot be a model's name. Use up to 40 small letters, digits and "
                "hyphens, such as arcface-r50."
            ).format(name)
        )


def name_for(file: Path) -> str:
    """Return a name for an ONNX file that no model of the catalogue has."""
    return "-".join(["onnx", *re.findall("[a-z0-9]+", file.stem.lower())])[:40]


def own_folder(models: Path, name: str) -> Path:
    return models / "own" / name


def is_own(models: Path, name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and (own_folder(models, name) / _MANIFEST).exists()


def own_names(models: Path) -> list[str]:
    return sorted(path.parent.name for path in models.glob(f"own/*/{_MANIFEST}"))


def find_own(models: Path, name: str) -> OwnEncoder:
    try:
        manifest = json.loads((own_folder(models, name) / _MANIFEST).read_bytes())
        return OwnEncoder(**manifest | {"name": name})
    except (OSError, ValueError, TypeError) as error:
        raise _damaged(name) from error


def base_of(models: Path, encoder: str) -> str:
    """Return the encoder set that a trained one began as. Any other is its own base."""
    return (is_own(models, encoder) and find_own(models, encoder).base) or encoder


def read_network(models: Path, encoder: OwnEncoder, network: str) -> bytes:
    path = own_folder(models, encoder.name) / f"{network}.onnx"
    onnx = path.read_bytes() if path.exists() else b""
    if sha256(onnx).hexdigest() != encoder.checksums.get(network):
        raise _damaged(encoder.name)
    return onnx


def save_own(models: Path, encoder: OwnEncoder, networks: Mapping[str, bytes]) -> None:
    """Write the manifest last, so that an encoder exists only once it is whole."""
    checksums = {network: sha256(onnx).hexdigest() for network, onnx in networks.items()}
    files = {f"{network}.onnx": onnx for network, onnx in networks.items()}
    files[_MANIFEST] = json.dumps(asdict(replace(encoder, checksums=checksums))).encode()
    folder = own_folder(models, encoder.name)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with whole_file(folder / name) as draft:
            draft.write_bytes(content)


def delete_own(models: Path, name: str) -> None:
    if (folder := own_folder(models, name)).exists():
        shutil.rmtree(folder)


def _damaged(name: str) -> UserError:
    return UserError(
        tr("The files of the model {} are damaged. Add or train it again.").format(name)
    )
