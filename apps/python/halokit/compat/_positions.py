"""Where the outputs of a warp lie in its input, to the last bit of SciPy's arithmetic."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _warps
from .._types import Array, Shape
from ._checks import module_of
from ._routing import require

FARTHEST = 2.0**24
"""Of a position, which the library then still resolves."""

NUDGE = 2e-4
"""Twice the error of the library's positions."""


@functools.cache
def _fill_beyond(cupy: Any) -> Any:
    """For outputs whose flat index counts (z, y, x)."""
    return cupy.ElementwiseKernel(
        "float64 offset, float64 z, float64 y, float64 x, int64 rows, int64 columns, float64 last, T cval",
        "T out",
        """const double position = offset + z * (i / columns / rows) + y * (i / columns % rows) + x * (i % columns);
        if (position < 0 || position > last) out = cval;""",
        "halokit_fill_beyond",
        options=("--fmad=false",),
    )


@functools.cache
def _fill_where_beyond(cupy: Any) -> Any:
    operation = "if (position < 0 || position > last) out = cval"
    return cupy.ElementwiseKernel("P position, float64 last, T cval", "T out", operation, "halokit_fill_where_beyond")


@dataclass
class Affine:
    """Takes an index of an output of `shape` to `offset` + `matrix` @ (index + `before`) in one of `sides`."""

    matrix: Array
    offset: Array
    sides: Shape
    shape: Shape
    before: Array = 0.0

    def __post_init__(self) -> None:
        self.before = np.broadcast_to(self.before, len(self.shape))
        self.start = self.offset + self.matrix @ self.before
        reach = abs(self.start) + abs(self.matrix) @ self.shape
        require(reach.max() < FARTHEST, "positions that are not finite, or very far away")
        changed = self.matrix != np.eye(len(self.shape))
        moves = changed.any(0) | changed.any(1) | (self.start != 0) | np.not_equal(self.sides, self.shape)
        self.axes: list[int] = np.flatnonzero(moves).tolist()
        """The others are a batch."""
        require(len(self.axes) <= 3, "warps along over three axes")

    def position(self, axis: int, indices: Any) -> Array:
        terms = (
            (indices[other] + self.before[other]) * self.matrix[axis, other]
            for other in np.flatnonzero(self.matrix[axis])
        )
        return sum(terms, self.offset[axis])

    def warp(self, data: Array, out: Array, nudge: float = 0, **how: Any) -> Array:
        batch = [axis for axis in reversed(range(-1, data.ndim)) if axis not in self.axes]
        # The library needs two axes. One is put in front, in case there is no other.
        axes = sorted(axis + 1 for axis in (self.axes + batch)[: max(len(self.axes), 2)])
        whole = np.eye(data.ndim + 1, data.ndim + 2)
        whole[1:, 1:-1], whole[1:, -1] = self.matrix, self.start
        whole[[axis + 1 for axis in self.axes], -1] += nudge
        matrix, shape = whole[axes[::-1]][:, [*axes[::-1], -1]], [(1, *out.shape)[axis] for axis in axes]
        _warps.warp_affine(data[None], matrix.copy(), shape, axes=axes, out=out[None], **how)
        return out

    def near_ties(self, xp: Any) -> Array:
        """Where the nearest sample changes within the library's error."""
        sides = [2 if axis in self.axes else 1 for axis in range(len(self.shape))]
        parities = xp.arange(math.prod(sides), dtype=np.uint8).reshape(sides)
        below, above = (
            self.warp(
                parities, xp.empty(self._without_batch(), np.uint8), nudge, interpolation="nearest", border="wrap"
            )
            for nudge in (-NUDGE, NUDGE)
        )
        return xp.broadcast_to(below != above, self.shape)

    def _without_batch(self) -> Shape:
        return tuple(side if axis in self.axes else 1 for axis, side in enumerate(self.shape))

    def fill_outside(self, values: Array, cval: Any) -> None:
        """Where a position is beyond the centres of the outer samples."""
        slanted = []
        for axis in self.axes:
            if len(along := np.flatnonzero(self.matrix[axis])) > 1:
                slanted.append(axis)
                continue
            lines = values.swapaxes(0, along[0])
            positions = self.position(axis, {along[0]: np.arange(len(lines))})
            inside = np.flatnonzero((positions >= 0) & (positions <= self.sides[axis] - 1))
            first, end = (inside[0], inside[-1] + 1) if inside.size else (0, 0)
            for part in lines[:first], lines[end:]:
                if len(part):
                    part[...] = cval
        if not slanted:
            return
        if module_of(values) is np:
            np.copyto(values, cval, where=self._outside(slanted))
            return
        by_axes = module_of(values).moveaxis(values, self.axes, range(-len(self.axes), 0))
        require(len(self.axes) == 2 or values.ndim == 3, "a batch of slanted volumes on a GPU")
        for axis in slanted:
            steps = [0.0, *self.matrix[axis, self.axes]][-3:]
            arguments = self.start[axis], *steps, *by_axes.shape[-2:], self.sides[axis] - 1.0, values.dtype.type(cval)
            _fill_beyond(module_of(values))(*arguments, by_axes)

    def _outside(self, axes: list[int]) -> Array:
        """Along each line of the last axis that moves, what is inside is one run."""
        along = self.axes[-1]
        indices = list(np.indices(self._without_batch(), np.int32, sparse=True))
        crossings = [
            np.sort(
                [self._steps_before(axis, bound, indices) for bound in (0, np.nextafter(self.sides[axis] - 1, np.inf))],
                0,
            )
            for axis in axes
        ]
        first, end = np.max(crossings, 0)[0], np.min(crossings, 0)[1]
        return (indices[along] < first) | (indices[along] >= end)

    def _steps_before(self, axis: int, bound: float, indices: list[Array]) -> Array:
        """For each line, the steps before the position crosses from under `bound`, or to under it."""
        along, shape = self.axes[-1], list(self._without_batch())
        length, shape[along] = shape[along], 1
        rising = self.matrix[axis, along] >= 0
        low, high = np.zeros(shape, np.int32), np.full(shape, length, np.int32)
        for _ in range(length.bit_length()):
            middle = (low + high) // 2
            position = self.position(axis, [*indices[:along], middle, *indices[along + 1 :]])
            is_before = ((position < bound) == rising) & (middle < high)
            low, high = np.where(is_before, middle + 1, low), np.where(is_before, high, middle)
        return low


