"""The little of NVIDIA's NPP that the comparison calls."""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any

import cupy


class Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_bytes_per_block", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("stream_flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


@functools.cache
def default_stream() -> StreamContext:
    gpu = cupy.cuda.runtime.getDeviceProperties(0)
    names = ["multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock", "sharedMemPerBlock"]
    return StreamContext(None, 0, *(gpu[name] for name in [*names, "major", "minor"]))


@functools.cache
def library(name: str) -> ctypes.CDLL:
    folder = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    ctypes.CDLL(str(folder / "libnppc.so"), ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(str(folder / f"lib{name}.so"))


def pointer(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.data.ptr)


def size(array: Any) -> Pair:
    return Pair(array.shape[1], array.shape[0])


def call(library_name: str, function: str, *arguments: Any) -> None:
    if status := getattr(library(library_name), f"{function}_Ctx")(*arguments, default_stream()):
        raise RuntimeError(f"{function} returned {status}")
