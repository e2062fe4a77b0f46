"""Any graph of the shipped networks' layers in PyTorch, from the file that bench_network writes."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Node = dict[str, Any]
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "identity": lambda x: x,
    "relu": torch.relu_,
    "elu": functional.elu_,
    "sigmoid": torch.sigmoid_,
}


def channels_last(x: Tensor) -> Tensor:
    return x.contiguous(memory_format=torch.channels_last)


def outer_sum(halves: Tensor) -> Tensor:
    first, second = halves.permute(0, 2, 3, 1).chunk(2, dim=3)
    return (first.transpose(1, 2) + second).permute(0, 3, 1, 2)


def gather(x: Tensor, weights: Tensor) -> Tensor:
    return (weights.permute(0, 2, 1, 3) @ x.permute(0, 2, 3, 1)).permute(0, 3, 2, 1)


def triangle(choice: Tensor, x: Tensor, plain_length: int) -> Tensor:
    if 0 < plain_length < x.shape[3]:
        choice = choice * math.log(x.shape[3], plain_length)
    return channels_last(choice.softmax(dim=3) @ x.contiguous())


# Tensors are [N, C, H, W], with their channels last in memory.
LAYERS: dict[str, Callable[..., Tensor]] = {
    "activate": lambda settings, x: ACTIVATIONS[settings["activation"]](x.clone()),
    "add": lambda _, x, y: x + y,
    "concatenate": lambda _, *parts: torch.cat([channels_last(x) for x in parts], dim=1),
    "gather": lambda _, x, weights: gather(x, weights),
    "outer_sum": lambda _, x: outer_sum(x),
    "propagate": lambda _, x, edges: (edges @ x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2),
    "softmax": lambda _, x: x.permute(0, 2, 3, 1).softmax(dim=3).permute(0, 3, 1, 2),
    "symmetrise": lambda _, x: (x + x.mT).mul_(0.5),
    "take_channel": lambda settings, x: x.narrow(1, int(settings["index"]), 1),
    "triangle": lambda settings, choice, x: triangle(
        choice, x, int(settings.get("plain_length", 0))
    ),
}


def convolution(kernel: Tensor, bias: Tensor, dilation: int) -> nn.Conv2d:
    height, width, inputs, outputs = kernel.shape
    padding = (height // 2 * dilation, width // 2 * dilation)
    layer = nn.Conv2d(inputs, outputs, (height, width), padding=padding, dilation=dilation)
    layer.load_state_dict({"weight": kernel.permute(3, 2, 0, 1), "bias": bias})
    return layer


class StoredGraph(nn.Module):
    """It has the library's weights and inputs, and computes only the outputs that it timed."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        import h5py  # The other works need PyTorch alone.

        with h5py.File(path) as file:
            graph, wanted = (json.loads(bytes(file["texts"][n][()])) for n in ("graph", "wanted"))
            arrays = {name: torch.from_numpy(data[()]) for name, data in file["tensors"].items()}
        self.nodes: list[Node] = graph["nodes"]
        self.wanted = [graph["outputs"][name] for name in wanted]
        self.last_reader = dict.fromkeys(self.wanted, len(self.nodes))
        self.convolutions = nn.ModuleDict()
        for index, node in reversed(list(enumerate(self.nodes))):
            for source in node.get("inputs", []) if index in self.last_reader else []:
                self.last_reader.setdefault(source, index)
            if node.get("layer") == "convolution":
                kernel, bias = (arrays[f"graph.{index}.{name}"] for name in ("kernel", "bias"))
                dilation = int(node["settings"]["dilation"])
                self.convolutions[str(index)] = convolution(kernel, bias, dilation)
        self.sources = [index for index, node in enumerate(self.nodes) if "layer" not in node]
        self.inputs = [arrays[self.nodes[k]["name"]].permute(0, 3, 1, 2) for k in self.sources]

    def run_layer(self, index: int, inputs: list[Tensor]) -> Tensor:
        layer, settings = self.nodes[index]["layer"], self.nodes[index]["settings"]
        if layer != "convolution":
            return LAYERS[layer](settings, *inputs)
        x = self.convolutions[str(index)](inputs[0])
        return ACTIVATIONS[settings["activation"]](x.add_(inputs[1]) if inputs[1:] else x)

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        values = dict(zip(self.sources, inputs, strict=True))
        for index, node in enumerate(self.nodes):
            if "layer" in node and index in self.last_reader:
                values[index] = self.run_layer(index, [values[k] for k in node["inputs"]])
                values = {k: x for k, x in values.items() if self.last_reader.get(k, 0) > index}
        return [values[index] for index in self.wanted]

    @staticmethod
    def probabilities(outputs: list[Tensor]) -> Tensor:
        return outputs[0].float()

    @staticmethod
    def loss(outputs: list[Tensor]) -> Tensor:
        def loss_of(logits: Tensor) -> Tensor:
            labels = torch.full_like(logits, 1 / max(logits.shape[1], 2))
            if logits.shape[1] == 1:
                return functional.binary_cross_entropy_with_logits(logits, labels)
            return functional.cross_entropy(logits, labels)

        return torch.stack([loss_of(logits.float()) for logits in outputs]).sum()

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=1e-3, fused=True)