class Map:
    """`coordinates` has a position along each of `sides`, for each output."""

    def __init__(self, coordinates: Array, sides: Shape) -> None:
        require(len(sides) <= 3, "warps along over three axes")
        self.coordinates, self.sides, self.axes = coordinates, sides, list(range(len(sides)))
        if module_of(coordinates) is np:
            self.ranges = [(float(own.min()), float(own.max())) for own in coordinates]
            require(np.abs(self.ranges).max() < FARTHEST, "positions that are not finite, or very far away")

    def position(self, axis: int, indices: Any) -> Array:
        return self.coordinates[axis][indices].astype(np.float64)

    def warp(self, data: Array, out: Array, **how: Any) -> None:
        """`out` is dense."""
        xp, shape, rank = module_of(data), self.coordinates.shape[1:], max(data.ndim, 2)
        folded = (-1, *((1,) * rank + shape)[1 - rank :])
        maps = [own.reshape(folded) for own in self.coordinates[::-1]]
        maps += [xp.zeros_like(maps[0])] * (data.ndim == 1)
        _warps.remap(xp.atleast_2d(data), *maps, out=out.reshape(folded), **how)

    def near_ties(self, xp: Any) -> Array:
        return (abs(self.coordinates - xp.floor(self.coordinates) - 0.5) < NUDGE).any(0)

    def fill_outside(self, values: Array, cval: Any) -> None:
        for axis, (own, side) in enumerate(zip(self.coordinates, self.sides, strict=True)):
            if module_of(values) is not np:
                _fill_where_beyond(module_of(values))(own, side - 1.0, cval, values)
                continue
            if self.ranges[axis][0] < 0:
                np.copyto(values, cval, where=own < 0)
            if self.ranges[axis][1] > side - 1:
                np.copyto(values, cval, where=own > side - 1)
