"""The warps of `scipy.ndimage`, and its spline filter."""

import functools
import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._types import Array, Border
from ._checks import (
    as_array,
    border_of,
    for_each_axis,
    leave_on_host,
    module_of,
    ndimage_output,
    on_host,
    require_numbers,
)
from ._plans import Plan, if_finite, planned
from ._positions import Affine, Map
from ._routing import require, stand_in
from ._sampling import plan_sampling
from ._sums import Stencil, correlations

B_SPLINES = {2: [1, 6, 1], 3: [1, 4, 1], 4: [1, 76, 230, 76, 1], 5: [1, 26, 66, 26, 1]}
"""At whole positions, by their order, and without their scale."""

PREFILTER_BORDERS: dict[str, Border] = {
    "reflect": "reflect",
    "grid-mirror": "reflect",
    "nearest": "reflect",
    "grid-wrap": "wrap",
}
"""Every other mode mirrors."""


def _numbers(value: Any, count: int) -> Array:
    return np.array(for_each_axis(on_host(value).tolist(), count), np.float64).reshape(count)


@stand_in("ndimage")
def map_coordinates(
    input: Any,
    coordinates: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Array:
    data = as_array(input)
    coordinates = module_of(data).asarray(coordinates)
    if coordinates.ndim < 2 or len(coordinates) != data.ndim:
        raise RuntimeError(f"the coordinates are {coordinates.shape}, but need an array for each of {data.ndim} axes")
    require_numbers(coordinates)
    result = ndimage_output(output, data, coordinates.shape[1:])
    plan_sampling(result, data, Map(coordinates, data.shape), order, mode, cval, prefilter).step(data, out=result)
    return result


@planned
def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Any = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Plan:
    data, matrix = as_array(input), on_host(matrix).astype(np.float64)
    if output_shape is None:
        output_shape = (output if isinstance(output, module_of(data).ndarray) else data).shape
    result, rank = ndimage_output(output, data, tuple(output_shape)), data.ndim
    if matrix.shape == (rank + 1, rank + 1) and matrix[-1].tolist() == [0] * rank + [1]:
        matrix = matrix[:-1]
    if matrix.shape == (rank, rank + 1):
        matrix, offset = matrix[:, :-1], matrix[:, -1]
    if result.ndim != rank or matrix.shape not in {(rank,), (rank, rank)} or not (matrix.ndim == 2 or matrix.all()):
        raise ValueError(f"a matrix of {matrix.shape} does not take {result.shape} to {data.shape}")
    if matrix.ndim == 1:
        places = Affine(np.diag(matrix), np.zeros(rank), data.shape, result.shape, _numbers(offset, rank) / matrix)
    else:
        places = Affine(matrix, _numbers(offset, rank), data.shape, result.shape)
    return plan_sampling(result, data, places, order, mode, cval, prefilter)


@planned
def shift(
    input: Any,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Plan:
    data = as_array(input)
    result = ndimage_output(output, data, data.shape)
    places = Affine(np.eye(data.ndim), -_numbers(shift, data.ndim), data.shape, data.shape)
    return plan_sampling(result, data, places, order, mode, cval, prefilter)


@planned
def zoom(
    input: Any,
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Plan:
    data = as_array(input)
    factors = for_each_axis(zoom, data.ndim)
    result = ndimage_output(
        output, data, tuple(round(float(side * own)) for side, own in zip(data.shape, factors, strict=True))
    )
    require(result.size > 0, "empty arrays")
    require(not (grid_mode and mode == "constant"), "grid_mode with the mode constant, which SciPy warns of")
    require(result.dtype == data.dtype or any(own != 1 for own in factors), "a zoom of 1 into another type")
    # Either the outer edges of the pixels line up, or the centres of the outer pixels.
    less, half = (0, 0.5) if grid_mode else (1, 0.0)
    scales = [
        (old - less) / (new - less) if new > less else 1 for old, new in zip(data.shape, result.shape, strict=True)
    ]
    places = Affine(np.diag(np.array(scales, float)), np.full(data.ndim, -half), data.shape, result.shape, half)
    return plan_sampling(result, data, places, order, mode, cval, prefilter)


def _cosine_and_sine(degrees: float) -> tuple[float, float]:
    """From the nearest quarter turn, as SciPy does: they then agree to the bit at multiples of 15 degrees."""
    quarters = math.floor(abs(degrees) / 45 + 1) // 2
    rest = math.radians(abs(degrees) - 90 * quarters)
    cosine, sine = math.cos(rest), math.sin(rest)
    for _ in range(quarters % 4):
        cosine, sine = -sine, cosine
    return cosine, sine if degrees >= 0 else -sine


@planned
def rotate(
    input: Any,
    angle: float,
    axes: Any = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0.0,
    prefilter: bool = True,
) -> Plan:
    """Order 1 is summed in float64. A position within a sine's last bit of a tie may fall to the other side.

    >>> rotate([[1, 2, 3]], 90, order=1)
    array([[3],
           [2],
           [1]])
    """
    data = as_array(input)
    if data.ndim < 2 or len(axes) != 2:
        raise ValueError(f"rotating needs two axes of the input, which has {data.ndim}, but axes is {axes}")
    plane = sorted(normalize_axis_tuple(axes, data.ndim))
    require(math.isfinite(angle) and abs(angle) <= 1e14, f"the angle {angle}")
    cosine, sine = _cosine_and_sine(float(angle))
    turn, shape = np.array([[cosine, sine], [-sine, cosine]]), np.array(data.shape)
    size = shape[plane]
    if reshape:
        shape[plane] = np.ptp(turn @ [[0, 0, size[0], size[0]], [0, size[1], 0, size[1]]], axis=1) + 0.5
    matrix, offset = np.eye(data.ndim), np.zeros(data.ndim)
    matrix[np.ix_(plane, plane)], offset[plane] = turn, (size - 1) / 2 - turn @ ((shape[plane] - 1) / 2)
    result = ndimage_output(output, data, tuple(shape.tolist()))
    places = Affine(matrix, offset, data.shape, result.shape)
    return plan_sampling(result, data, places, order, mode, cval, prefilter, in_float64=order == 1)


@functools.cache
def _prefilter_taps(order: int) -> Array:
    """The inverse of the B-spline, as far as float64 can tell it from 0."""
    spline = np.array(B_SPLINES[order]) / sum(B_SPLINES[order])
    half = np.fft.irfft(1 / abs(np.fft.rfft(spline, 256)))[:128]
    half = half[: np.argmax(abs(half) < 1e-15)]
    return np.concatenate([half[:0:-1], half])


@planned
def spline_filter(input: Any, order: int = 3, output: Any = np.float64, mode: str = "mirror") -> Plan:
    data = as_array(input)
    result = ndimage_output(output, data, data.shape, "f")
    if order not in B_SPLINES:
        raise RuntimeError(f"there is no spline filter of order {order}")
    border_of(mode)
    leave_on_host(data, data.ndim == 1, "the spline of a single line")
    taps, border = _prefilter_taps(order), PREFILTER_BORDERS.get(mode, "mirror")
    require(
        border != "reflect" or all(side > len(taps) / 2 for side in data.shape),
        "short reflected axes, where SciPy's is inexact",
    )
    lines = [Stencil.along(axis, data.ndim, taps, border, 0) for axis in range(data.ndim)]
    return Plan(result, if_finite(correlations(lines, data, result), "the data of a spline"))
