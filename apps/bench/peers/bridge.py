"""Calls the library on NumPy and CuPy arrays, through the C functions in apps/bench/bridge."""

import ctypes
from pathlib import Path
from typing import Any

DTYPES = ["uint8", "uint16", "int16", "float32", "float64"]


class View(ctypes.Structure):
    """halokit::View."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int),
        ("shape", ctypes.c_int64 * 3),
        ("strides", ctypes.c_int64 * 3),
        ("on_gpu", ctypes.c_int),
    )


class Limits(ctypes.Structure):
    """halokit::bench::Limits."""

    _fields_ = (("copy", ctypes.c_double), ("float32", ctypes.c_double), ("float64", ctypes.c_double))


def view(array: Any) -> Any:
    """A pointer to the view of a 2D or 3D array. It keeps the array alive."""
    on_gpu = hasattr(array, "__cuda_array_interface__")
    address = array.data.ptr if on_gpu else array.ctypes.data
    strides = [stride // array.itemsize for stride in array.strides]
    described = View(address, DTYPES.index(array.dtype.name), (*array.shape, 1)[:3], (*strides, 1)[:3], on_gpu)
    described.array = array
    return ctypes.pointer(described)


class Bridge:
    def __init__(self, folder: Path) -> None:
        self.command = folder.resolve() / "halokit"
        self.library = ctypes.CDLL(str(folder.resolve() / "halokit_bridge.so"))

    def call(self, name: str, *arguments: Any) -> None:
        function = getattr(self.library, f"bridge_{name}")
        function.restype = ctypes.c_char_p
        if error := function(*arguments):
            raise RuntimeError(error.decode())

    def start(self, on_gpu: bool) -> Limits:
        limits = Limits()
        self.call("start", on_gpu, ctypes.byref(limits))
        return limits
