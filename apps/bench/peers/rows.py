"""What a row of the comparison is, and the machine that it runs on."""

import importlib
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

Run = Callable[[], Any]
"""Does the job once and returns its result."""


@dataclass(frozen=True)
class Measured:
    """In place of a `Run`, for a peer that another program has checked, and raced with us by turns."""

    ratio: float
    """Its time over ours."""


class Machine:
    def __init__(self, device: Literal["cpu", "cuda"], command: Path) -> None:
        self.device = device
        self.on_gpu = device == "cuda"
        self.command = command
        self.xp = importlib.import_module("cupy" if self.on_gpu else "numpy")

    @cached_property
    def limits(self) -> dict[str, float]:
        """Copy bandwidth and FMA peaks. `halokit bench` measures them before any case, so it gets a short one."""
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder) / "results.json"
            command = [str(self.command), "bench", "track-2", "--device", self.device, "--json", str(results)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            return dict(json.loads(results.read_text())["limits"][0])

    def name(self) -> str:
        if self.on_gpu:
            return str(self.xp.cuda.runtime.getDeviceProperties(0)["name"].decode())
        return "".join(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1])

    def random(self, shape: tuple[int, ...], dtype: str, seed: int = 1) -> Any:
        """Uniform over [0, 1), or over 0 to 255 for integers."""
        values = self.xp.random.default_rng(seed).random(shape, dtype="float64" if dtype == "float64" else "float32")
        return values if dtype.startswith("float") else (values * 256).astype(dtype)

    def synchronize(self) -> None:
        if self.on_gpu:
            self.xp.cuda.Device().synchronize()

    def seconds(self, run: Run, runs: int) -> float:
        start = time.perf_counter()
        for _ in range(runs):
            run()
        self.synchronize()
        return (time.perf_counter() - start) / runs


@dataclass(frozen=True)
class Target:
    """Met by any one of: this ratio to the fastest peer, this share of the copy bandwidth or of the FMA peak, or this
    many runs a second."""

    ratio: float | None = None
    copy: float | None = None
    fma: float | None = None
    rate: float | None = None

    def _wanted(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def is_met(self, reached: dict[str, float]) -> bool:
        return any(reached[name] >= value for name, value in self._wanted().items())

    def __str__(self) -> str:
        forms = {"ratio": "{:g}x", "copy": "{:.0%} of copy", "fma": "{:.0%} of FMA", "rate": "{:.4g}/s"}
        return " or ".join(forms[name].format(value) for name, value in self._wanted().items())


@dataclass
class Comparison:
    job: str
    ours: Run
    peers: Mapping[str, Run | Measured]
    moved_bytes: int
    flops: float = 0
    tolerance: float = 1e-5
    """The largest difference from a peer, relative to the largest result."""
    compared: Callable[[Any], Any] = lambda result: result
    """Gives the array to compare from a run's result, untimed: it may read a file, or crop edges that differ."""


def opencv() -> Any:
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(len(os.sched_getaffinity(0)))
    return cv2


def as_tensor(array: Any) -> Any:
    """One image, for CV-CUDA."""
    return importlib.import_module("cvcuda").as_tensor(array.reshape(1, *array.shape[:2], -1), "NHWC")


def returning(result: Any, run: Run) -> Any:
    run()
    return result


def inner(margin: int) -> Callable[[Any], Any]:
    """Crops an image by `margin` on every side."""
    return lambda image: image[margin : image.shape[0] - margin, margin : image.shape[1] - margin]


@dataclass(frozen=True)
class Row:
    name: str
    prepare: Callable[[], Comparison]
    required: Target | None = None
    goal: Target | None = None


NamedRow = tuple[str, Callable[..., Comparison], tuple[Any, ...], tuple[float, ...]]
"""A name, a function and its arguments after the machine. Then the ratios that are required and those that are the
goal: on a GPU, and on a CPU. 0 is none."""


def named_rows(machine: Machine, family: str, named: list[NamedRow]) -> list[Row]:
    return [
        Row(
            f"{family}-{name}",
            partial(job, machine, *given),
            *(Target(ratio) for ratio in (ratios[:2] if machine.on_gpu else ratios[2:]) if ratio),
        )
        for name, job, given, ratios in named
    ]
