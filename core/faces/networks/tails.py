"""An encoder cut in two: a trunk that stays frozen, and a tail that can be trained."""

from torch import Tensor, nn

from facedesk.core.faces.networks.definitions import FromPixels, UnitLength
from facedesk.core.faces.networks.resnet29 import ResNet29


class Trunk(nn.Module):
    def __init__(self, network: FromPixels, layers: list[nn.Module]) -> None:
        super().__init__()
        self.network, self.layers = network, nn.Sequential(*layers)

    def forward(self, pixels: Tensor) -> Tensor:
        activations: Tensor = self.layers(self.network.normalise(pixels))
        return activations


def cut(network: FromPixels, last_block: bool) -> tuple[Trunk, nn.Sequential]:
    """The tail is the last layer, and the `last_block` before it if that is wanted.

    Both halves share their weights with `network`, so training the tail changes that too.
    """
    trunk, block, last = _layers(network.body)
    if last_block:
        return Trunk(network, trunk), nn.Sequential(*block, *last)
    return Trunk(network, trunk + block), nn.Sequential(*last)


def _layers(body: nn.Module) -> tuple[list[nn.Module], ...]:
    pooling = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    if isinstance(body, ResNet29):
        stem = [body.stem, nn.ReLU(), nn.MaxPool2d(3, 2)]
        return [*stem, *body.blocks[:-1]], [body.blocks[-1], *pooling], [body.last]
    if edgenext := getattr(body, "edgenext", None):
        (*stages, stage), head = edgenext.stages, edgenext.head
        trunk = [edgenext.stem, *stages, stage.downsample, *stage.blocks[:-1]]
        last_block = [stage.blocks[-1], head.global_pool, head.norm, head.flatten]
        return trunk, last_block, [head.fc, UnitLength()]
    layers = list(body.children())
    if isinstance(body, nn.Sequential):  # VGG16
        return layers[:-5], layers[-5:-3], layers[-3:]
    *trunk, block, _pooling, _dropout, linear, norm = layers
    return trunk, [block, *pooling], [linear, norm, UnitLength()]
