"""Intel IPP's FIR filter, from the wheel `ipp`: a channel at a time on each core."""

import ctypes
import importlib.metadata
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from peers.rows import Run

FLOAT32, METHODS = 13, {"direct": 1, "fft": 2}


@cache
def library() -> ctypes.CDLL | None:
    """None if it is not installed."""
    for wheel in importlib.metadata.distributions(name="ipp"):
        files = {file.name.partition(".so.")[0]: file.locate() for file in wheel.files or []}
        ctypes.CDLL(str(files["libippcore"]), ctypes.RTLD_GLOBAL)
        # The wheel's dispatcher asks for files that it does not have. These are its builds for AVX-512 and AVX2.
        level = "k0" if "avx512vl" in Path("/proc/cpuinfo").read_text() else "l9"
        return ctypes.CDLL(str(files[f"libipps{level}"]))
    return None


def call(name: str, *arguments: Any) -> None:
    given = [ctypes.c_void_p(value.ctypes.data) if isinstance(value, np.ndarray) else value for value in arguments]
    if (status := getattr(library(), name)(*given)) != 0:
        raise RuntimeError(f"{name} failed with status {status}")


def fir(signals: Any, taps: Any, method: str) -> Run:
    sizes = np.zeros(2, np.int32)
    call("ippsFIRSRGetSize", taps.size, FLOAT32, sizes[:1], sizes[1:])
    specification, out = np.empty(sizes[0], np.uint8), np.empty_like(signals)
    call("ippsFIRSRInit_32f", taps, taps.size, METHODS[method], specification)
    cores = len(os.sched_getaffinity(0))
    pool, work = ThreadPoolExecutor(cores), np.empty((cores, sizes[1]), np.uint8)

    def filter_share(core: int) -> None:
        for source, result in zip(signals[core::cores], out[core::cores], strict=True):
            call("ippsFIRSR_32f", source, result, source.size, specification, None, None, work[core])

    def run() -> Any:
        list(pool.map(filter_share, range(cores)))
        return out

    return run
