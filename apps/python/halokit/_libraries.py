"""What differs between NumPy, CuPy, PyTorch and JAX. None of the last three is imported unless its arrays turn up."""

import functools
import importlib
from typing import Any

import numpy as np

from . import _native
from ._types import Array, DType, Shape

LEGACY_STREAM = 1
"""DLPack's number for CUDA's default stream, where it forbids 0."""

NO_WAIT = -1
"""Tells a producer that the work will go on its own stream."""


@functools.cache
def type_name(dtype: DType) -> str:
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return str(np.dtype(dtype).name)


def is_masked_array(array: Any) -> bool:
    """Only a subclass of NumPy's array makes it import `numpy.ma`, which is slow."""
    return type(array) is not np.ndarray and isinstance(array, np.ndarray) and isinstance(array, np.ma.MaskedArray)


class Library:
    """NumPy, which also stands for lists and for host arrays of unknown libraries."""

    has_writable_arrays = True
    module: Any = np

    def adopt(self, array: Any) -> Array:
        if is_masked_array(array) and np.ma.is_masked(array):
            raise ValueError("it has masked samples, which cannot be left out here; give them a value with filled()")
        if hasattr(array, "__array__") or not hasattr(array, "__dlpack__"):
            return np.asarray(array)
        return np.from_dlpack(array)

    def convert(self, array: Array, dtype: str) -> Array:
        """The array itself if it has that type and the kernels can read it."""
        return array if array.dtype == dtype and array.flags.aligned else array.astype(dtype)

    def reinterpret(self, array: Array, dtype: str) -> Array:
        """The same bits, as another type of their size."""
        return array.view(dtype)

    def stream(self, array: Array) -> int:
        """The stream on which the library is now queueing work for this array."""
        return 0

    def export(self, array: Array, stream: int | None) -> object:
        """For DLPack. `stream` is where the array will be used, or None for the library's own."""
        return array

    def locate(self, array: Array) -> tuple[int, object, tuple[object, ...]] | None:
        """For a call that may be repeated: the address, the type, and all else that the call depends on.

        None if the array needs more than that. The native module reads plain NumPy arrays itself.
        """
        return None

    def allocate(self, like: Array, shape: Shape, dtype: DType) -> Array:
        """A new array beside `like`."""
        return np.empty(shape, dtype)

    def empty(self, like: Array, operand: _native.Operand, shape: Shape, dtype: str) -> tuple[Array, object]:
        """The same, and its export."""
        array = self.allocate(like, shape, dtype)
        return array, self.export(array, None)

    def deliver(self, result: Array, operand: _native.Operand) -> Array:
        """What `empty` gave, once the work on it is queued."""
        return result

    def from_host(self, values: Array, like: Array) -> Array:
        return values

    def broadcast(self, array: Array, shape: Shape) -> Array:
        return self.module.broadcast_to(array, shape)

    def to_host(self, array: Array) -> Array:
        """A copy, as NumPy's."""
        return np.array(self.adopt(array))

    def will_write(self, array: Array) -> None:
        """Tells the library that this array is about to change behind its back."""


class Imported(Library):
    def __init__(self, module: str) -> None:
        self.module = importlib.import_module(module)

    def adopt(self, array: Any) -> Array:
        return array


class CuPy(Imported):
    def convert(self, array: Array, dtype: str) -> Array:
        if array.dtype == dtype:
            return array
        with array.device:
            return array.astype(dtype)

    def stream(self, array: Array) -> int:
        return int(self.module.cuda.get_current_stream(array.data.device_id).ptr)

    def export(self, array: Array, stream: int | None) -> object:
        return array.__dlpack__(stream=NO_WAIT if stream is None else stream or LEGACY_STREAM)

    def locate(self, array: Array) -> tuple[int, object, tuple[object, ...]] | None:
        data = array.data
        return data.ptr, array.dtype, (data.device_id, array.shape, array.strides)

    def allocate(self, like: Array, shape: Shape, dtype: DType) -> Array:
        with like.device:
            return self.module.empty(shape, dtype)

    def from_host(self, values: Array, like: Array) -> Array:
        with like.device:
            return self.module.asarray(values)

    def to_host(self, array: Array) -> Array:
        return array.get()


class PyTorch(Imported):
    def adopt(self, array: Any) -> Array:
        if array.requires_grad:
            raise ValueError("it requires a gradient, which halokit does not compute; pass tensor.detach()")
        return array.resolve_conj().resolve_neg()

    def convert(self, array: Array, dtype: str) -> Array:
        return array if type_name(array.dtype) == dtype else array.to(getattr(self.module, dtype))

    def reinterpret(self, array: Array, dtype: str) -> Array:
        return array.view(getattr(self.module, dtype))

    def stream(self, array: Array) -> int:
        return int(self.module.cuda.current_stream(array.get_device()).cuda_stream) if array.is_cuda else 0

    def export(self, array: Array, stream: int | None) -> object:
        if stream is None or not array.is_cuda:
            return self.module.to_dlpack(array)
        return array.__dlpack__(stream=stream or LEGACY_STREAM)

    def locate(self, array: Array) -> tuple[int, object, tuple[object, ...]] | None:
        plain = type(array) is self.module.Tensor and array.layout is self.module.strided
        if not plain or array.requires_grad or array.is_neg() or not (array.is_cuda or array.is_cpu):
            return None
        return array.data_ptr(), array.dtype, (array.get_device(), array.shape, array.stride())

    def allocate(self, like: Array, shape: Shape, dtype: DType) -> Array:
        return like.new_empty(shape, dtype=getattr(self.module, type_name(dtype)))

    def from_host(self, values: Array, like: Array) -> Array:
        return self.module.as_tensor(values, device=like.device)

    def to_host(self, array: Array) -> Array:
        return np.array(self.adopt(array).numpy(force=True))

    def will_write(self, array: Array) -> None:
        # Autograd then refuses to use the old values, if it has saved them.
        if not array.is_inference():
            self.module.autograd.graph.increment_version(array)


class Jax(Imported):
    """It shows no stream, so work goes on the default one, and has ended before JAX gets the result."""

    has_writable_arrays = False

    def convert(self, array: Array, dtype: str) -> Array:
        return array.astype(self.module.dtypes.canonicalize_dtype(dtype))

    def export(self, array: Array, stream: int | None) -> object:
        on_host = array.__dlpack_device__()[0] == 1
        return array.__dlpack__(stream=None if on_host else stream or LEGACY_STREAM)

    def empty(self, like: Array, operand: _native.Operand, shape: Shape, dtype: str) -> tuple[Array, object]:
        if self.module.dtypes.canonicalize_dtype(dtype) != dtype:
            raise TypeError(f"JAX holds {dtype} only with jax_enable_x64")
        array = operand.allocate_beside(shape, dtype)
        return array, array

    def deliver(self, result: Array, operand: _native.Operand) -> Array:
        _native.synchronize(operand, 0)
        return self.module.numpy.from_dlpack(result)

    def from_host(self, values: Array, like: Array) -> Array:
        return self.module.device_put(values, like.device)

    def broadcast(self, array: Array, shape: Shape) -> Array:
        return self.module.numpy.broadcast_to(array, shape)


@functools.cache
def _library_named(name: str) -> Library:
    return {"cupy": CuPy, "torch": PyTorch, "jax": Jax}[name](name)


NUMPY = Library()


@functools.cache
def library_of(kind: type) -> Library:
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0].replace("jaxlib", "jax")
        if package in {"cupy", "torch", "jax"}:
            return _library_named(package)
    return NUMPY


def to_host(array: Array) -> Array:
    return library_of(array.__class__).to_host(array)
