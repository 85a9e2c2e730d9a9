"""The seven example pipelines, each against the libraries and compilers that could do the same job."""

import importlib
import importlib.util
from functools import partial
from typing import Any

from peers.pipelines.jobs import JOBS, STEPS, Job
from peers.rows import Comparison, Machine, Measured, Row, Run, Target

GPU_PEERS = {"torch": "compilers.torch_peers", "jax": "compilers.jax_peers", "cucim": "libraries.cucim_peers"}
CPU_PEERS = {
    **{"halide": "compilers.autoscheduled_peers", "devito": "compilers.devito_peers"},
    **{"cv2": "libraries.opencv_peers", "jax": "compilers.jax_peers"},
}
"""For each package, what races it if it is installed."""


def compare(job: Job, machine: Machine) -> Comparison:
    images = job.images(machine)
    peers: dict[str, Run | Measured] = {}
    for package, maker in (GPU_PEERS if machine.on_gpu else CPU_PEERS).items():
        if importlib.util.find_spec(package) is not None:
            module, function = maker.split(".")
            peers |= getattr(importlib.import_module(f"peers.pipelines.{module}"), function)(job, images, machine)
    call = partial(job.pipeline, *images, *job.numbers, device=machine.device)
    out = call()
    # Each peer extends an image in the way that is cheapest for it.
    margin = STEPS if job.repeats else 16

    def compared(result: Any) -> Any:
        first = result[0] if isinstance(result, tuple) else result
        array = first if isinstance(first, machine.xp.ndarray) else machine.xp.from_dlpack(first)
        return array[margin:-margin, margin:-margin]

    moved = sum(array.nbytes for array in (*images, *(out if isinstance(out, tuple) else [out])))
    # OpenCV rounds its blur of bytes, in fixed point.
    tolerance = 0.02 if job.name == "unsharp" else 1e-4
    return Comparison(job.describe(), partial(call, out=out), peers, moved, 0, tolerance, compared)


def rows(machine: Machine) -> list[Row]:
    return [
        Row(
            f"pipeline-{job.name}",
            partial(compare, job, machine),
            *map(Target, job.on_gpu if machine.on_gpu else (1, 4)),
        )
        for job in JOBS
    ]
