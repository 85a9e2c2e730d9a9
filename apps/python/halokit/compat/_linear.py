"""The linear filters of `scipy.ndimage`."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._catalog import FUNCTIONS
from .._types import Array, Shape
from ._checks import (
    as_array,
    border_of,
    chosen_axes,
    for_each_axis,
    module_of,
    ndimage_output,
    on_host,
    real_number,
    require_finite,
    require_finite_on_host,
    require_numbers,
    takes_floats,
)
from ._routing import leave_if_slower, require, stand_in
from ._sums import EPSILON, Stencil, correlate_in_turn, correlate_into, in_row_order, truncate
from ._windows import check_line, require_few_reflections, spread_over_axes


def _begin(data: Any, output: Any) -> tuple[Array, Array]:
    data = as_array(data)
    return data, ndimage_output(output, data, data.shape)


def _taps_of(weights: Any) -> Array:
    weights = on_host(weights)
    require_numbers(weights)
    require_finite(weights, "the weights")
    return weights.astype(np.float64)


def _line(data: Array, axis: int, taps: Any, mode: Any, cval: Any, origin: Any = 0) -> Stencil:
    axis = normalize_axis_index(axis, data.ndim)
    return Stencil.along(axis, data.ndim, taps, border_of(mode), real_number(cval), operator.index(origin))


def _filter(data: Any, weights: Any, output: Any, mode: str, cval: float, origin: Any, axes: Any, flip: bool) -> Array:
    data, result = _begin(data, output)
    taps, origins = spread_over_axes(_taps_of(weights), origin, chosen_axes(axes, data), data.ndim)
    taps[np.abs(taps) <= EPSILON] = 0  # SciPy leaves these out.
    border, fill = border_of(mode), real_number(cval)
    stencil = Stencil(taps, origins, border, fill if border == "constant" else 0)
    stencil = stencil.flipped() if flip else stencil
    require_few_reflections(data, stencil.anchor, border)
    correlate_into(result, data, stencil, in_row_order)
    return result


@stand_in("ndimage")
def convolve(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """As in SciPy, sums are in float64, and integer outputs are truncated and wrap.

    >>> convolve([1, 2, 4], [1, 1])
    array([3, 6, 8])
    """
    return _filter(input, weights, output, mode, cval, origin, axes, flip=True)


@stand_in("ndimage")
def correlate(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    return _filter(input, weights, output, mode, cval, origin, axes, flip=False)


def _filter1d(
    data: Any, weights: Any, axis: int, output: Any, mode: str, cval: float, origin: int, flip: bool
) -> Array:
    (data, result), taps = _begin(data, output), _taps_of(weights)
    if taps.ndim != 1:
        raise RuntimeError(f"the weights must have one axis, not {taps.ndim}")
    stencil = _line(data, axis, taps, mode, cval, origin)
    return correlate_in_turn(result, data, [stencil.flipped() if flip else stencil])


@stand_in("ndimage")
def convolve1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    return _filter1d(input, weights, axis, output, mode, cval, origin, flip=True)


@stand_in("ndimage")
def correlate1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    return _filter1d(input, weights, axis, output, mode, cval, origin, flip=False)


def _gaussian_taps(sigma: float, order: int, reach: int) -> Array:
    if operator.index(reach) < 0 or operator.index(order) < 0:
        raise ValueError(f"the radius is {reach} and the order {order}, but neither may be negative")
    x = np.arange(-reach, reach + 1)
    bell = np.exp(-0.5 / (sigma * sigma) * x**2)
    return bell / bell.sum() * (np.polynomial.hermite_e.hermeval(x / sigma, [0] * order + [1]) / sigma**order)


def _gaussian(
    result: Array,
    data: Array,
    axes: Shape,
    sigma: Any,
    order: Any,
    mode: Any,
    cval: Any,
    truncate: float = 4.0,
    radius: Any = None,
) -> Array:
    settings = zip(axes, *(for_each_axis(value, len(axes)) for value in (sigma, order, mode, radius)), strict=True)
    if not (blurred := [setting for setting in settings if setting[1] > 1e-15]):
        return correlate_in_turn(result, data, [])
    axes, sigmas, orders, modes, radii = zip(*blurred, strict=True)
    sigmas, border, fill = tuple(map(float, sigmas)), border_of(modes[0]), real_number(cval)
    # A constant is put around every pass, and a derivative would not hand it on.
    is_plain = len(set(modes)) == 1 and set(radii) == {None} and not (border == "constant" and fill and any(orders))
    if is_plain and len(axes) <= 3 and takes_floats(result):
        orders = tuple(map(operator.index, orders))
        return FUNCTIONS["gaussian"](data, sigmas, orders, border, float(truncate), fill, axes=axes, out=result)
    lines = [
        _line(
            data, axis, _gaussian_taps(width, own, int(truncate * width + 0.5) if reach is None else reach), edge, cval
        )
        for axis, width, own, edge, reach in zip(axes, sigmas, orders, modes, radii, strict=True)
    ]
    return correlate_in_turn(result, data, lines)


@stand_in("ndimage")
def gaussian_filter(
    input: Any,
    sigma: Any,
    order: Any = 0,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
    axes: Any = None,
) -> Array:
    data, result = _begin(input, output)
    return _gaussian(result, data, chosen_axes(axes, data), sigma, order, mode, cval, truncate, radius)


@stand_in("ndimage")
def gaussian_filter1d(
    input: Any,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
) -> Array:
    data, result = _begin(input, output)
    require(sigma > 1e-15, "a sigma of 0 or less")
    return _gaussian(result, data, chosen_axes([axis], data), [sigma], [order], [mode], cval, truncate, [radius])


def _sum_over_axes(
    data: Any,
    output: Any,
    axes: Any,
    mode: Any,
    derive: Callable[[Array, Array, Shape, int, str], Array],
    as_length: bool = False,
) -> Array:
    """Of `derive(result, data, axes, axis, mode)`, in the output's type. With `as_length`, their norm."""
    data, result = _begin(data, output)
    xp, axes = module_of(data), chosen_axes(axes, data)
    require(axes, "a derivative along no axis")
    require(not xp.may_share_memory(data, result), "derivatives in place")
    part = xp.empty_like(result)
    for index, (axis, own) in enumerate(zip(axes, for_each_axis(mode, len(axes)), strict=True)):
        term = derive(part if index else result, data, axes, axis, own)
        if as_length:
            term *= term
        if index:
            result += term
    return xp.sqrt(result, out=result, casting="unsafe") if as_length else result


