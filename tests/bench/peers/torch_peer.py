"""Times in PyTorch what bench_network times in the library, and prints the same JSON.

On the CPU the modes are fp32 and bf16. On a GPU both are 16-bit: eager, and best, which adds
torch.compile with autotuning and CUDA graphs. All are channels-last, with batch norms folded for
inference and cuDNN's autotuner on, except that the pipeline does not tune for shapes it sees once.
"""

import argparse
import collections
import csv
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy
import torch
import torch_features
from torch import Tensor
from torch_graph import StoredGraph
from torch_networks import Rcmpm, Rrqnet, fold_batch_norms

Network = Rrqnet | Rcmpm | StoredGraph
Result = dict[str, float | str]


def seconds_for(work: Callable[[], object], device: torch.device) -> float:
    start = time.perf_counter()
    work()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - start


def measure(work: Callable[[], object], options: argparse.Namespace) -> Result:
    # CUDA graphs are recorded in the second run, and replayed from the third.
    for _ in range(4 if options.mode == "best" else 1):
        seconds_for(work, options.device)
    times: list[float] = []
    while not times or sum(times) < options.seconds:
        times.append(seconds_for(work, options.device))
    return {"seconds": statistics.median_high(times)}


def parameter_count(network: Network) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def random_inputs(network: Network, options: argparse.Namespace) -> list[Tensor]:
    if isinstance(network, StoredGraph):
        return [x.to(options.device) for x in network.inputs]
    shapes = network.shapes(options.length, options.targets, options.maps)
    return [
        torch.empty(shape, device=options.device, memory_format=torch.channels_last).uniform_(-1, 1)
        / (options.length if shape[1] == 1 else 1)
        for shape in shapes
    ]


def compiled(function: Callable[..., Tensor], mode: str) -> Callable[..., Tensor]:
    return torch.compile(function, mode="max-autotune") if mode == "best" else function


def predictor(network: Network, options: argparse.Namespace) -> Callable[..., Tensor]:
    kind = {"fp32": torch.float32, "bf16": torch.bfloat16}.get(options.mode, torch.float16)
    fold_batch_norms(network.eval())
    network.to(options.device, kind, memory_format=torch.channels_last).requires_grad_(False)
    return compiled(
        lambda *inputs: network.probabilities(network(*(x.to(kind) for x in inputs))), options.mode
    )


def infer(network: Network, options: argparse.Namespace) -> Result:
    parameters = parameter_count(network)
    predict = predictor(network, options)
    inputs = random_inputs(network, options)
    outputs: collections.deque[Tensor] = collections.deque(maxlen=1)
    with torch.inference_mode():
        result = measure(lambda: outputs.append(predict(*inputs).cpu()), options)
    return result | {"parameters": parameters, "check": outputs[-1].mean().item()}


def train(network: Network, options: argparse.Namespace) -> Result:
    network.to(options.device, memory_format=torch.channels_last)
    optimiser = network.optimiser()
    inputs = random_inputs(network, options)

    def forward(*batch: Tensor) -> Tensor:
        with torch.autocast(options.device.type, torch.bfloat16, enabled=options.mode != "fp32"):
            return network.loss(network(*batch))

    loss = compiled(forward, options.mode)

    def step() -> None:
        optimiser.zero_grad()
        loss(*inputs).backward()
        optimiser.step()

    return measure(step, options) | {"parameters": parameter_count(network)}


def precision(options: argparse.Namespace) -> Result:
    states = torch_features.read_states(options.file)
    checks = []

    def work() -> None:
        matrix = torch_features.precision_matrix(states.to(options.device))
        checks.append(matrix[0, :, 0, 1].square().sum().item())

    return measure(work, options) | {"check": checks[-1]}


def plmdca(options: argparse.Namespace) -> Result:
    states = torch_features.read_states(options.file)
    values = []

    def work() -> None:
        values.append(torch_features.plmdca(states.to(options.device), options.objective))

    return measure(work, options) | {"objective": values[-1]}


def score_target(
    row: dict[str, str], predict: Callable[..., Tensor], options: argparse.Namespace
) -> None:
    folder = options.file.parent
    states = torch_features.read_states(folder / row["msa"]).to(options.device)
    length = states.shape[1]
    # The benchmark's maps hold their top L pairs only.
    maps = [
        numpy.loadtxt(folder / name, dtype=int, usecols=(0, 1)).T - 1
        for name in row["contacts"].split(",")
    ]
    candidates = torch.zeros(len(maps), 1, length, length)
    for candidate, (i, j) in zip(candidates, maps, strict=True):
        candidate[0, i, j] = candidate[0, j, i] = 1
    outputs = predict(torch_features.precision_matrix(states), candidates.to(options.device)).cpu()
    confidences = [
        ((output[0, i, j] + output[0, j, i]) / 2).tolist()
        for output, (i, j) in zip(outputs, maps, strict=True)
    ]
    (folder / f"{row['id']}.peer.json").write_text(json.dumps(confidences))


def pipeline(options: argparse.Namespace) -> Result:
    torch.backends.cudnn.benchmark = False
    predict = predictor(Rrqnet(), options)

    def work() -> None:
        for row in csv.DictReader(options.file.read_text().splitlines(), delimiter="\t"):
            score_target(row, predict, options)

    with torch.inference_mode():
        return {"seconds": seconds_for(work, options.device)}


def matrix_rate(options: argparse.Namespace) -> Result:
    order = 8192
    left, right = torch.randn(2, order, order, device=options.device, dtype=torch.float16)
    seconds = float(measure(lambda: [left @ right for _ in range(10)], options)["seconds"])
    return {"flops": 20 * order**3 / seconds, "card": torch.cuda.get_device_name(options.device)}


WORKS: dict[str, Callable[[argparse.Namespace], Result]] = {
    "score": lambda options: infer(Rrqnet(), options),
    "refine": lambda options: infer(Rcmpm(), options),
    "train-rrqnet": lambda options: train(Rrqnet(), options),
    "train-rcmpm": lambda options: train(Rcmpm(), options),
    "shipped-score": lambda options: infer(StoredGraph(options.file), options),
    "shipped-refine": lambda options: infer(StoredGraph(options.file), options),
    "shipped-train-rrqnet": lambda options: train(StoredGraph(options.file), options),
    "shipped-train-rcmpm": lambda options: train(StoredGraph(options.file), options),
    "precision": precision,
    "plmdca": plmdca,
    "pipeline": pipeline,
    "matrix-rate": matrix_rate,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=WORKS)
    parser.add_argument("--mode", choices=["fp32", "bf16", "eager", "best"], default="fp32")
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--length", type=int, default=64)
    parser.add_argument("--targets", type=int, default=1)
    parser.add_argument("--maps", type=int, default=1)
    parser.add_argument("--file", type=Path)
    parser.add_argument("--objective", type=float)
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()

    torch.manual_seed(1)
    torch.set_flush_denormal(True)
    torch.set_num_threads(options.threads)
    torch.backends.cudnn.benchmark = True
    result = WORKS[options.work](options)
    if options.device.type == "cuda":
        result["device_bytes"] = torch.cuda.max_memory_allocated(options.device)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
