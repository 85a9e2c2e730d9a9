"""The convolutions of `scipy.signal`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import _convolution, _fir
from .._types import Array, Border, Shape, SumMethod
from ._checks import (
    as_array,
    largest_magnitude,
    leave_if_short,
    leave_on_host,
    module_of,
    require_finite,
    require_numbers,
)
from ._routing import leave_if_slower, require, stand_in
from ._signals import with_zeros

_BOUNDARIES: dict[str, Border] = {
    "fill": "constant",
    "pad": "constant",
    "wrap": "wrap",
    "circular": "wrap",
    "symm": "reflect",
    "symmetric": "reflect",
}


def _second_is_larger(mode: str, first: Shape, second: Shape) -> bool:
    """Mode valid slides the smaller operand inside the larger, whichever comes first."""
    if mode not in {"full", "same", "valid"}:
        raise ValueError(f"mode must be full, same or valid, not {mode!r}")
    if mode != "valid" or all(np.greater_equal(first, second)):
        return False
    if any(np.greater(first, second)):
        raise ValueError(f"mode valid needs one operand to fit in the other, but they are {first} and {second}")
    return True


def _operands(in1: Any, in2: Any) -> tuple[Array, Array]:
    require(module_of(in1) is module_of(in2), "operands in two memories")
    return as_array(in1), as_array(in2)


def _weight_of(kernel: Array) -> float:
    return float(abs(kernel.astype(np.float64)).sum())


def _filter2d(in1: Any, in2: Any, mode: Any, boundary: str, fillvalue: Any, flip: bool) -> Array:
    image, kernel = _operands(in1, in2)
    if image.ndim != 2 or kernel.ndim != 2:
        raise ValueError(f"both operands must have 2 axes, not {image.ndim} and {kernel.ndim}")
    if boundary not in _BOUNDARIES:
        raise ValueError(f"boundary must be one of {', '.join(_BOUNDARIES)}, not {boundary!r}")
    swapped = _second_is_larger(mode, image.shape, kernel.shape)
    if swapped:
        image, kernel = kernel, image
    require_numbers(image, kernel, np.asarray(fillvalue))
    require_finite(kernel, "the kernel")
    dtype = np.result_type(image, kernel)
    require(dtype not in (np.bool, np.float16), f"data of type {dtype}")
    if dtype.kind != "f":
        require_finite(fillvalue, "the fillvalue of integers")
    fill = float(np.asarray(fillvalue).astype(dtype).item())

    exact = dtype.kind != "f"
    if exact:
        size = _weight_of(kernel) * max(largest_magnitude(image), abs(fill))
        require(size < 2**53, "integer sums that could pass 2^53")
    rows, columns = kernel.shape
    origin = (columns % 2 - 1, rows % 2 - 1) if mode == "same" else (0, 0)
    operation = _convolution.convolve if flip else _convolution.correlate
    border, sums = _BOUNDARIES[boundary], np.float64 if exact else dtype
    result = operation(image, kernel, mode, border, fill, "direct", sums, origin=origin)
    if exact:
        result = result.astype(np.int64).astype(dtype)
    return result[::-1, ::-1] if swapped and not flip else result


@stand_in("signal")
def convolve2d(in1: Any, in2: Any, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0) -> Array:
    """As in SciPy, integers wrap.

    >>> convolve2d([[1, 2, 4]], [[1, 1]], mode="same")
    array([[1, 3, 6]])
    """
    return _filter2d(in1, in2, mode, boundary, fillvalue, flip=True)


@stand_in("signal")
def correlate2d(in1: Any, in2: Any, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0) -> Array:
    """As in SciPy, integers wrap.

    >>> correlate2d([[1, 2, 4]], [[1, 1]], mode="same")
    array([[3, 6, 4]])
    """
    return _filter2d(in1, in2, mode, boundary, fillvalue, flip=False)


def _by_parts(product: Callable[[Array, Array], Array], a: Array, b: Array) -> Array:
    """The complex form of a real convolution."""
    of_real = product(a.real, b.real) + 1j * product(a.real, b.imag) if b.dtype.kind == "c" else product(a.real, b)
    return of_real + 1j * _by_parts(product, a.imag, b) if a.dtype.kind == "c" else of_real


def _convolve_along(a: Array, b: Array, axis: int, dtype: Any, method: SumMethod) -> Array:
    """In full. On the other axis, if there is one, the operands broadcast."""
    taps, signals = sorted((a.swapaxes(axis, -1), b.swapaxes(axis, -1)), key=lambda rows: rows.shape[-1])
    bank = signals.ndim == 2 and len(signals) == 1
    longer = with_zeros(signals, -1, 0, taps.shape[-1] - 1)
    return _fir.fir(longer, taps, method, dtype, bank=bank, axis=-1).swapaxes(axis, -1)


def _convolve(a: Array, b: Array, mode: str, axes: Any, dtype: Any, method: SumMethod = "auto") -> Array:
    """Along the other axes the operands broadcast. The result has `dtype`, unless nothing is summed."""
    if a.ndim != b.ndim:
        raise ValueError(f"the operands have {a.ndim} and {b.ndim} axes, but must have as many")
    require(a.ndim > 0, "data without axes")
    for operand in a, b:
        require_finite(operand, "an operand")
    return _convolve_finite(a, b, mode, axes, dtype, method)


def _convolve_finite(a: Array, b: Array, mode: str, axes: Any, dtype: Any, method: SumMethod) -> Array:
    if not (asked := range(a.ndim) if axes is None else normalize_axis_tuple(axes, a.ndim)):
        raise ValueError("axes is empty")
    summed = sorted(axis for axis in asked if a.shape[axis] > 1 and b.shape[axis] > 1)
    np.broadcast_shapes(*(np.delete(operand.shape, summed) for operand in (a, b)))
    _second_is_larger(mode, *(tuple(operand.shape[axis] for axis in summed) for operand in (a, b)))

    kernel, image = sorted((a, b), key=lambda operand: operand.size)
    leave_on_host(a, max(kernel.shape) > 1 << 14, "two long operands")
    if len(summed) == 1:
        leave_if_short(image, summed[0], "a convolution")
    if not summed:
        full = a * b
    elif len(summed) == 1 and a.ndim <= 2:
        full = _convolve_along(a, b, summed[0], dtype, method)
    elif np.dtype(dtype).kind == "c":
        return _by_parts(
            partial(_convolve_finite, mode=mode, axes=axes, dtype=np.finfo(dtype).dtype, method=method), a, b
        )
    elif kernel.size > math.prod(kernel.shape[axis] for axis in summed):
        axis = next(axis for axis in range(a.ndim) if axis not in summed and kernel.shape[axis] > 1)
        count, xp = kernel.shape[axis], module_of(a)
        leave_if_slower(image.size < count << 14, "many small items with a kernel each")
        pairs = zip(
            *(xp.split(own, count, axis) if own.shape[axis] > 1 else [own] * count for own in (a, b)), strict=True
        )
        full = xp.concatenate(
            [_convolve_finite(one, other, "full", summed, dtype, method) for one, other in pairs], axis
        )
    else:
        require(len(summed) <= 3, "sums along over three axes")
        kernel = kernel.reshape([kernel.shape[axis] for axis in summed])
        how: dict[str, Any] = {"method": method, "dtype": dtype, "axes": summed}
        if mode == "valid" and all(image.shape[axis] >= side for axis, side in zip(summed, kernel.shape, strict=True)):
            return _convolution.convolve(image, kernel, "valid", **how)
        if mode == "same" and image is a:
            origin = [side % 2 - 1 for side in reversed(kernel.shape)] + [0] * (kernel.ndim == 1)
            return _convolution.convolve(image, kernel, "same", origin=origin, **how)
        full = _convolution.convolve(image, kernel, "full", **how)
    if mode == "full":
        return full
    valid = [abs(a.shape[axis] - b.shape[axis]) + 1 if axis in summed else side for axis, side in enumerate(full.shape)]
    kept = zip(full.shape, a.shape if mode == "same" else valid, strict=True)
    return full[tuple(slice((side - own) // 2, (side + own) // 2) for side, own in kept)].copy()


def _by_transform(in1: Any, in2: Any, mode: str, axes: Any) -> Array:
    a, b = _operands(in1, in2)
    require_numbers(a, b, kinds="biufc")
    floats = (np.promote_types(own.dtype, np.float32) if own.dtype.kind in "fc" else np.float64 for own in (a, b))
    return _convolve(a, b, mode, axes, np.result_type(*floats))


@stand_in("signal")
def fftconvolve(in1: Any, in2: Any, mode: str = "full", axes: Any = None) -> Array:
    """By whichever method is fastest.

    >>> fftconvolve([1, 2, 4], [1, 1])
    array([1., 3., 6., 4.])
    """
    return _by_transform(in1, in2, mode, axes)


@stand_in("signal")
def oaconvolve(in1: Any, in2: Any, mode: str = "full", axes: Any = None) -> Array:
    return _by_transform(in1, in2, mode, axes)


def _in_common_type(a: Array, b: Array, mode: str, method: str) -> Array:
    if method not in {"auto", "direct", "fft"}:
        raise ValueError(f"method must be auto, direct or fft, not {method!r}")
    require_numbers(a, b, kinds="biufc")
    dtype = np.result_type(a.dtype, b.dtype)
    require(dtype not in (np.bool, np.float16), f"data of type {dtype}")
    if a.ndim == b.ndim:
        _second_is_larger(mode, a.shape, b.shape)
    leave_if_slower(a.ndim == 1 and min(a.size, b.size) < 32, "a short filter along one axis")
    if dtype.kind in "fc":
        return _convolve(a, b, mode, None, dtype, "direct" if method == "direct" else "auto").astype(dtype, copy=False)
    kernel, image = sorted((a, b), key=lambda operand: operand.size)
    bound = _weight_of(kernel) * largest_magnitude(image)
    require(bound < 2**53, "integer sums that could pass 2^53")
    require(method == "direct" or bound < 2**31, "large integers, which a transform may not keep")
    sums = _convolve(a, b, mode, None, np.float64, "direct" if bound >= 2**31 else "auto")
    return module_of(sums).rint(sums.astype(np.float64, copy=False)).astype(np.int64).astype(dtype, copy=False)


@stand_in("signal")
def convolve(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Array:
    return _in_common_type(*_operands(in1, in2), mode, method)


@stand_in("signal")
def correlate(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Array:
    a, b = _operands(in1, in2)
    require(method != "direct" or a.dtype == b.dtype, "a direct correlation of two types")
    require_numbers(b, kinds="biufc")
    flipped = module_of(b).flip(b)
    return _in_common_type(a, flipped.conj() if b.dtype.kind == "c" else flipped, mode, method)
