"""Takes the arrays of one call to the library, and brings its results back."""

from typing import Any, ClassVar

import numpy as np

from . import _native
from ._axes import axes_of
from ._libraries import NUMPY, Library, library_of, type_name
from ._types import Array, DType, Shape

SAMPLE_TYPES = tuple(_native.sample_types)

COMPLEX_TYPES = ("complex64", "complex128")

NUMPY_TYPES = {name: np.dtype(name) for name in SAMPLE_TYPES + COMPLEX_TYPES}

NUMPY_SAMPLE_TYPES = frozenset(NUMPY_TYPES[name] for name in SAMPLE_TYPES)

READ_AS = {
    **{name: name for name in SAMPLE_TYPES},
    **{"bool": "uint8", "int8": "int16", "float16": "float32", "bfloat16": "float32"},
    **dict.fromkeys(("int32", "uint32", "int64", "uint64", "float128"), "float64"),
}


class Placeholder:
    """Stands for an array while a pipeline is traced."""

    def stage(self, operation: str, arguments: dict[str, Any]) -> Array:
        """What the operation gives on this image."""
        raise NotImplementedError


def _is_plain(array: Array) -> bool:
    """Whether it is NumPy's, and readable as it is: the usual case, and the one where microseconds show."""
    return type(array) is np.ndarray and array.dtype in NUMPY_SAMPLE_TYPES and array.ndim > 0 and array.flags.aligned


class Call:
    """The main input decides the library of the results, their device and the stream."""

    __slots__ = ("array", "axes", "channels_last", "input", "library", "operation", "request", "stream")
    read_as: ClassVar = READ_AS

    def __init__(
        self,
        operation: str,
        array: Array,
        name: str,
        arguments: dict[str, Any],
        guess: bool = True,
        volumes: bool | None = None,
    ) -> None:
        """`arguments`, `guess` and `volumes` are as for `axes_of`."""
        self.operation = operation
        self.library: Library
        if _is_plain(array):
            self.library, self.array, self.input, self.stream = NUMPY, array, _native.Operand(array, False), 0
        else:
            self.library = library_of(array.__class__)
            self.array, self.input = self._read(self.library, array, name, None)
            self.stream = self.library.stream(self.array)
        self.axes, self.channels_last = axes_of(operation, self.array.shape, arguments, guess, volumes)
        self.request = _native.Request(operation, arguments, self.stream, self.axes, self.channels_last)

    def _read(self, library: Library, array: Array, name: str, stream: int | None) -> tuple[Array, _native.Operand]:
        try:
            array = library.adopt(array)
            given = type_name(array.dtype)
            if given not in self.read_as:
                raise TypeError(f"its type is {given}, but must be {'real' if self.read_as is READ_AS else 'numeric'}")
            if array.ndim == 0:
                raise ValueError("it has no axes")
            array = library.convert(array, self.read_as[given])
            return array, _native.Operand(library.export(array, stream), False)
        except ValueError as error:
            raise ValueError(f"{self.operation}: bad {name}: {error}") from error
        except (TypeError, BufferError, AttributeError) as error:
            raise TypeError(f"{self.operation}: bad {name}: {error}") from error

    def operand(self, array: Array, name: str, most_axes: int | None = 3) -> _native.Operand:
        if _is_plain(array):
            operand = _native.Operand(array, False)
        else:
            library = library_of(array.__class__)
            array, operand = self._read(library, array, name, None if library is self.library else self.stream)
        if most_axes is not None and array.ndim > most_axes:
            raise ValueError(f"{self.operation}: bad {name}: its shape {tuple(array.shape)} has too many axes")
        return operand

    def optional(self, array: Array, name: str, most_axes: int | None = 3) -> _native.Operand | None:
        return None if array is None else self.operand(array, name, most_axes)

    def refuse_batch(self, name: str, most_axes: int) -> None:
        if self.array.ndim > most_axes:
            raise ValueError(f"{self.operation}: bad {name}: its shape {self.input.shape} has too many axes")

    def batch_shape(self) -> Shape:
        item = (*self.axes, -1) if self.channels_last else self.axes
        if len(item) >= self.array.ndim:
            return ()
        return tuple(extent for axis, extent in enumerate(self.input.shape, -self.array.ndim) if axis not in item)

    def float_type(self) -> str:
        return "float64" if self.input.dtype == "float64" else "float32"

    def output(
        self, out: Array, shape: Shape, dtype: DType, default: str, types: tuple[str, ...] = SAMPLE_TYPES
    ) -> tuple[Array, _native.Operand]:
        """`out` or a new array of one of `types`, for `deliver`, and its operand."""
        if out is None and dtype is None and self.library is NUMPY:
            result = np.empty(shape, NUMPY_TYPES[default])
            return result, _native.Operand(result, True)
        name = default if dtype is None else type_name(dtype)
        if name not in types:
            raise TypeError(f"{self.operation}: dtype must be one of {', '.join(types)}, not {name}")
        if out is None:
            try:
                result, exported = self.library.empty(self.array, self.input, shape, name)
            except TypeError as error:
                raise TypeError(f"{self.operation}: bad dtype: {error}") from error
            return result, _native.Operand(exported, True)

        if not self.library.has_writable_arrays:
            raise TypeError(f"{self.operation}: JAX arrays cannot be written to, so they take no out")
        library = library_of(out.__class__)
        if library is not self.library or (library is NUMPY and not hasattr(out, "flags")):
            raise TypeError(f"{self.operation}: out is a {type(out).__name__}, but the input is of another kind")
        given = type_name(out.dtype)
        if given not in types or (dtype is not None and given != name):
            wanted = f"one of {', '.join(types)}" if dtype is None else name
            raise TypeError(f"{self.operation}: out is {given}, but must be {wanted}")
        if tuple(out.shape) != shape:
            raise ValueError(f"{self.operation}: out has shape {tuple(out.shape)}, but must have {shape}")
        if library.convert(out, given) is not out or (library is not NUMPY and library.adopt(out) is not out):
            raise ValueError(f"{self.operation}: out must be aligned, and hold its samples as this machine does")
        try:
            operand = _native.Operand(library.export(out, None), True)
        except TypeError as error:
            raise ValueError(f"{self.operation}: bad out: {error}") from error
        library.will_write(out)
        return out, operand

    def deliver(self, result: Array) -> Array:
        return result if self.library is NUMPY else self.library.deliver(result, self.input)

    def from_host(self, values: Array) -> Array:
        return self.library.from_host(values, self.array)
