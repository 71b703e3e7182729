"""Every network as a torch module that takes a batch of pictures just as OpenCV holds them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from facedesk.core.faces.networks.catalogue import find_network
from facedesk.core.faces.networks.checkpoints import State, read_state
from facedesk.core.faces.networks.minifasnet import minifasnet
from facedesk.core.faces.networks.resnet29 import ResNet29
from facedesk.core.faces.networks.vgg16 import vgg16
from facedesk.core.system.errors import UserError
from facedesk.core.system.language import tr


class FromPixels(nn.Module):
    """Feeds `body` from N x height x width x 3 BGR bytes. `side` is the size it was trained on."""

    mean: Tensor

    def __init__(
        self,
        body: nn.Module,
        side: int,
        mean: Sequence[float] = (127.5,),
        spread: float = 128,
        wants_rgb: bool = True,
    ) -> None:
        super().__init__()
        self.body, self.side, self.spread = body, side, spread
        # ONNX Runtime subtracts one number or a whole picture far faster than one pixel.
        span = side if len(mean) > 1 else 1
        self.register_buffer("mean", torch.tensor(mean).view(1, -1, 1, 1).repeat(1, 1, span, span))
        if wants_rgb:
            # Swapping the first layer's channels once is cheaper than swapping every picture's.
            first = next(layer for layer in body.modules() if isinstance(layer, nn.Conv2d))
            first.weight = nn.Parameter(first.weight.detach().flip(1))
            self.mean = self.mean.flip(1)

    def normalise(self, pixels: Tensor) -> Tensor:
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.spread

    def forward(self, pixels: Tensor) -> Tensor | tuple[Tensor, ...]:
        outputs: Tensor | tuple[Tensor, ...] = self.body(self.normalise(pixels))
        return outputs


class UnitLength(nn.Module):
    def forward(self, embeddings: Tensor) -> Tensor:
        return functional.normalize(embeddings)


def build(network: str, weights: bytes) -> FromPixels:
    """Return a network of the catalogue, ready to run, from the bytes of its weights file."""
    model, _ = find_network(network)
    if network == "resnet29":
        return FromPixels(ResNet29(weights), 150, (122.782, 117.001, 104.298), 256).eval()
    try:
        return _from_state(network, read_state(weights)).eval()
    except Exception as error:
        raise UserError(
            tr("That file does not hold the weights of {}.").format(model.name)
        ) from error


def _from_state(network: str, state: State) -> FromPixels:
    if network.startswith("minifasnet"):
        return FromPixels(minifasnet(state), 80, (0.0,), 1, wants_rgb=False)
    if network == "vgg16":
        layers, mean = vgg16(state)
        return FromPixels(nn.Sequential(*layers, UnitLength()), 224, mean, 1)
    if network == "edgeface":
        from facedesk.core.faces.networks.edgeface import EdgeFace

        return FromPixels(EdgeFace(state), 112, spread=127.5)
    from facenet_pytorch import InceptionResnetV1, ONet, PNet, RNet

    stages = {"pnet": (PNet, 12), "rnet": (RNet, 24), "onet": (ONet, 48)}
    architecture, side = stages.get(network, (InceptionResnetV1, 160))
    body = architecture(pretrained=None)
    body.load_state_dict({k: value for k, value in state.items() if not k.startswith("logits.")})
    return FromPixels(body, side)
