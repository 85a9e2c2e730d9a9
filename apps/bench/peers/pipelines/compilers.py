"""The peers that compile a job: torch.compile, jax.jit, Devito and Halide's autoschedulers."""

import importlib
import json
import os
import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import halokit as hk
from peers.pipelines.formulas import Formulas
from peers.pipelines.jobs import CONTRAST, FEED, KILL, STEPS, Job
from peers.rows import Machine, Measured, Run

AUTOSCHEDULERS = ("Mullapudi2016", "Adams2019")


def torch_peers(job: Job, images: list[Any], _machine: Machine) -> dict[str, Run]:
    torch = importlib.import_module("torch")
    functional, tensors = torch.nn.functional, tuple(map(torch.from_dlpack, images))

    def as_planes(image: Any) -> Any:
        return image[None, None] if image.ndim == 2 else image.permute(2, 0, 1)[:, None]

    def as_image(planes: Any) -> Any:
        return planes[0, 0] if len(planes) == 1 else planes[:, 0].permute(1, 2, 0)

    def by_conv2d(padded: Any, taps: list[float]) -> Any:
        row = torch.tensor(taps, device=padded.device)[None, None, None]
        return as_image(functional.conv2d(functional.conv2d(as_planes(padded), row), row.transpose(2, 3)))

    def pad(image: Any, width: int) -> Any:
        return functional.pad(image, [0, 0] * (image.ndim - 2) + [width] * 4)

    def run_with(formulas: Formulas) -> Run:
        compiled = torch.compile(formulas.job(job.name), dynamic=False, fullgraph=True)
        if job.repeats:
            return lambda: hk.repeat(lambda fields: compiled(*fields), tensors, STEPS)
        return partial(compiled, *tensors)

    torch.backends.cudnn.allow_tf32 = False
    slices = Formulas(torch, pad, lambda image, dtype: image.to(dtype))
    runs = {"torch.compile": run_with(slices)}
    if job.name in ("dog", "ssim", "unsharp", "harris"):
        runs["torch.compile, conv2d"] = run_with(replace(slices, separable=by_conv2d))
    return runs


def jax_peers(job: Job, images: list[Any], machine: Machine) -> dict[str, Run]:
    jax = importlib.import_module("jax")
    if machine.on_gpu and jax.default_backend() == "cpu":
        return {}
    device = jax.devices("gpu" if machine.on_gpu else "cpu")[0]
    arrays = tuple(jax.device_put(image.get() if machine.on_gpu else image, device) for image in images)

    def pad(image: Any, width: int) -> Any:
        return jax.numpy.pad(image, [(width, width)] * 2 + [(0, 0)] * (image.ndim - 2))

    function = Formulas(jax.numpy, pad, jax.numpy.astype).job(job.name)

    def repeated(*fields: Any) -> Any:
        return jax.lax.fori_loop(0, STEPS, lambda _, now: function(*now), fields, unroll=2)

    compiled = jax.jit(repeated if job.repeats else function)
    return {"jax.jit": lambda: jax.block_until_ready(compiled(*arrays))}


def devito_peers(job: Job, images: list[Any], _machine: Machine) -> dict[str, Run]:
    if not job.repeats:
        return {}
    devito = importlib.import_module("devito")
    devito.configuration["log-level"], devito.configuration["language"] = "ERROR", "openmp"
    grid = devito.Grid(job.shape)
    fields = [devito.TimeFunction(name=f"f{index}", grid=grid, space_order=1) for index in range(len(images))]
    t, (y, x) = grid.stepping_dim, grid.dimensions

    def slopes(field: Any) -> list[Any]:
        return [field[t, y + dy, x + dx] - field for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))]

    u, v = fields[0], fields[-1]
    if job.name == "perona-malik":
        steps = [u + 0.2 * sum(slope * devito.exp(slope * slope * (-1 / CONTRAST**2)) for slope in slopes(u))]
    else:
        steps = [
            u + 0.2 * sum(slopes(u)) - u * v * v + FEED * (1 - u),
            v + 0.1 * sum(slopes(v)) + u * v * v - (FEED + KILL) * v,
        ]
    operator = devito.Operator([devito.Eq(field.forward, step) for field, step in zip(fields, steps, strict=True)])

    def run() -> Any:
        for field, image in zip(fields, images, strict=True):
            field.data[0] = image
        operator.apply(time_m=0, time_M=STEPS - 1, nthreads=len(os.sched_getaffinity(0)))
        return u.data[STEPS % 2]

    return {"Devito": run}


def autoscheduled_peers(job: Job, images: list[Any], machine: Machine) -> dict[str, Measured]:
    """The explorer checks them, on the pipeline's plain definition, and races each with our kernel."""
    with tempfile.TemporaryDirectory() as folder:
        text, pack = Path(folder, "job.hkp"), Path(folder, "pack")
        job.pipeline.save(text, *images, *job.numbers)
        problem = ["--size", f"{job.shape[1]}x{job.shape[0]}", "--channels", str((*job.shape, 1)[2])]
        explore = [str(machine.command), "explore"]
        subprocess.run(
            [*explore, "pipeline", text, *problem, "--pack", pack, "--candidates", "1"], check=True, capture_output=True
        )
        # The unscheduled definition would take minutes.
        manifest = json.loads((pack / "pack.json").read_text())
        manifest["candidates"] = [one for one in manifest["candidates"] if one["kind"] in AUTOSCHEDULERS]
        (pack / "pack.json").write_text(json.dumps(manifest))
        subprocess.run([*explore, "--run", pack], check=True, capture_output=True)
        trials = [json.loads(line) for line in (pack / "log.jsonl").read_text().splitlines()]
    seconds = {one["kind"]: one["seconds"] for one in trials if one.get("status") == "ok"}
    return {
        f"Halide {kind}": Measured(seconds[kind] / seconds["shipped"]) for kind in AUTOSCHEDULERS if kind in seconds
    }
