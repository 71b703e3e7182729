"""VGG16 up to its second full layer, from ImageNet's weights or VGG-Face's."""

from typing import Final

import torch
from torch import Tensor, nn

from facedesk.core.faces.networks.checkpoints import State

_BLOCKS: Final = (2, 2, 3, 3, 3)
_IMAGENET_LAYERS: Final = [
    *(f"features.{n}" for n in (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)),
    *("pre_logits.fc1", "pre_logits.fc2"),
]
_FACE_LAYERS: Final = [
    *(f"conv{block}_{n + 1}" for block, size in enumerate(_BLOCKS, 1) for n in range(size)),
    *("fc6", "fc7"),
]
_IMAGENET_MEAN: Final = (123.675, 116.28, 103.53)
_IMAGENET_SPREAD: Final = (58.395, 57.12, 57.375)
_FACE_MEAN: Final = (129.1863, 104.7624, 93.594)


def vgg16(state: State) -> tuple[list[nn.Module], tuple[float, float, float]]:
    """Return the layers, and the mean to take from the RGB bytes that they are fed."""
    of_faces = "conv1_1.weight" in state
    names = _FACE_LAYERS if of_faces else _IMAGENET_LAYERS
    values = [(state[f"{name}.weight"], state[f"{name}.bias"]) for name in names]
    if not of_faces:
        values[0] = (values[0][0] / torch.tensor(_IMAGENET_SPREAD).view(3, 1, 1), values[0][1])
    layers: list[nn.Module] = []
    for size in _BLOCKS:
        for weight, bias in (values.pop(0) for _ in range(size)):
            empty = nn.Conv2d(weight.shape[1], len(weight), 3, padding=1, device="meta")
            layers += [_filled(empty, weight, bias), nn.ReLU()]
        layers.append(nn.MaxPool2d(2))
    layers.append(nn.Flatten())
    for weight, bias in values:
        full = nn.Linear(weight[0].numel(), len(weight), device="meta")
        layers += [_filled(full, weight.flatten(1), bias), nn.ReLU()]
    return layers, _FACE_MEAN if of_faces else _IMAGENET_MEAN


def _filled(layer: nn.Module, weight: Tensor, bias: Tensor) -> nn.Module:
    layer.load_state_dict({"weight": weight, "bias": bias}, assign=True)
    return layer
