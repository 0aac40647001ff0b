"""Writes PyTorch's outputs on fixed weights, which test_layers.c includes.  To make them again:

scripts/conda.sh torch && build/torch/bin/python tests/learn/torch/outputs.py
"""

import math
from pathlib import Path
from typing import Any

import torch
from torch import nn

ROWS, LENGTH, CHANNELS, HIDDEN = 2, 5, 3, 4


class Numbers:
    """The test's fixed numbers, in turn."""

    def __init__(self) -> None:
        self.used = 0

    def take(self, *shape: int) -> Any:
        first, self.used = self.used, self.used + math.prod(shape)
        return (torch.sin(torch.arange(first, self.used, dtype=torch.float64) ** 2 + 1) / 2).float().reshape(shape)


def bilstm(rows: Any, numbers: Numbers) -> Any:
    lstm = nn.LSTM(CHANNELS, HIDDEN, num_layers=2, bidirectional=True, batch_first=True)
    for layer, width in enumerate([CHANNELS, 2 * HIDDEN]):
        directions = [f"l{layer}", f"l{layer}_reverse"]
        for name in directions:
            getattr(lstm, f"weight_ih_{name}").copy_(numbers.take(width, 4 * HIDDEN).T)
            getattr(lstm, f"weight_hh_{name}").copy_(numbers.take(HIDDEN, 4 * HIDDEN).T)
        for name in directions:
            getattr(lstm, f"bias_ih_{name}").copy_(numbers.take(4 * HIDDEN))
            getattr(lstm, f"bias_hh_{name}").zero_()
    return lstm(rows)[0]


def separable(rows: Any, numbers: Numbers) -> Any:
    taps = numbers.take(3, CHANNELS).T.unsqueeze(1)
    spread = nn.functional.conv1d(rows.mT, taps, padding=1, groups=CHANNELS)
    return nn.functional.conv1d(spread, numbers.take(CHANNELS, HIDDEN).T.unsqueeze(2), numbers.take(HIDDEN)).mT


def standard(rows: Any, numbers: Numbers) -> Any:
    """A convolution at stride 2, batch normalisation as in training, and pooling."""
    kernel = numbers.take(3, CHANNELS, HIDDEN).permute(2, 1, 0)
    maps = nn.functional.conv1d(rows.mT, kernel, numbers.take(HIDDEN), stride=2, padding=1)
    maps = nn.functional.batch_norm(maps, None, None, numbers.take(HIDDEN), numbers.take(HIDDEN), training=True)
    return nn.functional.max_pool1d(maps, 2, ceil_mode=True).mT


def main() -> None:
    lines = [f"/* Written by outputs.py, with PyTorch {torch.__version__}. */"]
    for net in (bilstm, separable, standard):
        with torch.no_grad():
            outputs = net(Numbers().take(ROWS, LENGTH, CHANNELS), Numbers()).reshape(-1, 8)
        lines.append(f"static const float torch_{net.__name__}[] = {{")
        lines += ["    " + " ".join(f"{value:.6f}F," for value in line) for line in outputs.tolist()]
        lines.append("};")
    Path(__file__).with_suffix(".inc").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
