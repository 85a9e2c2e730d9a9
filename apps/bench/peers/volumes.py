"""Filters of volumes, deconvolution and Jacobi's method in three dimensions. cuCIM and Devito race if installed."""

import importlib
import importlib.util
import os
from functools import partial
from typing import Any

import numpy as np

import halokit as hk
from peers.jacobi import devito_steps, launches_in_a_graph
from peers.rows import Comparison, Machine, Row, Run, Target

ITERATIONS = 20
STEPS = 100

ONE_STEP = """
extern "C" __global__ void step(const float* __restrict__ u, const float* __restrict__ edges,
                                float* __restrict__ next, int width, int height, int depth) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z, plane = width * height;
  if (x >= width || y >= height || z >= depth) return;
  const int i = z * plane + y * width + x;
  const float across = (x > 0 ? u[i - 1] : 0.f) + (x + 1 < width ? u[i + 1] : 0.f);
  const float down = (y > 0 ? u[i - width] : 0.f) + (y + 1 < height ? u[i + width] : 0.f);
  const float through = (z > 0 ? u[i - plane] : 0.f) + (z + 1 < depth ? u[i + plane] : 0.f);
  next[i] = (across + down + through - edges[i]) * (1.f / 6);
}
"""


def scipy_of(machine: Machine, name: str) -> Any:
    return importlib.import_module(f"{'cupyx.' if machine.on_gpu else ''}scipy.{name}")


def with_all_cores(run: Run) -> Any:
    with importlib.import_module("scipy.fft").set_workers(len(os.sched_getaffinity(0))):
        return run()


def gaussian(machine: Machine, shape: tuple[int, ...], sigma: float, dtype: str = "float32") -> Comparison:
    volume = machine.random(shape, dtype)
    out, theirs = (machine.xp.empty(shape, "float32") for _ in range(2))
    ours = partial(hk.gaussian, volume, (sigma,) * 3, out=out, device=machine.device)
    peers = {"ndimage": partial(scipy_of(machine, "ndimage").gaussian_filter, volume, sigma, output=theirs)}
    return Comparison(f"sigma {sigma}, {shape} {dtype}", ours, peers, volume.nbytes + out.nbytes)


def dense(machine: Machine, shape: tuple[int, ...], side: int, dtype: str = "float32") -> Comparison:
    volume, kernel = machine.random(shape, dtype), np.random.default_rng(side).random((side,) * 3, "float32")
    out, theirs = (machine.xp.empty(shape, np.result_type(dtype, "float32")) for _ in range(2))
    taps = machine.xp.asarray(kernel, out.dtype)
    by_fft = partial(scipy_of(machine, "signal").fftconvolve, volume.astype(out.dtype), taps, "same")
    peers: dict[str, Run] = {"fftconvolve": partial(with_all_cores, by_fft)}
    if side <= 7:
        peers["ndimage"] = partial(scipy_of(machine, "ndimage").convolve, volume, taps, theirs, "constant")
    ours = partial(hk.convolve, volume, kernel, out=out, device=machine.device)
    job = f"{side}x{side}x{side}, {shape} {dtype}"
    return Comparison(job, ours, peers, volume.nbytes + out.nbytes, 2 * out.size * kernel.size if side <= 7 else 0)


def lucy(machine: Machine, shape: tuple[int, ...], side: int) -> Comparison:
    """The PSF is not separable."""
    image = machine.random(shape, "float32") + 0.1
    psf = np.exp(-np.sqrt(sum(axis**2 for axis in np.meshgrid(*[np.linspace(-3, 3, side)] * len(shape))))).astype(
        "float32"
    )
    psf /= psf.sum()
    out, peers = machine.xp.empty_like(image), dict[str, Run]()
    library = "cucim.skimage" if machine.on_gpu else "skimage"
    if importlib.util.find_spec(library.partition(".")[0]):
        theirs = importlib.import_module(f"{library}.restoration").richardson_lucy
        peers[library] = partial(
            with_all_cores, partial(theirs, image, machine.xp.asarray(psf), ITERATIONS, clip=False)
        )
    ours = partial(hk.deconvolve, image, psf, ITERATIONS, "constant", progress=False, out=out, device=machine.device)
    return Comparison(
        f"{shape}, PSF of {side}, {ITERATIONS} iterations", ours, peers, 6 * ITERATIONS * image.nbytes, 0, 2e-4
    )


def jacobi(machine: Machine, shape: tuple[int, ...]) -> Comparison:
    edges = machine.random(shape, "float32") - 0.5
    out = machine.xp.empty_like(edges)
    ours = partial(hk.reconstruct, edges, STEPS, method="step", axes=(0, 1, 2), out=out, device=machine.device)
    blocks: list[tuple[int, ...]] = [(32, 8, 1), (128, 2, 1), (32, 4, 4), (64, 2, 2)]
    peers = launches_in_a_graph(ONE_STEP, edges, STEPS, blocks) if machine.on_gpu else devito_steps(edges, STEPS)
    return Comparison(f"{shape}, {STEPS} steps", ours, peers, 2 * edges.nbytes)


def rows(machine: Machine) -> list[Row]:
    volume = (200, 600, 700) if machine.on_gpu else (64, 400, 500)
    # The ratios that are required and those that are the goal: on a GPU, and on a CPU.
    named: list[tuple[str, Any, tuple[Any, ...], tuple[float, ...]]] = [
        ("gaussian-2", gaussian, (volume, 2), (8, 20, 10, 25)),
        ("3x3x3", dense, (volume, 3), (4, 7, 10, 30)),
        ("7x7x7", dense, (volume, 7), (4, 6, 4, 10)),
        ("lucy-image", lucy, ((2048, 2048), 21), (5, 10, 5, 12)),
        ("lucy", lucy, ((100, 512, 512), 31), (2.5, 5, 4, 10)),
        ("jacobi", jacobi, (volume,), (2, 3, 1.5, 3)),
    ]
    beside: list[tuple[str, Any, tuple[Any, ...]]] = [
        ("gaussian-1-uint16", gaussian, (volume, 1, "uint16")),
        ("gaussian-8", gaussian, (volume, 8)),
        ("5x5x5-uint8", dense, (volume, 5, "uint8")),
        ("5x5x5-float64", dense, (volume, 5, "float64")),
        ("11x11x11", dense, (volume, 11)),
        ("31x31x31", dense, (volume, 31)),
        ("small-lucy", lucy, ((40, 130, 170), 9)),
        ("wide-lucy", lucy, ((1080, 1920), 65)),
    ]
    return [
        *(
            Row(
                f"volume-{name}",
                partial(job, machine, *given),
                *map(Target, ratios[:2] if machine.on_gpu else ratios[2:]),
            )
            for name, job, given, ratios in named
        ),
        *(Row(f"volume-also-{name}", partial(job, machine, *given), Target(1)) for name, job, given in beside),
    ]
