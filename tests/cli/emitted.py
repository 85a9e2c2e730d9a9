"""Emits a library, links it with a C compiler alone, and calls it on arrays."""

import ctypes
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

SCALARS = {"int64_t": ctypes.c_int64, "double": ctypes.c_double}


class Emitted:
    def __init__(self, folder, name="kernel"):
        self.name, archive = name, Path(folder, f"lib{name}.a")
        self.size = archive.stat().st_size
        self.header = Path(folder, f"{name}.h").read_text()
        shared = archive.with_suffix(".so").resolve()
        link = ["cc", "-shared", "-Wl,--no-undefined", "-u", name, archive, "-lm", "-lpthread", "-ldl", "-o", shared]
        subprocess.run(link, check=True)
        self.library = ctypes.CDLL(shared)

    def call(self, *arguments, suffix=""):
        """Arrays stand for their first sample. Raises the library's message."""
        declared = re.search(rf"^int {self.name}{suffix}\((.*?)\);", self.header, re.MULTILINE | re.DOTALL)[1]
        parameters = [parameter.split() for parameter in declared.split(",")]
        function = self.library[self.name + suffix]
        function.argtypes = [SCALARS.get(words[0], ctypes.c_void_p) for words in parameters]
        given = [one.ctypes.data if isinstance(one, np.ndarray) else one for one in arguments]
        copies = {}
        if parameters[-1][-1] == "stream":
            for index, (*_, name) in enumerate(parameters):
                if f"{name}_stride" in declared or f"stride_{name}" in declared:
                    image = arguments[index]
                    given[index] = copies.setdefault(id(image), (image, on_gpu(image)))[1].data.ptr
            given.append(None)
        status = function(*given)
        for image, copy in copies.values():
            image[...] = copy.get()
        if status != 0:
            error = self.library[self.name + "_error"]
            error.restype = ctypes.c_char_p
            raise ValueError(error().decode())

    def output_size(self, image, *more):
        size = np.zeros((2, 1), np.int64)
        self.call(image.shape[1], image.shape[0], *more, *size, suffix="_output_size")
        return size[1, 0], size[0, 0]

    def __call__(self, image, *more, out=None):
        """For an operation from one image to one. A new output has a margin, which must stay as it is."""
        if out is not None:
            self.call(image, image.shape[1], image.shape[0], stride(image), *more, out, stride(out))
            return out
        rows, columns = self.output_size(image, *(one for one in more if np.isscalar(one)))
        kind = re.search(r"(\w+)\* out,", self.header)[1]
        dtype = {"float": "float32"}.get(kind, kind.removesuffix("_t"))
        frame = np.full((rows + 2, columns + 2, *image.shape[2:]), 77, dtype)
        result = self(image, *more, out=frame[1:-1, 1:-1]).copy()
        frame[1:-1, 1:-1] = 77
        assert (frame == 77).all()
        return result


def on_gpu(image):
    """A copy with the same strides."""
    cupy = pytest.importorskip("cupy")
    reach = (len(image) - 1) * image.strides[0]
    memory = cupy.cuda.alloc(abs(reach) + image[0].nbytes + 1)
    copy = cupy.ndarray(image.shape, image.dtype, memory + max(-reach, 0), image.strides)
    copy[...] = cupy.asarray(image)
    return copy


def stride(image):
    return image.strides[0] // image.itemsize


def random_image(shape, dtype):
    return (np.random.default_rng(shape).random(shape) * 255).astype(dtype)


def assert_rounds_to(result, exact, allowed=2e-3):
    if result.dtype.kind != "f":
        exact, allowed = np.clip(exact, np.iinfo(result.dtype).min, np.iinfo(result.dtype).max), allowed + 0.5
    assert result.shape == exact.shape
    np.testing.assert_allclose(result, exact, rtol=0, atol=allowed)
