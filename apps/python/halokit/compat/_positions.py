"""Where the outputs of a warp lie in its input, to the last bit of SciPy's arithmetic."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _warps
from .._types import Array, Shape
from ._checks import module_of
from ._plans import Step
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

    def warping(self, **how: Any) -> Step:
        return self._warping(self.shape, 0, how)

    def _warping(self, shape: Shape, nudge: float, how: dict[str, Any]) -> Step:
        rank = len(self.shape)
        # The library needs two axes. For a single one, the data gets another in front.
        batch = [axis for axis in reversed(range(min(rank - 2, 0), rank)) if axis not in self.axes]
        axes = sorted(axis - rank for axis in (self.axes + batch)[: max(len(self.axes), 2)])
        whole = np.eye(rank + 1, rank + 2)
        whole[1:, 1:-1], whole[1:, -1] = self.matrix, self.start
        whole[[axis + 1 for axis in self.axes], -1] += nudge
        matrix = whole[axes[::-1]][:, [*(axis - 1 for axis in axes[::-1]), -1]].copy()
        warp: Callable[..., Array] = functools.partial(
            _warps.warp_affine, matrix=matrix, shape=[(1, *shape)[axis] for axis in axes], **how
        )

        def run(data: Array, *, out: Array) -> None:
            if rank == 1:
                warp(data[None], axes=axes, out=out[None])
            elif axes[-1] == -1 or data.shape[-1] <= 4:
                warp(data, axes=axes, out=out)
            else:
                # Items whose samples lie side by side are quicker taken apart first.
                xp, last = module_of(data), list(range(-len(axes), 0))
                items = xp.ascontiguousarray(xp.moveaxis(data, axes, last))
                xp.moveaxis(out, axes, last)[...] = warp(items, dtype=out.dtype, axes=last)

        return run

    def near_ties(self, xp: Any) -> Array:
        """Where the nearest sample changes within the library's error."""
        sides = [2 if axis in self.axes else 1 for axis in range(len(self.shape))]
        parities = xp.arange(math.prod(sides), dtype=np.uint8).reshape(sides)
        below, above = xp.empty((2, *self._without_batch()), np.uint8)
        for nudge, nearest in (-NUDGE, below), (NUDGE, above):
            self._warping(nearest.shape, nudge, {"interpolation": "nearest", "border": "wrap"})(parities, out=nearest)
        return xp.broadcast_to(below != above, self.shape)

    def is_slanted(self) -> bool:
        return bool(self._slanted)

    def _without_batch(self) -> Shape:
        return tuple(side if axis in self.axes else 1 for axis, side in enumerate(self.shape))

    def fill_outside(self, values: Array, cval: Any) -> None:
        """Where a position is beyond the centres of the outer samples."""
        for strip in self._strips:
            values[strip] = cval
        if not self._slanted:
            return
        if (xp := module_of(values)) is np:
            steps, first, end = self._runs
            np.copyto(values, cval, where=(steps < first) | (steps >= end))
            return
        require(len(self.axes) == 2 or values.ndim == 3, "a batch of slanted volumes on a GPU")
        by_axes = values.transpose([axis for axis in range(values.ndim) if axis not in self.axes] + self.axes)
        for axis, numbers in self._slanted.items():
            _fill_beyond(xp)(*numbers, *by_axes.shape[-2:], self.sides[axis] - 1.0, cval, by_axes)

    @functools.cached_property
    def _slanted(self) -> dict[int, list[float]]:
        """The axes whose positions change along several of the output's, with the offset and three steps of each."""
        return {
            axis: [self.start[axis], *[0.0, *self.matrix[axis, self.axes]][-3:]]
            for axis in self.axes
            if np.count_nonzero(self.matrix[axis]) > 1
        }

    @functools.cached_property
    def _strips(self) -> list[tuple[slice, ...]]:
        """What lies outside along the other axes."""
        strips = []
        for axis in set(self.axes).difference(self._slanted):
            (along,) = np.flatnonzero(self.matrix[axis])
            positions = self.position(axis, {along: np.arange(self.shape[along])})
            inside = np.flatnonzero((positions >= 0) & (positions <= self.sides[axis] - 1))
            spans = [(0, inside[0]), (inside[-1] + 1, len(positions))] if inside.size else [(0, len(positions))]
            strips += [(slice(None),) * along + (slice(start, end),) for start, end in spans if start < end]
        return strips

    @functools.cached_property
    def _runs(self) -> tuple[Array, Array, Array]:
        """The steps along the last axis that moves, and for each such line the first inside and the end of those."""
        indices = list(np.indices(self._without_batch(), np.int32, sparse=True))
        crossings = [
            np.sort(
                [self._steps_before(axis, bound, indices) for bound in (0, np.nextafter(self.sides[axis] - 1, np.inf))],
                0,
            )
            for axis in self._slanted
        ]
        return indices[self.axes[-1]], np.max(crossings, 0)[0], np.min(crossings, 0)[1]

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

    def warping(self, **how: Any) -> Step:
        """Into a dense output."""
        xp, rank = module_of(self.coordinates), max(len(self.sides), 2)
        folded = (-1, *((1,) * rank + self.coordinates.shape[1:])[1 - rank :])
        maps = [own.reshape(folded) for own in self.coordinates[::-1]]
        if len(maps) == 1:
            maps.append(xp.zeros_like(maps[0]))

        def run(data: Array, *, out: Array) -> None:
            _warps.remap(xp.atleast_2d(data), *maps, out=out.reshape(folded), **how)

        return run

    def is_slanted(self) -> bool:
        return True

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
