"""Races emitted libraries against plain C loops and OpenCV, by turns on one core, and checks that they agree.

Example: python apps/bench/emitted.py --size 1920x1080
"""

import argparse
import ctypes
import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

HERE = Path(__file__).parent
SOBEL, GAUSSIAN = "convolve --kernel sobel-x", "gaussian --sigma 1"
JOBS = {
    "sobel_int16": (SOBEL, "uint8", "int16"),
    "sobel_float32": (SOBEL, "uint8", "float32"),
    "gaussian_uint8": (GAUSSIAN, "uint8", "uint8"),
    "gaussian_float32": (GAUSSIAN, "float32", "float32"),
}


def load(shared: Path, *inputs: str | Path) -> ctypes.CDLL:
    subprocess.run(["cc", "-shared", "-fPIC", *inputs, "-lpthread", "-o", shared], check=True)
    return ctypes.CDLL(str(shared))


def race(name: str, emitted: Any, loops: dict[str, ctypes.CDLL], image: Any, out: Any) -> str:
    source, target = (ctypes.c_void_p(array.ctypes.data) for array in (image, out))
    height, width = map(ctypes.c_int64, image.shape)
    depth = cv2.CV_16S if out.dtype == np.int16 else cv2.CV_32F
    runs: dict[str, Callable[[], Any]] = {
        "emitted": partial(emitted, source, width, height, width, target, width),
        **{flags: partial(library[name], source, width, height, target) for flags, library in loops.items()},
        "OpenCV": partial(cv2.Sobel, image, depth, 1, 0, out)
        if "sobel" in name
        else partial(cv2.GaussianBlur, image, (9, 9), 1, out),
    }
    results = []
    for run in runs.values():
        out[:] = 0
        run()
        results.append(out[4:-4, 4:-4].astype(float))
        np.testing.assert_allclose(results[-1], results[0], rtol=0, atol=2 if out.dtype == np.uint8 else 1e-3)
    turns = [[min(timeit.repeat(run, number=3, repeat=2)) / 3 for run in runs.values()] for _ in range(31)]
    return ", ".join(
        f"{label} {statistics.median(times) * 1e3:.3g} ms" for label, *times in zip(runs, *turns, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--command", type=Path, default=HERE.parents[1] / "build" / "bin" / "halokit")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    samples = np.random.default_rng(0).integers(0, 256, [int(side) for side in reversed(arguments.size.split("x"))])
    with tempfile.TemporaryDirectory() as folder:
        loops = {
            flags: load(Path(folder, f"{len(flags)}.so"), *flags.split(), HERE / "plain_loops.c")
            for flags in ("-O3", "-O3 -march=native")
        }
        for name, (problem, in_type, out_type) in JOBS.items():
            options = f"--size {arguments.size} --dtype {in_type} --out-dtype {out_type} --threads 1 --name {name}"
            subprocess.run(
                [arguments.command, "specialize", *problem.split(), *options.split(), "--emit", folder],
                check=True,
                capture_output=True,
            )
            archive = Path(folder, f"lib{name}.a")
            emitted = load(archive.with_suffix(".so"), "-u", name, archive)[name]
            times = race(name, emitted, loops, samples.astype(in_type), np.empty(samples.shape, out_type))
            print(f"{name} ({archive.stat().st_size // 1000} kB): {times}", flush=True)


if __name__ == "__main__":
    main()
