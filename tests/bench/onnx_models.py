"""Write the models of workloads.py as ONNX files with seeded weights: onnx_models.py FOLDER"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

import workloads

Shape = Sequence[int | str]
FLOAT = TensorProto.FLOAT


class Graph:
    """A method that adds a tensor returns its name. The batch dimension is "B"."""

    def __init__(self) -> None:
        self.draw = np.random.default_rng(0)
        self.graph = helper.make_graph([], "policy", [], [])

    def input(self, name: str, dtype: int, shape: Shape) -> str:
        self.graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
        return name

    def output(self, name: str, shape: Shape) -> None:
        self.graph.output.append(helper.make_tensor_value_info(name, FLOAT, shape))

    def constant(self, value: object, dtype: str = "float32") -> str:
        name = f"k{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def weight(self, shape: Shape, fan_in: int) -> str:
        return self.constant(self.draw.standard_normal(shape) / np.sqrt(fan_in))

    def node(self, kind: str, inputs: Sequence[str], outputs: list[str], **attributes: Any) -> None:
        self.graph.node.append(helper.make_node(kind, inputs, outputs, **attributes))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"t{len(self.graph.node)}"
        self.node(kind, inputs, [name], **attributes)
        return name

    def dense(self, x: str, fan_in: int, units: int) -> str:
        return self.op(
            "Gemm", x, self.weight([fan_in, units], fan_in), self.weight([units], fan_in)
        )

    def head(self, x: str, widths: list[int], activation: str) -> None:
        for fan_in, units in pairwise(widths[:-1]):
            x = self.op(activation.capitalize(), self.dense(x, fan_in, units))
        self.output(self.dense(x, *widths[-2:]), ["B", widths[-1]])

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", 17)]
        model = helper.make_model(self.graph, ir_version=8, opset_imports=opsets)
        onnx.checker.check_model(model, full_check=True)
        onnx.save(model, path)


def perceptron(widths: list[int], activation: str, graph: Graph) -> None:
    graph.head(graph.input("x", FLOAT, ["B", widths[0]]), widths, activation)


def many_inputs(graph: Graph) -> None:
    low, high, axis = graph.constant(-1), graph.constant(1), graph.constant([1], "int64")
    columns = []
    for name, factor in workloads.FEATURE_SCALES.items():
        x = graph.op("Cast", graph.input(name, TensorProto.INT64, ["B"]), to=FLOAT)
        x = graph.op("Clip", graph.op("Mul", x, graph.constant(factor)), low, high)
        columns.append(graph.op("Unsqueeze", x, axis))
    graph.head(graph.op("Concat", *columns, axis=1), [len(columns), 80, 40, 2], "relu")


def lstm_step(graph: Graph) -> None:
    axis = graph.constant([0], "int64")
    x = graph.op("Relu", graph.dense(graph.input("x", FLOAT, ["B", 32]), 32, 64))
    state = [graph.input(name, FLOAT, [1, "B", 128]) for name in ("h", "c")]
    weights = [graph.weight(shape, 192) for shape in ([1, 512, 64], [1, 512, 128], [1, 1024])]
    inputs = [graph.op("Unsqueeze", x, axis), *weights, "", *state]
    graph.node("LSTM", inputs, ["", "h1", "c1"], hidden_size=128)
    graph.output(graph.dense(graph.op("Squeeze", "h1", axis), 128, 8), ["B", 8])
    graph.output("h1", [1, "B", 128])
    graph.output("c1", [1, "B", 128])


def atari_cnn(graph: Graph) -> None:
    channels = 4
    x = graph.op("Cast", graph.input("x", TensorProto.UINT8, ["B", 84, 84, channels]), to=FLOAT)
    x = graph.op("Transpose", graph.op("Div", x, graph.constant(255)), perm=[0, 3, 1, 2])
    for filters, size, stride in workloads.ATARI_CONVOLUTIONS:
        fan_in = channels * size * size
        kernel = graph.weight([filters, channels, size, size], fan_in)
        bias = graph.weight([filters], fan_in)
        x = graph.op("Relu", graph.op("Conv", x, kernel, bias, strides=[stride, stride]))
        channels = filters
    graph.head(graph.op("Flatten", x), [3136, 512, 6], "relu")


def chain(length: int, graph: Graph) -> None:
    shape: Shape = ["B", workloads.CHAIN_WIDTH]
    x = graph.input("x", FLOAT, shape)
    for layer in workloads.chain(length):
        kind = layer.pop("type")
        if kind == "affine":
            (kind,) = layer
        operator = {"negate": "Neg", "abs": "Abs", "offset": "Add", "scale": "Mul", "clip": "Clip"}
        x = graph.op(operator[kind], x, *map(graph.constant, layer.values()))
    graph.output(x, shape)


MODELS: dict[str, Callable[[Graph], None]] = {
    "many-inputs": many_inputs,
    "lstm-step": lstm_step,
    "atari-cnn": atari_cnn,
    **{name: partial(perceptron, *shape) for name, shape in workloads.PERCEPTRONS.items()},
    **{f"chain-{length}": partial(chain, length) for length in workloads.CHAIN_LENGTHS},
}


def main(folder: Path) -> None:
    for name, build in MODELS.items():
        graph = Graph()
        build(graph)
        graph.save(folder / f"{name}.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
