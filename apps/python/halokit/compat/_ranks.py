"""The medians, minima, maxima and flat grey morphology of `scipy.ndimage`."""

import math
import operator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._call import NUMPY_SAMPLE_TYPES
from .._catalog import FUNCTIONS
from .._libraries import type_name
from .._types import Array, Shape
from ._checks import (
    as_array,
    border_of,
    chosen_axes,
    extended,
    for_each_axis,
    largest_magnitude,
    module_of,
    ndimage_output,
    on_host,
    real_number,
)
from ._plans import Plan, Step, in_turn, planned
from ._routing import leave_if_slower, require
from ._windows import Placement, check_line, spread_over_axes


@dataclass(frozen=True)
class Window:
    placement: Placement
    mode: Any
    footprint: Array = None

    def step(self, operation: str, data: Array, fill: float) -> Step:
        axes, border = self.placement.axes(), border_of(self.mode)
        sides, origins = self.placement.sides, self.placement.origins
        self.placement.leave_if_thin(data)
        if operation == "median" or self.footprint is not None:
            self.placement.require_few_reflections(data, border)
        if border == "constant" and data.dtype.kind != "f":
            require(np.clip(fill, *_range_of(data.dtype)) // 1 == fill, "a cval that the data's type does not hold")
        require(border != "constant" or not math.isnan(fill), "a cval of NaN")
        box = [sides[axis] for axis in axes]
        size = box if self.footprint is None else self.footprint.reshape(box)
        fill = fill if border == "constant" else 0.0
        rank = partial(FUNCTIONS[operation], size=size, border=border, fill=fill, axes=axes)
        # The library's windows are centred, so for an origin they move over a wider copy.
        widths = [(side - 1, side - 1) for side in sides] if any(origins) else None
        starts = [side - 1 - origin for side, origin in zip(sides, origins, strict=True)]
        kept = tuple(slice(start, start + length) for start, length in zip(starts, data.shape, strict=True))

        def run(data: Array, *, out: Array) -> None:
            if widths:
                out[...] = rank(extended(data, widths, border, fill))[kept]
            elif out.dtype == data.dtype and out.dtype in NUMPY_SAMPLE_TYPES:
                rank(data, out=out)
            else:
                out[...] = rank(data)

        return run

    def flipped(self) -> "Window":
        return Window(self.placement.flipped(), self.mode, None if self.footprint is None else np.flip(self.footprint))


def _range_of(dtype: Any) -> tuple[float, float]:
    return (0, 1) if dtype.kind == "b" else (float(np.iinfo(dtype).min), float(np.iinfo(dtype).max))


def _box(rank: int, settings: list[tuple[int, Any, Any, Any]]) -> Window:
    """From (axis, size, origin, mode), with one mode."""
    sides, origins = [1] * rank, [0] * rank
    for axis, size, origin, _ in settings:
        sides[axis], origins[axis] = int(size), operator.index(origin)
    return Window(Placement(tuple(sides), tuple(origins)), settings[0][3])


def _under_footprint(data: Array, footprint: Array, mode: Any, origin: Any, axes: Shape) -> Window:
    if not footprint.any():
        raise ValueError("the footprint is empty")
    footprint, placement = spread_over_axes(footprint, origin, axes, data.ndim)
    return Window(placement, mode, None if footprint.all() else footprint)


def _extreme_windows(data: Array, size: Any, footprint: Any, mode: Any, origin: Any, axes: Any) -> list[Window]:
    """To be applied in turn."""
    require((size is None) != (footprint is None), "both a size and a footprint, or neither")
    axes = chosen_axes(axes, data)
    if footprint is not None:
        footprint = on_host(footprint).astype(bool)
        if not footprint.all() or footprint.size == 0:
            return [_under_footprint(data, footprint, mode, origin, axes)]
        size = footprint.shape
    settings = zip(axes, *(for_each_axis(value, len(axes)) for value in (size, origin, mode)), strict=True)
    lines = [setting for setting in settings if setting[1] > 1]
    are_one = len(lines) <= 3 and len({setting[3] for setting in lines}) == 1
    return [_box(data.ndim, lines)] if are_one else [_box(data.ndim, [line]) for line in lines]


def plan_ranks(data: Array, output: Any, cval: Any, windows: list[tuple[str, Window]]) -> Plan:
    """Each operation under its window, in turn."""
    result = ndimage_output(output, data, data.shape, "biuf")
    is_safe = result.dtype.kind == "f" or np.can_cast(data.dtype, result.dtype)
    require(is_safe, f"ranks of {type_name(data.dtype)} in an output of {type_name(result.dtype)}")
    step = in_turn([window.step(operation, data, real_number(cval)) for operation, window in windows])

    def run(data: Array, *, out: Array) -> None:
        if data.dtype.kind == "f":
            # SciPy's result would depend on the order in which it compares.
            require(module_of(data) is not np or not math.isnan(data.max()), "NaN in the data of a rank filter")
        elif data.itemsize == 8:
            require(largest_magnitude(data) < 2**53, "integers past 2^53")
        step(data, out=out)

    return Plan(result, run)


def _extremes(
    operations: list[str],
    data: Any,
    size: Any,
    footprint: Any,
    output: Any,
    mode: Any,
    cval: Any,
    origin: Any,
    axes: Any,
) -> Plan:
    """A dilation is the maximum under the flipped window."""
    data = as_array(data)
    windows = _extreme_windows(data, size, footprint, mode, origin, axes)
    steps = [
        ("maximum", window.flipped()) if operation == "dilation" else (operation, window)
        for operation in operations
        for window in windows
    ]
    return plan_ranks(data, output, cval, steps)


def _morphology(operations: list[str], data: Any, size: Any, footprint: Any, structure: Any, *rest: Any) -> Plan:
    require(structure is None, "a structure, which is not flat")
    return _extremes(operations, data, size, footprint, *rest)


@planned
def median_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    require((size is None) != (footprint is None), "both a size and a footprint, or neither")
    data = as_array(input)
    axes = chosen_axes(axes, data)
    footprint = np.ones(for_each_axis(size, len(axes)), bool) if footprint is None else on_host(footprint).astype(bool)
    require(data.ndim > 1 or footprint.all(), "a footprint with holes along one axis, which SciPy fills")
    leave_if_slower(data.ndim == 1 and footprint.size > 25, "the median of a long line")
    return plan_ranks(data, output, cval, [("median", _under_footprint(data, footprint, mode, origin, axes))])


@planned
def minimum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _extremes(["minimum"], input, size, footprint, output, mode, cval, origin, axes)


@planned
def minimum_filter1d(
    input: Any, size: int, axis: int = -1, output: Any = None, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Plan:
    check_line(size, mode, origin)
    return _extremes(["minimum"], input, [size], None, output, [mode], cval, [origin], [axis])


@planned
def maximum_filter(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _extremes(["maximum"], input, size, footprint, output, mode, cval, origin, axes)


@planned
def maximum_filter1d(
    input: Any, size: int, axis: int = -1, output: Any = None, mode: str = "reflect", cval: float = 0.0, origin: int = 0
) -> Plan:
    check_line(size, mode, origin)
    return _extremes(["maximum"], input, [size], None, output, [mode], cval, [origin], [axis])


@planned
def grey_erosion(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _morphology(["minimum"], input, size, footprint, structure, output, mode, cval, origin, axes)


@planned
def grey_dilation(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _morphology(["dilation"], input, size, footprint, structure, output, mode, cval, origin, axes)


@planned
def grey_opening(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _morphology(["minimum", "dilation"], input, size, footprint, structure, output, mode, cval, origin, axes)


@planned
def grey_closing(
    input: Any,
    size: Any = None,
    footprint: Any = None,
    structure: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Plan:
    return _morphology(["dilation", "minimum"], input, size, footprint, structure, output, mode, cval, origin, axes)