@stand_in("ndimage")
def laplace(input: Any, output: Any = None, mode: Any = "reflect", cval: float = 0.0, *, axes: Any = None) -> Array:
    def derive(result: Array, data: Array, _: Shape, axis: int, own: str) -> Array:
        return correlate_in_turn(result, data, [_line(data, axis, [1, -2, 1], own, cval)])

    return _sum_over_axes(input, output, axes, mode, derive)


@stand_in("ndimage")
def gaussian_laplace(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Array:
    def derive(result: Array, data: Array, along: Shape, axis: int, own: str) -> Array:
        require(len(along) == data.ndim or "radius" not in kwargs, "a radius for some of the axes")
        along = tuple(sorted(along)) if len(along) == data.ndim else along
        return _gaussian(result, data, along, sigma, [2 * (other == axis) for other in along], own, cval, **kwargs)

    return _sum_over_axes(input, output, axes, mode, derive)


@stand_in("ndimage")
def gaussian_gradient_magnitude(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Array:
    def derive(result: Array, data: Array, _: Shape, axis: int, own: str) -> Array:
        # SciPy blurs along every axis, whichever it differentiates along.
        along = tuple(range(data.ndim))
        return _gaussian(result, data, along, sigma, [int(other == axis) for other in along], own, cval, **kwargs)

    return _sum_over_axes(input, output, axes, mode, derive, as_length=True)


def _edge_filter(data: Any, axis: int, output: Any, mode: Any, cval: float, smoothing: list[int]) -> Array:
    data, result = _begin(data, output)
    axis, modes = normalize_axis_index(axis, data.ndim), for_each_axis(mode, data.ndim)
    across = [_line(data, other, smoothing, modes[other], cval) for other in range(data.ndim) if other != axis]
    return correlate_in_turn(result, data, [_line(data, axis, [-1, 0, 1], modes[axis], cval), *across])


@stand_in("ndimage")
def sobel(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: float = 0.0) -> Array:
    return _edge_filter(input, axis, output, mode, cval, [1, 2, 1])


@stand_in("ndimage")
def prewitt(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: float = 0.0) -> Array:
    return _edge_filter(input, axis, output, mode, cval, [1, 1, 1])


def _uniform(data: Any, axes: Any, size: Any, output: Any, mode: Any, cval: float, origin: Any) -> Array:
    data, result = _begin(data, output)
    axes = chosen_axes(axes, data)
    settings = zip(axes, *(for_each_axis(value, len(axes)) for value in (size, mode, origin)), strict=True)
    boxes = {
        axis: _line(data, axis, np.ones(int(side)), own, cval, shift) for axis, side, own, shift in settings if side > 1
    }
    # SciPy's running sum carries a NaN to the end of its line.
    require_finite_on_host(data, "the data of a uniform filter")
    require_finite([0, *(box.fill for box in boxes.values())], "the cval of a uniform filter")
    borders = {(box.border, box.fill) for box in boxes.values()}
    if (
        takes_floats(result)
        and len(borders) == 1
        and len(boxes) <= 3
        and not any(any(box.origins) for box in boxes.values())
    ):
        sides = [box.taps.size for box in boxes.values()]
        return FUNCTIONS["box"](data, sides, *borders.pop(), axes=tuple(boxes), out=result)
    leave_if_slower(result.dtype.kind != "f", "means that are truncated to integers")
    for box in boxes.values():
        means, data = box.sum(data, "direct", dtype=np.float64) / box.taps.size, module_of(data).empty_like(result)
        if result.dtype.kind == "f":
            data[...] = means
        else:
            truncate(means, data)
    return correlate_in_turn(result, data, [])


@stand_in("ndimage")
def uniform_filter(
    input: Any,
    size: Any = 3,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    return _uniform(input, axes, size, output, mode, cval, origin)


@stand_in("ndimage")
def uniform_filter1d(
    input: Any, size: int, axis: int = -1, output: Any = None, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Array:
    check_line(size, mode, origin)
    return _uniform(input, [axis], [size], output, [mode], cval, [origin])
