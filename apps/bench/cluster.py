"""Convolves a Zarr array into another on local worker processes, and checks the result's every chunk.

Example: python apps/bench/cluster.py /scratch --gigabytes 8 --workers 1 2 4 --kill-after 5
"""

import argparse
import os
import shutil
import signal
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client

import halokit.dask

WAVES = 0.0123, 0.0456
"""Radians a pixel, down and across. A filter only scales and shifts a wave, so the result is known everywhere."""


def wave(side: int, chunk: int, gain: complex = 1) -> Any:
    """Its period divides the side, so that the border wrap continues it."""
    down, across = (da.exp(1j * rate * da.arange(side, chunks=chunk)).astype("complex64") for rate in rates(side))
    return da.blockwise(np.outer, "yx", down * np.complex64(gain), "y", across, "x", align_arrays=False).real


def rates(side: int) -> list[float]:
    return [2 * np.pi / side * round(rate * side / (2 * np.pi)) for rate in WAVES]


def gain_of(kernel: Any, side: int) -> complex:
    down, across = (np.exp(-1j * rate * (np.arange(len(kernel)) - len(kernel) // 2)) for rate in rates(side))
    return complex(down @ kernel @ across)


def peak_bytes() -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))


def cluster(workers: int, memory: str) -> Any:
    return Client(n_workers=workers, threads_per_worker=1, memory_limit=memory, dashboard_address=None)  # type: ignore[no-untyped-call]


def measure(folder: Path, workers: int, options: argparse.Namespace) -> None:
    kernel = np.random.default_rng(1).random((options.taps, options.taps)) * 2 / options.taps**2
    image = da.from_zarr(folder / "in.zarr")
    with cluster(workers, options.memory) as client:
        da.ones(workers, chunks=1).map_blocks(halokit.edges).compute()
        first = set(client.run(os.getpid).values())
        killer = threading.Timer(options.kill_after, os.kill, (min(first), signal.SIGKILL))
        if options.kill_after:
            killer.start()
        start, scheduling = time.perf_counter(), time.process_time()
        result = halokit.dask.convolve(image, kernel, border="wrap", device="cpu")
        # With mode="w", Dask would write one chunk at a time, under a lock.
        result.to_zarr(folder / "out.zarr", compressors=None)
        seconds, scheduling = time.perf_counter() - start, time.process_time() - scheduling
        killer.cancel()
        peak, lost = max(client.run(peak_bytes).values()), len(first - set(client.run(os.getpid).values()))
        expected = wave(len(image), options.chunk, gain_of(kernel, len(image)))
        error = abs(da.from_zarr(folder / "out.zarr") - expected).max().compute()
    shutil.rmtree(folder / "out.zarr")
    print(
        f"{workers} workers: {image.nbytes * 1e-9:.2f} GB in {seconds:.1f} s; client and scheduler "
        f"{scheduling / image.npartitions * 1e3:.1f} ms a chunk; peak {peak * 1e-6:.0f} MB a worker; "
        f"{lost} lost; error {error:.1e}",
        flush=True,
    )
    if not error < 1e-5:
        raise SystemExit("the result is wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where both arrays lie while this runs")
    parser.add_argument("--gigabytes", type=float, default=8)
    parser.add_argument("--chunk", type=int, default=2048, help="a chunk's side")
    parser.add_argument("--taps", type=int, default=63, help="the kernel's side")
    parser.add_argument("--workers", type=int, nargs="+", default=[2])
    parser.add_argument("--memory", default="1GB", help="each worker's limit")
    parser.add_argument("--kill-after", type=float, default=0, metavar="SECONDS", help="kill one worker then")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        side = int(np.ceil(np.sqrt(options.gigabytes * 1e9 / 4)))
        wave(side, options.chunk).to_zarr(Path(folder) / "in.zarr", compressors=None)
        for workers in options.workers:
            measure(Path(folder), workers, options)


if __name__ == "__main__":
    main()
