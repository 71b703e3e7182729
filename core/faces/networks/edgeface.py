"""EdgeFace-XS, which is timm's EdgeNeXt with 512 outputs."""

from typing import Any

import timm
from torch import Tensor, nn
from torch.nn import functional

from facedesk.core.faces.networks.checkpoints import State


class EdgeFace(nn.Module):
    """Maps a normalised 112x112 RGB face to 512 numbers of unit length."""

    def __init__(self, state: State) -> None:
        super().__init__()
        edgenext: Any = timm.create_model("edgenext_x_small", num_classes=512)
        edgenext.load_state_dict(_in_floats(state))
        # Each block scales its last layer's output, which that layer can do at no cost.
        for block in (block for stage in edgenext.stages for block in stage.blocks):
            block.mlp.fc2.weight.data *= block.gamma.data[:, None]
            block.mlp.fc2.bias.data *= block.gamma.data
            block.gamma = None
        self.edgenext = edgenext

    def forward(self, x: Tensor) -> Tensor:
        return functional.normalize(self.edgenext(x))


def _in_floats(state: State) -> State:
    """The makers saved each linear layer as a packed pair of 8-bit weight and bias."""
    floats: dict[str, Tensor] = {}
    for key, value in state.items():
        name = key.removeprefix("model.")
        layer = name.removesuffix("._packed_params._packed_params")
        if layer != name:
            floats |= {f"{layer}.weight": value[0].dequantize(), f"{layer}.bias": value[1]}
        elif not name.endswith((".scale", ".zero_point", ".dtype")):
            floats[name] = value
    return floats
