"""Everyday images: 8 and 16 bits, colour, batches and small calls, each against its peers' own function for the job."""

import importlib
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import halokit as hk
from peers.everyday.jobs import Job, random_jobs
from peers.rows import Comparison, Machine, Row, Target

HD, UHD, CROPS, TILES = (1, 1080, 1920), (1, 2160, 3840), (256, 224, 224, 3), (4096, 64, 64, 1)
STACK, SQUARE = (200, 512, 512, 1), (1, 1024, 1024, 1)

GPU_ROWS = [
    ("gaussian-1", Job("gaussian", 1, (*UHD, 3), "uint8"), 3.5, 8),
    ("gaussian-1-frames", Job("gaussian", 1, (32, 1080, 1920, 3), "uint8"), 3.5, 8),
    ("gaussian-1-crops", Job("gaussian", 1, CROPS, "uint8"), 3, 7),
    ("gaussian-2-stack", Job("gaussian", 2, STACK, "uint16"), 5, 12),
    ("gaussian-40", Job("gaussian", 40, (1, 2048, 2048, 1), "float32"), 15, 50),
    ("box-101", Job("box", 101, (*UHD, 1), "float32"), 20, 60),
    ("5x5", Job("filter", 5, (*UHD, 3), "uint8"), 1.5, 3),
    ("5x5-tiles", Job("filter", 5, TILES, "float32"), 3, 6),
    ("3x3-frames", Job("filter", 3, (64, 1080, 1920, 1), "float32"), 2.2, 2.5),
    ("5x5-small", Job("filter", 5, (1, 512, 512, 1), "float32"), 1, 1.5),
    ("linear", Job("linear", 37, (*UHD, 3), "uint8"), 1.2, 2),
    ("cubic", Job("cubic", 37, (*UHD, 3), "uint8"), 1.2, 2),
    ("linear-crops", Job("linear", 37, CROPS, "uint8"), 1.1, 2),
    ("linear-crops-each", Job("linear", 37, CROPS, "uint8", angle_each=True), 1.1, 2),
    ("linear-stack", Job("linear", 37, STACK, "uint16"), 1.3, 2),
]

CPU_ROWS = [
    *((f"gaussian-{sigma}", Job("gaussian", sigma, (*HD, 3), "uint8"), 1.2, 2.5) for sigma in (0.5, 1)),
    ("sobel-int16", Job("sobel", 3, SQUARE, "uint8", "int16"), 1, 2),
    ("sobel-float32", Job("sobel", 3, SQUARE, "float32"), 1, 2),
    *((f"box-{side}-grey", Job("box", side, (*HD, 1), "uint8"), 1.2, 3) for side in (5, 51)),
    *((f"box-{side}", Job("box", side, (*HD, 3), "uint8"), 1.2, 3) for side in (5, 51)),
    ("3x3", Job("filter", 3, (*HD, 3), "uint8"), 1.5, 3),
    ("nearest", Job("nearest", 37, (*HD, 3), "uint8"), 1.2, 2.5),
    ("linear", Job("linear", 37, (*HD, 3), "uint8"), 1.2, 2.5),
    ("quarter-grey", Job("quarter", 90, (*HD, 1), "uint8"), 1, 2),
    ("quarter", Job("quarter", 90, (*HD, 3), "uint8"), 1, 2),
    ("quarter-float32", Job("quarter", 90, (*HD, 1), "float32"), 1, 2),
    ("gaussian-1-crops", Job("gaussian", 1, CROPS, "uint8"), 1.5, 4),
    ("linear-crops", Job("linear", 37, CROPS, "uint8"), 1.5, 4),
    ("5x5-tiles", Job("filter", 5, TILES, "float32"), 3, 8),
]


def images_for(job: Job, machine: Machine) -> Any:
    """Noise. Peers interpolate in their own ways, so an image to rotate is mostly a smooth wave, unless linearly."""
    xp, noise = machine.xp, machine.random(job.shape, "float32")
    if job.operation in {"nearest", "cubic"}:
        _, rows, columns, channels = job.shape
        phase = xp.arange(rows)[:, None, None] / 50 + xp.arange(columns)[:, None] / 40 + xp.arange(channels)
        noise = (0.49 + 0.49 * xp.sin(phase)).astype("float32") + 0.01 * noise
    return (noise * {"uint8": 255, "uint16": 65535, "float32": 1}[job.dtype]).astype(job.dtype)


def our_call(job: Job, images: Any, out: Any) -> Callable[..., Any]:
    if job.operation == "gaussian":
        return partial(hk.gaussian, images, job.value, out=out)
    if job.operation == "box":
        return partial(hk.box, images, job.side, out=out)
    if job.operation == "filter":
        return partial(hk.correlate, images, job.kernel(), out=out)
    if job.operation == "sobel":
        return partial(hk.convolve, images, "sobel-x", border="reflect", out=out)
    if job.operation == "quarter":
        return partial(hk.rotate, images, 90, expand=True, out=out)
    return partial(hk.rotate, images, job.angles() if job.angle_each else job.value, job.operation, out=out)


def compare(job: Job, machine: Machine) -> Comparison:
    library = importlib.import_module(f"peers.everyday.{'gpu' if machine.on_gpu else 'opencv'}")
    images, out = images_for(job, machine), machine.xp.empty(job.out_shape, job.out_dtype or job.dtype)
    _, rows, columns, _ = job.shape
    # Peers blend the fill in their own ways, and none of it reaches this square.
    reach = int(min(rows, columns) / math.sqrt(8)) - 3
    middle = (slice(None), *(slice(side // 2 - reach, side // 2 + reach) for side in (rows, columns)))

    def compared(result: Any) -> Any:
        result = library.as_images(result) if machine.on_gpu else result
        return result[middle] if job.rotates else result

    # CuPy truncates after each axis, and so is up to two counts off; a blur of noise stays near half the range.
    of_filters = {"uint8": 0.025, "uint16": 1e-4, "float32": 1e-4}[job.dtype]
    # For two channels, OpenCV rounds positions to a 32nd of a pixel.
    of_linear = 0.03 if job.shape[-1] == 2 and not machine.on_gpu else 0.005
    tolerance = {"nearest": 0.03, "linear": of_linear, "cubic": 0.03}.get(job.operation, of_filters)
    ours = partial(our_call(job, images, out), device=machine.device)
    return Comparison(str(job), ours, library.peers(job, images), images.nbytes + out.nbytes, 0, tolerance, compared)


def rows(machine: Machine) -> list[Row]:
    named = [
        Row(f"everyday-{name}", partial(compare, job, machine), Target(required), Target(goal))
        for name, job, required, goal in (GPU_ROWS if machine.on_gpu else CPU_ROWS)
    ]
    jobs = random_jobs(30, seed=1, most_samples=100_000_000 if machine.on_gpu else 25_000_000)
    drawn = [Row(f"random-{index:02}", partial(compare, job, machine), Target(0.91)) for index, job in enumerate(jobs)]
    return named + drawn
