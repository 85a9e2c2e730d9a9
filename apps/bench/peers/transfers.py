"""Arrays on the host that go through the GPU and back. Both sides start from pageable memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import halokit as hk
from peers import convolve, fir, rotate
from peers.rows import Comparison, Machine, Row, Run, inner


def through_gpu(job: str, resident: Any, peers: dict[str, Run], operation: Callable[..., Any]) -> Comparison:
    """`peers` read `resident`, and `operation` gets its copy on the host."""
    data = resident.get()
    out, theirs = np.empty_like(data), np.empty_like(data)
    ours = partial(operation, data, out=out, device="cuda")

    def with_copies(peer: Run) -> Any:
        resident.set(data)
        return peer().get(out=theirs)

    return Comparison(job, ours, {name: partial(with_copies, peer) for name, peer in peers.items()}, 0)


def convolution(machine: Machine) -> Comparison:
    image, kernel = machine.random((8192, 8192), "float32"), machine.random((16, 16), "float32", seed=2)
    peers = convolve.gpu_peers(image, kernel)
    return through_gpu("8192² float32", image, peers, partial(hk.convolve, kernel=kernel.get()))


def rotation(machine: Machine) -> Comparison:
    image = rotate.waves(machine, (8192, 8192), "float32")
    peers = rotate.gpu_peers(image, "linear")
    comparison = through_gpu("8192² float32", image, peers, partial(hk.rotate, angle=rotate.DEGREES))
    return replace(comparison, tolerance=0.005, compared=inner(2048))


def filtering(machine: Machine) -> Comparison:
    signals, taps = machine.random((fir.CHANNELS, fir.SAMPLES), "float32"), machine.random((1, 129), "float32", seed=2)
    job = f"{fir.CHANNELS} x {fir.SAMPLES}"
    return through_gpu(job, signals, fir.gpu_peers(signals, taps), partial(hk.fir, taps=taps.get()))


def rows(machine: Machine) -> list[Row]:
    jobs = {"convolve-16x16": convolution, "rotate-linear": rotation, "fir-129": filtering}
    return [Row(f"host-{name}", partial(prepare, machine)) for name, prepare in jobs.items() if machine.on_gpu]
