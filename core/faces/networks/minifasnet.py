"""Minivision's passive liveness networks, whose pruned widths are read from their weights."""

from torch import Tensor, nn

from facedesk.core.faces.networks.checkpoints import State


def minifasnet(checkpoint: State) -> nn.Module:
    """Return a network from an 80x80 BGR crop, 0 to 255, to three logits; the second is live."""
    state = {name.removeprefix("module."): value for name, value in checkpoint.items()}
    layers: list[nn.Module] = [_unit(state, "conv1", stride=2), _unit(state, "conv2_dw")]
    for entry, stage in (("conv_23", "conv_3"), ("conv_34", "conv_4"), ("conv_45", "conv_5")):
        layers.append(_bottleneck(state, entry, stride=2))
        blocks = sorted({name.split(".")[2] for name in state if name.startswith(f"{stage}.")})
        layers += [Residual(state, f"{stage}.model.{block}") for block in blocks]
    layers += [_unit(state, "conv_6_sep"), _unit(state, "conv_6_dw"), nn.Flatten()]
    layers += [_linear(state, "linear"), _fill(nn.BatchNorm1d(128), state, "bn")]
    return nn.Sequential(*layers, _linear(state, "prob"))


class Residual(nn.Module):
    def __init__(self, state: State, name: str) -> None:
        super().__init__()
        self.branch = _bottleneck(state, name)
        gate = f"{name}.se_module"
        self.gate = None
        if f"{gate}.fc1.weight" in state:
            self.gate = nn.Sequential(
                nn.AdaptiveAvgPool2d(1),
                _normalised(state, f"{gate}.fc1", f"{gate}.bn1"),
                nn.ReLU(),
                _normalised(state, f"{gate}.fc2", f"{gate}.bn2"),
                nn.Sigmoid(),
            )

    def forward(self, x: Tensor) -> Tensor:
        branch: Tensor = self.branch(x)
        return x + (branch if self.gate is None else branch * self.gate(branch))


def _bottleneck(state: State, name: str, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        _unit(state, f"{name}.conv"),
        _unit(state, f"{name}.conv_dw", stride),
        _unit(state, f"{name}.project"),
    )


def _unit(state: State, name: str, stride: int = 1) -> nn.Module:
    unit = _normalised(state, f"{name}.conv", f"{name}.bn", stride)
    if (slopes := state.get(f"{name}.prelu.weight")) is not None:
        unit.append(_fill(nn.PReLU(len(slopes)), state, f"{name}.prelu"))
    return unit


def _normalised(state: State, convolution: str, norm: str, stride: int = 1) -> nn.Sequential:
    outputs, per_group, size, _ = state[f"{convolution}.weight"].shape
    groups = outputs if per_group == 1 else 1
    padding = 1 if size == 3 else 0
    layer = nn.Conv2d(per_group * groups, outputs, size, stride, padding, groups=groups, bias=False)
    return nn.Sequential(
        _fill(layer, state, convolution), _fill(nn.BatchNorm2d(outputs), state, norm)
    )


def _linear(state: State, name: str) -> nn.Module:
    outputs, inputs = state[f"{name}.weight"].shape
    return _fill(nn.Linear(inputs, outputs, bias=False), state, name)


def _fill(layer: nn.Module, state: State, name: str) -> nn.Module:
    layer.load_state_dict({key: state[f"{name}.{key}"] for key in layer.state_dict()})
    return layer
