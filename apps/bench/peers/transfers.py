"""Arrays on the host that go through the GPU and back. Both sides start from pageable memory."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from peers import convolve, fir, rotate
from peers.bridge import view
from peers.rows import Contest, Machine, Row, Run


def through_gpu(job: str, resident: Any, peers: dict[str, Run], call: Callable[[Any, Any], None]) -> Contest:
    """`peers` read `resident`, and `call` takes the views of an input and an output."""
    data = resident.get()
    out, theirs = np.empty_like(data), np.empty_like(data)
    views = (view(data), view(out))

    def ours() -> Any:
        call(*views)
        return out

    def with_copies(peer: Run) -> Any:
        resident.set(data)
        return peer().get(out=theirs)

    return Contest(job, ours, {name: partial(with_copies, peer) for name, peer in peers.items()}, 0)


def convolution(machine: Machine) -> Contest:
    image, kernel = machine.random((8192, 8192), "float32"), machine.random((16, 16), "float32", seed=2)
    taps = view(kernel.get())
    peers = convolve.gpu_peers(image, kernel)
    return through_gpu(
        "8192² float32", image, peers, lambda data, out: machine.bridge.call("convolve", data, taps, out, 0)
    )


def rotation(machine: Machine) -> Contest:
    image = rotate.waves(machine, 8192, "float32")
    angle, linear = ctypes.c_double(rotate.DEGREES), rotate.INTERPOLATIONS.index("linear")
    peers = rotate.gpu_peers(image, "linear")
    contest = through_gpu(
        "8192² float32", image, peers, lambda data, out: machine.bridge.call("rotate", data, angle, out, linear)
    )
    return replace(contest, tolerance=0.005, compared=(slice(819, -819),) * 2)


def filtering(machine: Machine) -> Contest:
    signals, taps = machine.random((fir.CHANNELS, fir.SAMPLES), "float32"), machine.random((1, 129), "float32", seed=2)
    ours = view(taps.get())
    job = f"{fir.CHANNELS} x {fir.SAMPLES}"
    return through_gpu(
        job, signals, fir.gpu_peers(signals, taps), lambda data, out: machine.bridge.call("fir", data, ours, out)
    )


def rows(machine: Machine) -> list[Row]:
    contests = {"convolve-16x16": convolution, "rotate-linear": rotation, "fir-129": filtering}
    return [Row(f"host-{name}", partial(contest, machine)) for name, contest in contests.items() if machine.on_gpu]
