"""Export today's kinds of policy from PyTorch, as users do: torch_models.py FOLDER"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn


def robot() -> nn.Module:
    """The usual actor of a legged robot."""
    hidden = (nn.Linear(480, 512), nn.Linear(512, 256), nn.Linear(256, 128))
    layers = (part for each in hidden for part in (each, nn.ELU()))
    return nn.Sequential(*layers, nn.Linear(128, 29))


class Transformer(nn.Module):  # type: ignore[misc]
    """Three layers over the last 32 observations."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.head = nn.Linear(48, 128), nn.Linear(128, 12)
        self.places = nn.Parameter(torch.randn(32, 128))
        options = {"activation": "gelu", "batch_first": True, "norm_first": True}
        layers = (nn.TransformerEncoderLayer(128, 4, 256, 0.0, **options) for _ in range(3))
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layers(self.embed(x) + self.places).mean(1))


class Block(nn.Module):  # type: ignore[misc]
    """Two convolutions, of which the first is scaled and shifted by the condition."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = (
            nn.Sequential(nn.Conv1d(n, outputs, 5, padding=2), nn.GroupNorm(8, outputs), nn.Mish())
            for n in (inputs, outputs)
        )
        self.film, self.skip = nn.Linear(64, 2 * outputs), nn.Conv1d(inputs, outputs, 1)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.film(condition)[:, :, None].chunk(2, 1)
        return self.second(self.first(x) * scale + shift) + self.skip(x)


class Diffusion(nn.Module):  # type: ignore[misc]
    """One denoising step of a U-Net over 16 future actions."""

    def __init__(self) -> None:
        super().__init__()
        self.condition = nn.Sequential(nn.Linear(32 + 20, 64), nn.Mish())
        self.fine, self.coarse, self.last = Block(7, 64), Block(64, 128), Block(128, 64)
        self.down, self.up = nn.Conv1d(64, 64, 3, 2, 1), nn.ConvTranspose1d(128, 64, 4, 2, 1)
        self.head = nn.Conv1d(64, 7, 1)

    def forward(self, actions: Tensor, obs: Tensor, time: Tensor) -> Tensor:
        angles = time * torch.exp(-0.5 * torch.arange(16))
        condition = self.condition(torch.cat([angles.sin(), angles.cos(), obs], 1))
        fine = self.fine(actions, condition)
        coarse = self.up(self.coarse(self.down(fine), condition))
        return self.head(self.last(torch.cat([coarse, fine], 1), condition))


def separable(inputs: int, outputs: int, stride: int) -> Iterator[nn.Module]:
    yield from (nn.Conv2d(inputs, inputs, 3, stride, 1, groups=inputs), nn.ReLU6())
    yield from (nn.Conv2d(inputs, outputs, 1), nn.ReLU6())


def mobilenet() -> nn.Module:
    """Depthwise-separable blocks on a 96x96 camera image."""
    blocks = (16, 32, 1), (32, 64, 2), (64, 64, 1), (64, 128, 2), (128, 128, 1), (128, 128, 2)
    body = (layer for block in blocks for layer in separable(*block))
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, 6)
    return nn.Sequential(nn.Conv2d(3, 16, 3, 2, 1), nn.ReLU6(), *body, *head)


def halve(source: Path, target: Path) -> None:
    """Weights stored as float16 and cast back, as tools that shrink a file leave them."""
    model = onnx.load(source)
    for weight in model.graph.initializer:
        stored = f"{weight.name}.half"
        cast = onnx.helper.make_node("Cast", [stored], [weight.name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, cast)
        numbers = onnx.numpy_helper.to_array(weight).astype("float16")
        weight.CopyFrom(onnx.numpy_helper.from_array(numbers, stored))
    onnx.save(model, target)


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.backends.mha.set_fastpath_enabled(False)
    models: dict[str, tuple[nn.Module, list[tuple[int, ...]]]] = {
        "robot": (robot(), [(480,)]),
        "transformer": (Transformer(), [(32, 48)]),
        "diffusion": (Diffusion(), [(7, 16), (20,), (1,)]),
        "mobilenet": (mobilenet(), [(3, 96, 96)]),
    }
    for name, (module, shapes) in models.items():
        inputs = tuple(torch.randn(1, *shape) for shape in shapes)
        path = folder / f"{name}.onnx"
        torch.onnx.export(module.eval(), inputs, path, external_data=False, verbose=False)
    halve(folder / "robot.onnx", folder / "robot-float16.onnx")
    plain = onnx.load(folder / "robot.onnx")
    del plain.graph.value_info[:]
    quantize_dynamic(plain, folder / "robot-int8.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
