"""rrQNet 55/40 and RCMPM in PyTorch, wired as the library builds them."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

WIDTH = 64


def convolution(inputs: int, outputs: int, kernel: tuple[int, int] = (1, 1)) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, padding=(kernel[0] // 2, kernel[1] // 2))


def batch_norm(channels: int) -> nn.BatchNorm2d:
    return nn.BatchNorm2d(channels, eps=1e-3, momentum=0.01)


class Unit(nn.Sequential):
    """A convolution and the batch norm after it."""

    def __init__(self, inputs: int, outputs: int, kernel: tuple[int, int] = (1, 1)) -> None:
        super().__init__(convolution(inputs, outputs, kernel), batch_norm(outputs))


def fold_batch_norms(network: nn.Module) -> None:
    for unit in [module for module in network.modules() if isinstance(module, Unit)]:
        unit[0], unit[1] = fuse_conv_bn_eval(unit[0], unit[1]), nn.Identity()


class PaperBlock(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.mix = Unit(inputs, WIDTH)
        self.branch = nn.Sequential(
            convolution(WIDTH, WIDTH, (5, 5)),
            nn.ELU(inplace=True),
            batch_norm(WIDTH),
            convolution(WIDTH, WIDTH, (5, 5)),
        )

    def forward(self, x: Tensor) -> Tensor:
        mixed = self.mix(x)
        shortcut = x if x.shape[1] == WIDTH else mixed
        return functional.elu_(self.branch(mixed).add_(shortcut))


class Rrqnet(nn.Module):
    """The maps of a target share its evolutionary module, as they do in the library."""

    def __init__(self) -> None:
        super().__init__()
        self.evolutionary = nn.Sequential(
            Unit(441, WIDTH),
            nn.ELU(inplace=True),
            *(PaperBlock(WIDTH) for _ in range(55)),
            convolution(WIDTH, 1, (3, 3)),
            nn.ReLU(inplace=True),
        )
        self.reconciliation = nn.Sequential(
            PaperBlock(2),
            *(PaperBlock(WIDTH) for _ in range(39)),
            convolution(WIDTH, 1, (3, 3)),
        )

    @staticmethod
    def shapes(length: int, targets: int, maps: int) -> list[tuple[int, ...]]:
        return [(targets, 441, length, length), (targets * maps, 1, length, length)]

    def forward(self, precision: Tensor, candidates: Tensor) -> Tensor:
        shared = self.evolutionary(precision)
        shared = shared.repeat_interleave(len(candidates) // len(precision), dim=0)
        joined = torch.cat([shared, candidates.to(shared.dtype)], dim=1)
        return self.reconciliation(joined.contiguous(memory_format=torch.channels_last))

    @staticmethod
    def probabilities(logits: Tensor) -> Tensor:
        return logits.float().sigmoid()

    @staticmethod
    def loss(logits: Tensor) -> Tensor:
        logits = logits.float()
        return functional.binary_cross_entropy_with_logits(logits, torch.full_like(logits, 0.5))

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=1e-3, fused=True)


class ResidualBlock(nn.Module):
    def __init__(self, width: int, kernel: tuple[int, int]) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            Unit(width, width, kernel), nn.ReLU(inplace=True), Unit(width, width, kernel)
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.branch(x).add_(x).relu_()


class Rcmpm(nn.Module):
    """Like the library, it never builds the tensor of both residues' joined features."""

    def __init__(self) -> None:
        super().__init__()
        self.gcn = nn.ModuleList([convolution(26, 32), convolution(32, 32)])
        self.sequence = nn.Sequential(
            Unit(26, 32), nn.ReLU(inplace=True), *(ResidualBlock(32, (1, 5)) for _ in range(3))
        )
        self.halves = convolution(64, 2 * WIDTH)
        self.entry = convolution(5, WIDTH)
        self.pairs = nn.Sequential(
            *(ResidualBlock(WIDTH, (3, 3)) for _ in range(30)), convolution(WIDTH, 2)
        )

    @staticmethod
    def shapes(length: int, targets: int, _maps: int) -> list[tuple[int, ...]]:
        square = (length, length)
        return [(targets, 26, 1, length), (targets, 1, *square), (targets, 5, *square)]

    def forward(self, residues: Tensor, edges: Tensor, pair_features: Tensor) -> Tensor:
        spread = residues
        for layer in self.gcn:
            spread = layer((spread[:, :, 0] @ edges[:, 0].mT)[:, :, None]).relu_()
        joined = torch.cat([spread, self.sequence(residues)], dim=1)
        first, second = self.halves(joined).chunk(2, dim=1)
        return self.pairs(self.entry(pair_features).add_(first.mT).add_(second))

    @staticmethod
    def probabilities(logits: Tensor) -> Tensor:
        contacts = logits.float().softmax(dim=1)[:, 1]
        return (contacts + contacts.mT) / 2

    @staticmethod
    def loss(logits: Tensor) -> Tensor:
        logits = logits.float()
        return functional.cross_entropy(logits, torch.full_like(logits, 0.5))

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=1e-3, momentum=0.9, fused=True)
