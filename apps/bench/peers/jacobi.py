"""Jacobi's method on an edge image, from the edge image, with a zero border."""

import importlib
import importlib.util
import os
from functools import partial
from typing import Any, Literal

import numpy as np

import halokit as hk
from peers.rows import Comparison, Machine, Row, Run, Target, opencv

ONE_STEP = """
extern "C" __global__ void step(const float* __restrict__ u, const float* __restrict__ edges,
                                float* __restrict__ next, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int i = y * width + x;
  const float left = x > 0 ? u[i - 1] : 0.f, right = x + 1 < width ? u[i + 1] : 0.f;
  const float up = y > 0 ? u[i - width] : 0.f, down = y + 1 < height ? u[i + width] : 0.f;
  next[i] = 0.25f * (left + right + up + down - edges[i]);
}
"""


def devito_steps(edges: Any, steps: int) -> dict[str, Run]:
    """Nothing unless it is installed. Its blocks are tuned once, untimed, and so is its copy of the edges."""
    if not importlib.util.find_spec("devito"):
        return {}
    devito = importlib.import_module("devito")
    devito.configuration["log-level"], devito.configuration["language"] = "ERROR", "openmp"
    grid = devito.Grid(edges.shape)
    u, given = (
        devito.TimeFunction(name="u", grid=grid, space_order=1),
        devito.Function(name="e", grid=grid, space_order=0),
    )
    given.data[:] = edges
    around = sum(u.subs({axis: axis + side * axis.spacing}) for axis in grid.dimensions for side in (-1, 1))
    operator = devito.Operator([devito.Eq(u.forward, (around - given) * (0.5 / edges.ndim))])
    settings = {"time_m": 0, "time_M": steps - 1, "nthreads": len(os.sched_getaffinity(0))}
    tuned = operator.arguments(**settings, autotune=("aggressive", "preemptive"))
    settings |= {name: value for name, value in tuned.items() if "blk" in name}

    def run() -> Any:
        u.data[0] = edges
        operator.apply(**settings)
        return np.asarray(u.data[steps % 2])

    return {"Devito": run}


def cpu_peers(edges: Any, steps: int) -> dict[str, Run]:
    cv2 = opencv()
    weights = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32) / 4
    sums, out = np.empty_like(edges), np.empty_like(edges)

    def by_opencv() -> Any:
        quarter, current = edges / 4, edges
        for _ in range(steps):
            cv2.filter2D(current, -1, weights, sums, borderType=cv2.BORDER_CONSTANT)
            current = cv2.subtract(sums, quarter, out)
        return current

    return {"OpenCV filter2D and subtract": by_opencv, **devito_steps(edges, steps)}


def launches_in_a_graph(source: str, edges: Any, steps: int, blocks: list[tuple[int, ...]]) -> dict[str, Run]:
    """One peer for each shape of block. The kernel takes the array's sides with x first."""
    import cupy

    kernel = cupy.RawKernel(source, "step")
    kernel.compile()
    sides = edges.shape[::-1]
    buffers = cupy.empty_like(edges), cupy.empty_like(edges)

    def in_a_graph(block: tuple[int, ...]) -> Run:
        grid = tuple(-(-side // threads) for side, threads in zip(sides, block, strict=True))
        current = edges
        with cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            for step in range(steps):
                kernel(grid, block, (current, edges, buffers[step % 2], *map(np.int32, sides)))
                current = buffers[step % 2]
            graph = stream.end_capture()

        def run() -> Any:
            graph.launch()
            return current

        return run

    return {f"one kernel a step, {'x'.join(map(str, block))} blocks": in_a_graph(block) for block in blocks}


def prepare(machine: Machine, shape: tuple[int, int], steps: int, method: Literal["step", "spectral"]) -> Comparison:
    edges = machine.random(shape, "float32") - 0.5
    out = machine.xp.empty_like(edges)
    ours = partial(hk.reconstruct, edges, steps, method=method, out=out, device=machine.device)
    blocks: list[tuple[int, ...]] = [(32, 8), (128, 2), (128, 4)]
    peers = launches_in_a_graph(ONE_STEP, edges, steps, blocks) if machine.on_gpu else cpu_peers(edges, steps)
    return Comparison(f"{shape[1]}x{shape[0]}, {steps} steps", ours, peers, 2 * edges.nbytes)


def rows(machine: Machine) -> list[Row]:
    def row(name: str, required: float, goal: float) -> Row:
        large = ((8192, 8192), 100) if machine.on_gpu else ((4096, 4096), 48)
        shape, steps = large if "large" in name else ((600, 840), 1000)
        job = partial(prepare, machine, shape, steps, "spectral" if "spectral" in name else "step")
        return Row(f"jacobi-{name}", job, Target(required), Target(goal))

    if machine.on_gpu:
        large = 2.4 if "H200" in machine.name() else 5.61
        return [row("step-small", 3.42, 5), row("step-large", large, 8), row("spectral-small", 12.35, 30)]
    return [row("step-small", 2, 6), row("step-large", 2, 6), row("spectral-small", 2, 6)]
