"""The models that FaceDesk knows, as resources/models.toml lists them."""

import tomllib
from dataclasses import dataclass
from typing import Final, Literal

from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr
from facedesk.resources import RESOURCES


@dataclass(frozen=True, slots=True)
class WeightsFile:
    network: str
    name: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Model:
    """One or more networks that are added and used together. models.toml explains each field."""

    name: str
    title: str
    role: Literal["detector", "encoder", "liveness", "lab"]
    terms: str
    files: tuple[WeightsFile, ...]
    package: str = ""
    url: str = ""
    size: int = 0
    recommended: bool = False
    bundled: bool = False
    framing: str = ""
    mirrored: bool = False
    int8: bool = False
    joins: str = ""
    cosine: bool = False
    width: int = 0
    least_gallery: int = 100

    @property
    def built_in(self) -> bool:
        return bool(self.package)


CATALOGUE: Final = {
    name: Model(name, **entry | {"files": tuple(WeightsFile(**file) for file in entry["files"])})
    for name, entry in tomllib.loads((RESOURCES / "models.toml").read_text("utf-8")).items()
}


ANY_ONNX: Final = Model("", "", "encoder", "", (), framing="arcface", cosine=True, width=512)
"""How a user's own ArcFace-style file is run and scored."""


def find_model(name: str) -> Model:
    if name not in CATALOGUE:
        raise UserError(
            tr("There is no model named {name}. Choose from: {catalogue}.").format(
                name=name, catalogue=", ".join(CATALOGUE)
            )
        )
    return CATALOGUE[name]


def find_network(network: str) -> tuple[Model, WeightsFile]:
    """Return the model that a network belongs to, and the file with its weights."""
    return next(
        (m, file) for m in CATALOGUE.values() for file in m.files if file.network == network
    )
