"""Xception and the BiLSTM in PyTorch, layer for layer.  They get their columns embedded free of charge."""

import math
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import nn

CHANNELS = 8  # Of each column's embedding.
BATCH = 256


class Net:
    """Holds the layers that a forward function calls."""

    def __init__(self, layers: list[Any], forward: Callable[[Any], Any], row: tuple[int, ...]) -> None:
        self.layers, self.forward, self.row = nn.ModuleList(layers), forward, row


def xception(columns: int, classes: int, channels_last: bool) -> Net:
    """As images one pixel high, since only those can keep their channels last."""

    def convolution(width: int, out: int, taps: int, stride: int = 1) -> Any:
        return nn.Sequential(nn.Conv2d(width, out, (1, taps), stride, (0, taps // 2), bias=False), nn.BatchNorm2d(out))

    def separable(width: int, out: int) -> Any:
        depthwise = nn.Conv2d(width, width, (1, 3), padding=(0, 1), groups=width, bias=False)
        return nn.Sequential(depthwise, convolution(width, out, 1))

    stem = nn.Sequential(convolution(CHANNELS, 32, 3, 2), nn.ReLU(True), convolution(32, 64, 3), nn.ReLU(True))
    entry = nn.Sequential(separable(64, 128), nn.ReLU(True), separable(128, 128), nn.MaxPool2d((1, 2), ceil_mode=True))
    link = convolution(64, 128, 1, 2)
    middle = [nn.Sequential(*(nn.Sequential(nn.ReLU(i > 0), separable(128, 128)) for i in range(3))) for _ in range(2)]
    pool = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())
    end = nn.Sequential(separable(128, 256), nn.ReLU(True), pool, nn.Dropout(0.15), nn.Linear(256, classes))
    layout = torch.channels_last if channels_last else torch.contiguous_format

    def forward(rows: Any) -> Any:
        maps = stem(rows.contiguous(memory_format=layout))
        maps = entry(maps) + link(maps)
        for block in middle:
            maps = maps + block(maps)
        return end(maps)

    net = Net([stem, entry, link, *middle, end], forward, (CHANNELS, 1, columns))
    net.layers.to(memory_format=layout)
    return net


def bilstm(columns: int, classes: int, steps: int, batch_first: bool) -> Net:
    width = math.ceil(columns / steps) * CHANNELS
    lstm = nn.LSTM(width, 300, num_layers=3, bidirectional=True, batch_first=batch_first)
    end = nn.Sequential(nn.Dropout(0.15), nn.Linear(600, classes))

    def forward(rows: Any) -> Any:
        states = lstm(rows if batch_first else rows.transpose(0, 1))[1][0]
        return end(torch.cat([states[-2], states[-1]], dim=1))

    return Net([lstm, end], forward, (steps, width))


def rate(job: Callable[[], object], rows: int) -> float:
    """Rows a second, after a run to warm up."""
    job()
    start, runs = time.perf_counter(), 0
    while time.perf_counter() - start < 2:
        job()
        runs += 1
    return runs * rows / (time.perf_counter() - start)


def training_rate(net: Net) -> float:
    rows, labels = torch.randn(BATCH, *net.row), torch.randint(2, (BATCH,))
    adam = torch.optim.Adam(net.layers.train().parameters(), fused=True)

    def step() -> None:
        adam.zero_grad()
        nn.functional.cross_entropy(net.forward(rows), labels).backward()
        adam.step()

    return rate(step, BATCH)


def predicting_rate(net: Net, batch: int) -> float:
    rows = torch.randn(batch, *net.row)
    net.layers.eval()
    with torch.inference_mode():
        return rate(lambda: net.forward(rows).softmax(1), batch)
