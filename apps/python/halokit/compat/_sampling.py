"""Interpolation with SciPy's results.

The library's warp does the work. Where its result could jump with the last bits of a position (between two samples, at
the image's edge, between two integers), the few outputs concerned are worked out again in the order of SciPy's sums.
"""

import itertools
import math
import operator
from typing import Any

import numpy as np

from .._call import SAMPLE_TYPES
from .._libraries import type_name
from .._types import Array, Border
from ._checks import border_of, largest_magnitude, leave_if_short, module_of, real_number, takes_floats
from ._plans import Plan, if_finite
from ._positions import Affine, Map
from ._routing import leave_if_slower, require

INTERPOLATIONS = {0: "nearest", 1: "linear", 2: "spline2", 3: "spline3", 4: "spline4", 5: "spline5"}


def _fold(positions: Array, side: int, mode: str) -> Array:
    """Brings positions back to the image, which decides the side that a tie falls to."""
    xp = module_of(positions)
    if mode in {"constant", "grid-constant", "nearest"}:
        return positions
    if side == 1:
        return positions * 0
    if mode == "grid-wrap":
        periods = xp.where(positions < 0, -xp.trunc((-1 - positions) / side) - 1, (positions + 1) // side)
        return positions - side * periods
    gap = 0 if mode == "mirror" else 1
    period = 2 * (side - 1 + gap)
    within = xp.fmod(positions, period)
    before = xp.where(within < -period / 2, within + period, -within - gap)
    return xp.where(within < 0, before, xp.where(within >= side, period - within - gap, within))


def _index(whole: Array, side: int, border: Border) -> Array:
    """Of the sample that the border puts at a whole position; the nearest for a constant."""
    indices = whole.astype(np.int64)
    if border in {"constant", "nearest"} or side == 1:
        return indices.clip(0, side - 1)
    if border == "wrap":
        return indices % side
    period = 2 * side - 2 * (border == "mirror")
    return module_of(whole).minimum(indices % period, (-indices - (border == "reflect")) % period)


def _interpolate_again(
    data: Array, places: Affine | Map, outputs: Any, order: int, mode: str, border: Border, fill: float
) -> Array:
    """Of order 0 or 1, at the outputs with these indices."""
    xp, taps = module_of(data), []
    for axis in places.axes:
        position = _fold(places.position(axis, outputs), data.shape[axis], mode)
        first = xp.floor(position + 0.5 * (order == 0))
        nearer = 1 - (position - first)
        taps.append([(first, nearer), (first + 1, 1 - nearer)] if order else [(first, 1)])
    total = 0.0
    for corner in itertools.product(*taps):
        indices = [outputs[axis] if axis not in places.axes else None for axis in range(data.ndim)]
        is_inside = True
        for axis, (whole, _) in zip(places.axes, corner, strict=True):
            indices[axis] = _index(whole, data.shape[axis], border)
            is_inside &= indices[axis] == whole
        term = data[tuple(indices)].astype(np.float64)
        term = xp.where(is_inside, term, fill) if border == "constant" else term
        for _, weight in corner:
            term = term * weight
        total = total + term
    return total


def _rounded(values: Array, dtype: Any) -> Array:
    """Half away from zero, and saturated, once it is truncated."""
    limits = np.iinfo(dtype)
    require(abs(values).max() < 2**63, f"NaN or huge values in an output of {dtype}")
    return (values + module_of(values).copysign(0.5, values)).clip(limits.min, limits.max)


def _leave_if_scipy_is_quick(data: Array, places: Affine | Map, order: int) -> None:
    if module_of(data) is not np:
        return
    leave_if_slower(data.ndim == 1, "warping a single line")
    if data.ndim - 1 in places.axes:
        leave_if_short(data, -1, "a warp")
    is_wide = data.dtype.kind in "iu" and data.itemsize > 2
    leave_if_slower(order < 1 + is_wide and not places.is_slanted(), "a plain shift or zoom of a low order")


def plan_sampling(
    result: Array,
    data: Array,
    places: Affine | Map,
    order: Any,
    mode: str,
    cval: Any,
    prefilter: bool,
    in_float64: bool = False,
) -> Plan:
    if operator.index(order) not in INTERPOLATIONS:
        raise RuntimeError(f"there is no spline of order {order}")
    require(mode != "wrap", "the mode wrap, whose period is one pixel short: see grid-wrap")
    require(prefilter or order < 2, "splines without their prefilter")
    leave_if_slower(order < 2 and result.size < data.size / 16, "a few positions in a large image")
    _leave_if_scipy_is_quick(data, places, order)
    # Inside the image, the mode constant mirrors it.
    border, cval = "mirror" if mode == "constant" else border_of(mode), real_number(cval)
    fill = cval if border == "constant" else 0.0
    if order > 0:
        require(math.isfinite(fill), "NaN or infinity in a cval to interpolate")

    xp, to_integers = module_of(data), result.dtype.kind != "f"
    cval_is_held = not to_integers or (
        cval % 1 == 0 and np.iinfo(result.dtype).min <= cval <= np.iinfo(result.dtype).max
    )
    only_copies = order == 0 and result.dtype == data.dtype and type_name(result.dtype) in SAMPLE_TYPES and cval_is_held
    is_final = (takes_floats(result) and not in_float64) or (only_copies and result.dtype.isnative)
    dtype = result.dtype if is_final else np.dtype(float)
    warp = places.warping(interpolation=INTERPOLATIONS[order], border=border, fill=fill)

    def run(data: Array, *, out: Array) -> None:
        is_direct = is_final and out.flags.c_contiguous and not xp.may_share_memory(data, out)
        values = out if is_direct else xp.empty(out.shape, dtype)
        warp(data, out=values)
        doubtful = None
        if order == 0 and places.axes:
            doubtful = places.near_ties(xp)
        elif order == 1 and to_integers and places.axes:
            doubtful = abs(values - xp.floor(values) - 0.5) <= 6e-6 * max(largest_magnitude(data), abs(fill))
        if doubtful is not None and (count := int(xp.count_nonzero(doubtful))):
            leave_if_slower(count > values.size / 8, "positions or values that mostly lie halfway")
            values[doubtful] = _interpolate_again(data, places, xp.nonzero(doubtful), order, mode, border, fill)
        if mode == "constant":
            places.fill_outside(values, dtype.type(cval))
        if not is_direct:
            out[...] = values if is_final or not to_integers else _rounded(values, out.dtype)

    return Plan(result, if_finite(run, "an image to interpolate") if order > 0 else run)
