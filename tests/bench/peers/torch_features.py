"""Sequence weights, the precision matrix and plmDCA in PyTorch, all in float32."""

import contextlib
import math
from pathlib import Path

import numpy
import torch
from torch import Tensor
from torch.nn import functional

LETTERS = b"-ACDEFGHIKLMNPQRSTVWY"
STATES = len(LETTERS)


def read_states(path: Path) -> Tensor:
    rows = path.read_bytes().split()
    codes = bytearray(b"".join(rows).translate(bytes.maketrans(LETTERS, bytes(range(STATES)))))
    return torch.from_numpy(numpy.frombuffer(codes, numpy.uint8).reshape(len(rows), -1))


def weighted_rows(states: Tensor) -> tuple[Tensor, Tensor]:
    """The one-hot rows, [N, 21 L], and their weights."""
    rows = functional.one_hot(states.long(), STATES).flatten(1).float()
    # Float16 counts exactly up to 2,048, and uses the tensor cores.
    counted = rows.half() if rows.is_cuda and states.shape[1] <= 2048 else rows
    most = states.shape[1] * 8 // 10
    neighbours = torch.cat([(part @ counted.T > most).sum(1) for part in counted.split(4096)])
    return rows, 1 / neighbours


def precision_matrix(states: Tensor) -> Tensor:
    """[1, 441, L, L], channels last."""
    length = states.shape[1]
    rows, weights = weighted_rows(states)
    total = weights.sum() + STATES
    singles = (weights @ rows + 1) / total
    covariance = ((rows.T * weights) @ rows + 1 / STATES) / total - singles.outer(singles)
    covariance.view(length, STATES, length, STATES).diagonal(dim1=0, dim2=2).zero_()
    covariance.diagonal().copy_(singles * (1 - singles))
    values, vectors = torch.linalg.eigh(covariance)
    values = values.clamp(min=0)
    spectrum = 2 / (values + (values * values + 8 * math.exp(-6)).sqrt())
    blocks = ((vectors * spectrum) @ vectors.T).view(length, STATES, length, STATES)
    return blocks.permute(0, 2, 1, 3).reshape(1, length, length, -1).permute(0, 3, 1, 2)


def plmdca(states: Tensor, goal: float) -> float:
    """Runs L-BFGS until the objective is down to `goal`, and returns the last value."""
    depth, length = states.shape
    rows, weights = weighted_rows(states)
    labels = states.long().flatten()
    column = torch.arange(length * STATES, device=states.device) // STATES
    earlier = column[:, None] < column
    start = (weights @ rows + 0.05).log().view(length, STATES)
    fields = (start - start.mean(1, keepdim=True)).flatten().requires_grad_()
    couplings = torch.zeros(earlier.shape, device=states.device, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [fields, couplings], max_iter=1000, history_size=5, line_search_fn="strong_wolfe"
    )
    values = []

    def objective() -> Tensor:
        optimiser.zero_grad()
        upper = couplings * earlier
        logits = torch.addmm(fields, rows, upper + upper.T).view(-1, STATES)
        losses = functional.cross_entropy(logits, labels, reduction="none").view(depth, length)
        penalty = 0.01 * fields.square().sum() + 0.2 * (length - 1) * upper.square().sum()
        value = weights @ losses.sum(1) + penalty
        values.append(value.item())
        if values[-1] <= goal:
            raise StopIteration
        value.backward()
        return value

    with contextlib.suppress(StopIteration):
        optimiser.step(objective)
    return min(values)
