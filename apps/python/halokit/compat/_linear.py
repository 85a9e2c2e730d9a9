"""The linear filters of `scipy.ndimage`."""

import operator
from collections.abc import Callable
from functools import partial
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
    leave_if_short,
    leave_on_host,
    module_of,
    ndimage_output,
    on_host,
    real_number,
    require_finite,
    require_numbers,
    takes_floats,
)
from ._plans import Plan, Step, if_finite, in_turn, planned
from ._routing import leave_if_slower, require
from ._sums import EPSILON, Stencil, correlations, exact_correlation, in_row_order, truncate
from ._windows import check_line, spread_over_axes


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


def _filter(data: Any, weights: Any, output: Any, mode: str, cval: float, origin: Any, axes: Any, flip: bool) -> Plan:
    data, result = _begin(data, output)
    taps, placement = spread_over_axes(_taps_of(weights), origin, chosen_axes(axes, data), data.ndim)
    taps[np.abs(taps) <= EPSILON] = 0  # SciPy leaves these out.
    border, fill = border_of(mode), real_number(cval)
    stencil = Stencil(taps, placement, border, fill if border == "constant" else 0)
    stencil = stencil.flipped() if flip else stencil
    stencil.placement.require_few_reflections(data, border)
    if module_of(data) is not np and takes_floats(result) and taps.all():
        return Plan(result, stencil.summing("direct"))  # In the data's type, as CuPy sums.
    return Plan(result, exact_correlation(stencil, in_row_order))


@planned
def convolve(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    """As in SciPy, sums are in float64, and integer outputs are truncated and wrap.

    >>> convolve([1, 2, 4], [1, 1])
    array([3, 6, 8])
    """
    return _filter(input, weights, output, mode, cval, origin, axes, flip=True)


@planned
def correlate(
    input: Any,
    weights: Any,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _filter(input, weights, output, mode, cval, origin, axes, flip=False)


def _filter1d(data: Any, weights: Any, axis: int, output: Any, mode: str, cval: float, origin: int, flip: bool) -> Plan:
    (data, result), taps = _begin(data, output), _taps_of(weights)
    if taps.ndim != 1:
        raise RuntimeError(f"the weights must have one axis, not {taps.ndim}")
    stencil = _line(data, axis, taps, mode, cval, origin)
    return Plan(result, correlations([stencil.flipped() if flip else stencil], data, result))


@planned
def convolve1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Plan:
    return _filter1d(input, weights, axis, output, mode, cval, origin, flip=True)


@planned
def correlate1d(
    input: Any,
    weights: Any,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Plan:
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
) -> Step:
    settings = zip(axes, *(for_each_axis(value, len(axes)) for value in (sigma, order, mode, radius)), strict=True)
    if not (blurred := [setting for setting in settings if setting[1] > 1e-15]):
        return in_turn([])
    axes, sigmas, orders, modes, radii = zip(*blurred, strict=True)
    sigmas, border, fill = tuple(map(float, sigmas)), border_of(modes[0]), real_number(cval)
    # A constant is put around every pass, and a derivative would not hand it on.
    is_plain = len(set(modes)) == 1 and set(radii) == {None} and not (border == "constant" and fill and any(orders))
    if is_plain and len(axes) <= 3 and takes_floats(result):
        orders = tuple(map(operator.index, orders))
        return partial(
            FUNCTIONS["gaussian"],
            sigma=sigmas,
            order=orders,
            border=border,
            truncate=float(truncate),
            fill=fill,
            axes=axes,
        )
    lines = [
        _line(
            data, axis, _gaussian_taps(width, own, int(truncate * width + 0.5) if reach is None else reach), edge, cval
        )
        for axis, width, own, edge, reach in zip(axes, sigmas, orders, modes, radii, strict=True)
    ]
    return correlations(lines, data, result)


@planned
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
) -> Plan:
    data, result = _begin(input, output)
    return Plan(result, _gaussian(result, data, chosen_axes(axes, data), sigma, order, mode, cval, truncate, radius))


@planned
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
) -> Plan:
    data, result = _begin(input, output)
    require(sigma > 1e-15, "a sigma of 0 or less")
    axes = chosen_axes([axis], data)
    return Plan(result, _gaussian(result, data, axes, [sigma], [order], [mode], cval, truncate, [radius]))


def _sum_over_axes(
    data: Any,
    output: Any,
    axes: Any,
    mode: Any,
    derive: Callable[[Array, Array, Shape, int, str], Step],
    as_length: bool = False,
) -> Plan:
    """Of `derive(result, data, axes, axis, mode)`, in the output's type. With `as_length`, their norm."""
    data, result = _begin(data, output)
    xp, axes = module_of(data), chosen_axes(axes, data)
    require(axes, "a derivative along no axis")
    steps = [derive(result, data, axes, *own) for own in zip(axes, for_each_axis(mode, len(axes)), strict=True)]

    def run(data: Array, *, out: Array) -> None:
        require(not xp.may_share_memory(data, out), "derivatives in place")
        steps[0](data, out=out)
        part = xp.empty_like(out)
        if as_length:
            out *= out
        for step in steps[1:]:
            step(data, out=part)
            out += xp.square(part, out=part) if as_length else part
        if as_length:
            xp.sqrt(out, out=out, casting="unsafe")

    return Plan(result, run)


@planned
def laplace(input: Any, output: Any = None, mode: Any = "reflect", cval: float = 0.0, *, axes: Any = None) -> Plan:
    def derive(result: Array, data: Array, _: Shape, axis: int, own: str) -> Step:
        return correlations([_line(data, axis, [1, -2, 1], own, cval)], data, result)

    return _sum_over_axes(input, output, axes, mode, derive)


@planned
def gaussian_laplace(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Plan:
    def derive(result: Array, data: Array, along: Shape, axis: int, own: str) -> Step:
        require(len(along) == data.ndim or "radius" not in kwargs, "a radius for some of the axes")
        along = tuple(sorted(along)) if len(along) == data.ndim else along
        return _gaussian(result, data, along, sigma, [2 * (other == axis) for other in along], own, cval, **kwargs)

    return _sum_over_axes(input, output, axes, mode, derive)


@planned
def gaussian_gradient_magnitude(
    input: Any,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    *,
    axes: Any = None,
    **kwargs: Any,
) -> Plan:
    def derive(result: Array, data: Array, _: Shape, axis: int, own: str) -> Step:
        # SciPy blurs along every axis, whichever it differentiates along.
        along = tuple(range(data.ndim))
        return _gaussian(result, data, along, sigma, [int(other == axis) for other in along], own, cval, **kwargs)

    return _sum_over_axes(input, output, axes, mode, derive, as_length=True)


def _edge_filter(data: Any, axis: int, output: Any, mode: Any, cval: float, smoothing: list[int]) -> Plan:
    data, result = _begin(data, output)
    axis, modes = normalize_axis_index(axis, data.ndim), for_each_axis(mode, data.ndim)
    leave_if_short(data, -1, "a window")
    across = [_line(data, other, smoothing, modes[other], cval) for other in range(data.ndim) if other != axis]
    return Plan(result, correlations([_line(data, axis, [-1, 0, 1], modes[axis], cval), *across], data, result))


@planned
def sobel(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: float = 0.0) -> Plan:
    return _edge_filter(input, axis, output, mode, cval, [1, 2, 1])


@planned
def prewitt(input: Any, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: float = 0.0) -> Plan:
    return _edge_filter(input, axis, output, mode, cval, [1, 1, 1])


def _mean(box: Stencil) -> Step:
    """The sum is exact for integers, so its quotient is truncated as in SciPy."""
    summing = box.summing("direct")

    def run(data: Array, *, out: Array) -> None:
        means = summing(data, dtype=np.float64) / box.taps.size
        if out.dtype.kind == "f":
            out[...] = means
        else:
            truncate(means, out)

    return run


def _uniform(data: Any, axes: Any, size: Any, output: Any, mode: Any, cval: float, origin: Any) -> Plan:
    data, result = _begin(data, output)
    axes = chosen_axes(axes, data)
    settings = zip(axes, *(for_each_axis(value, len(axes)) for value in (size, mode, origin)), strict=True)
    boxes = {
        axis: _line(data, axis, np.ones(int(side)), own, cval, shift) for axis, side, own, shift in settings if side > 1
    }
    require_finite([0, *(box.fill for box in boxes.values())], "the cval of a uniform filter")
    leave_if_slower(result.dtype.kind != "f", "means that are truncated to integers")
    leave_on_host(data, data.ndim == 1, "the mean along a single line")
    for box in boxes.values():
        box.placement.leave_if_thin(data)
    borders = {(box.border, box.fill) for box in boxes.values()}
    is_centred = not any(any(box.placement.origins) for box in boxes.values())
    if takes_floats(result) and is_centred and len(borders) == 1 and len(boxes) <= 3:
        (border, fill), sides = borders.pop(), [box.taps.size for box in boxes.values()]
        step: Step = partial(FUNCTIONS["box"], size=sides, border=border, fill=fill, axes=tuple(boxes))
    else:
        leave_if_slower(True, "means with an origin, or with several modes")
        step = in_turn([_mean(box) for box in boxes.values()])
    # SciPy's running sum carries a NaN to the end of its line.
    return Plan(result, if_finite(step, "the data of a uniform filter"))


@planned
def uniform_filter(
    input: Any,
    size: Any = 3,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _uniform(input, axes, size, output, mode, cval, origin)


@planned
def uniform_filter1d(
    input: Any, size: int, axis: int = -1, output: Any = None, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Plan:
    check_line(size, mode, origin)
    return _uniform(input, [axis], [size], output, [mode], cval, [origin])
