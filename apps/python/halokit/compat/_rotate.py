"""`scipy.ndimage.rotate`.

The library's warp does the work. Where its result could jump with the last bits of a position (between two pixels, at
the image's edge, between two integers), the few pixels concerned are worked out again in the order of SciPy's sums.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._types import Array, Interpolation, Shape
from .._warps import warp_affine
from ._checks import largest_magnitude, ndimage_output, require, require_finite

PADDINGS: dict[str, Any] = {
    "nearest": "edge",
    "reflect": "symmetric",
    "grid-mirror": "symmetric",
    "mirror": "reflect",
    "grid-wrap": "wrap",
}
"""The modes that continue the image, by the names of `numpy.pad`."""


def _cosine_and_sine(degrees: float) -> tuple[float, float]:
    """From the nearest quarter turn, as SciPy does: they then agree to the bit at multiples of 15 degrees."""
    quarters = math.floor(abs(degrees) / 45 + 1) // 2
    rest = math.radians(abs(degrees) - 90 * quarters)
    cosine, sine = math.cos(rest), math.sin(rest)
    for _ in range(quarters % 4):
        cosine, sine = -sine, cosine
    return cosine, sine if degrees >= 0 else -sine


@dataclass
class Rotation:
    """Takes (row, column) of an output of `shape` to `matrix` @ (row, column) + `offset` in the image."""

    matrix: Array
    offset: Array
    shape: Shape

    @staticmethod
    def of(sides: Shape, degrees: float, reshape: bool) -> "Rotation":
        cosine, sine = _cosine_and_sine(degrees)
        matrix = np.array([[cosine, sine], [-sine, cosine]])
        size = np.array(sides)
        canvas = (np.ptp(matrix @ _corners(size), axis=1) + 0.5).astype(int) if reshape else size
        return Rotation(matrix, (size - 1) / 2 - matrix @ ((canvas - 1) / 2), tuple(canvas.tolist()))

    def position(self, axis: int, rows: Array, columns: Array) -> Array:
        return self.offset[axis] + rows * self.matrix[axis, 0] + columns * self.matrix[axis, 1]

    def warp(self, image: Array, shift: Array, interpolation: Interpolation, fill: float, dtype: Any) -> Array:
        to_source = np.column_stack([self.matrix[:, ::-1], self.offset + shift])[::-1]
        return warp_affine(image, to_source, self.shape, interpolation, fill=fill, dtype=dtype)

    def margins(self, sides: Shape) -> Array:
        """How far the output looks beyond the image, on each axis."""
        positions = self.matrix @ _corners(np.array(self.shape) - 1) + self.offset[:, None]
        beyond = np.maximum(-positions, positions - np.array(sides)[:, None] + 1).max(axis=1)
        return beyond.clip(0).astype(int) + 3

    def columns_before(self, axis: int, bound: float) -> Array:
        """For each row, how many columns come before the position crosses from under `bound` or to under it."""
        rows, rising = np.arange(self.shape[0]), self.matrix[axis, 1] >= 0
        low, high = np.zeros_like(rows), np.full_like(rows, self.shape[1])
        while (low < high).any():
            middle = (low + high) // 2
            before = ((self.position(axis, rows, middle) < bound) == rising) & (middle < high)
            low, high = np.where(before, middle + 1, low), np.where(before, high, middle)
        return low

    def outside(self, sides: Shape) -> Array:
        """Where the position is beyond the centres of the image's outer pixels."""
        crossings = [
            np.sort([self.columns_before(axis, bound) for bound in (0, np.nextafter(side - 1, np.inf))], axis=0)
            for axis, side in enumerate(sides)
        ]
        first, end = np.max(crossings, axis=0)[0], np.min(crossings, axis=0)[1]
        columns = np.arange(self.shape[1])
        return (columns < first[:, None]) | (columns >= end[:, None])

    def near_ties(self, sides: Shape, margins: Array) -> Array:
        """Where the nearest pixel changes within twice the warp's error."""
        parities = np.tile(np.array([[0, 1], [2, 3]], np.uint8), np.array(sides) // 2 + 2)
        below, above = (self.warp(parities, margins + 1 + nudge, "nearest", 4, None) for nudge in (-2e-4, 2e-4))
        return below != above


def _corners(size: Array) -> Array:
    return np.array([[0, 0, size[0], size[0]], [0, size[1], 0, size[1]]])


def _fold(positions: Array, side: int, mode: str) -> Array:
    """Brings positions back to the image, which decides the side that a tie falls to."""
    if mode in {"constant", "grid-constant", "nearest"}:
        return positions
    if side == 1:
        return positions * 0
    if mode == "grid-wrap":
        periods = np.where(positions < 0, -np.trunc((-1 - positions) / side) - 1, (positions + 1) // side)
        return positions - side * periods
    gap = 0 if mode == "mirror" else 1
    period = 2 * (side - 1 + gap)
    within = np.fmod(positions, period)
    choices = [within < -period / 2, within < 0, within >= side]
    return np.select(choices, [within + period, -within - gap, period - within - gap], within)


def _interpolate_again(padded: Array, margins: Array, positions: list[Array], order: int, fill: float) -> Array:
    def samples(*indices: Array) -> Array:
        at = np.array(indices, int) + margins[:, None]
        inside = at.clip(0, np.array(padded.shape)[:, None] - 1)
        return np.where((at == inside).all(axis=0), padded[tuple(inside)].astype(np.float64), fill)

    if order == 0:
        return samples(*(np.floor(position + 0.5) for position in positions))
    top, left = np.floor(positions)
    upper, nearer = 1 - (positions[0] - top), 1 - (positions[1] - left)
    return sum(
        samples(top + j, left + i) * down * across
        for j, down in enumerate((upper, 1 - upper))
        for i, across in enumerate((nearer, 1 - nearer))
    )


def _rotate_plane(image: Array, rotation: Rotation, order: int, mode: str, cval: float, output: Array) -> None:
    fill = cval if mode == "grid-constant" else 0.0
    margins = rotation.margins(image.shape) if mode in PADDINGS else np.zeros(2, int)
    padded = np.pad(image, np.column_stack([margins, margins]), PADDINGS[mode]) if mode in PADDINGS else image
    values = rotation.warp(padded, margins, "linear" if order else "nearest", fill, np.float64)

    to_integers = output.dtype.kind != "f"
    if order == 0 or to_integers:
        if order == 0:
            doubtful = rotation.near_ties(padded.shape, margins)
        else:
            doubtful = np.abs(values - np.floor(values) - 0.5) <= 4e-6 * max(largest_magnitude(image), abs(fill))
        rows, columns = np.nonzero(doubtful)
        positions = [_fold(rotation.position(axis, rows, columns), image.shape[axis], mode) for axis in (0, 1)]
        values[rows, columns] = _interpolate_again(padded, margins, positions, order, fill)
    if mode == "constant":
        values[rotation.outside(image.shape)] = cval
    if to_integers:
        limits = np.iinfo(output.dtype)
        require(np.abs(values).max() < 2**63, f"NaN or huge values in an output of {output.dtype}")
        values = (values + np.copysign(0.5, values)).clip(limits.min, limits.max)
    output[...] = values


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
) -> Array:
    """`scipy.ndimage.rotate` of order 0 or 1, in every mode but "wrap". The default order, 3, is not covered.

    Positions agree within 1e-6 pixel. One that lies within the last bit of a sine of a tie may fall to the other side.

    >>> rotate([[1, 2, 3]], 90, order=1)
    array([[3],
           [2],
           [1]])
    """
    data = np.asarray(input)
    if data.ndim < 2 or len(axes) != 2:
        raise ValueError(f"rotating needs two axes of the input, which has {data.ndim}, but axes is {axes}")
    plane = sorted(normalize_axis_tuple(axes, data.ndim))
    require(order in {0, 1}, f"splines of order {order}: pass order=0 or order=1")
    require(mode != "wrap", "the mode wrap, whose period is one pixel short: see grid-wrap")
    require(math.isfinite(angle) and abs(angle) <= 1e14, f"the angle {angle}")
    if mode not in {"constant", "grid-constant", *PADDINGS}:
        raise RuntimeError(f"there is no boundary mode {mode!r}")
    require(not np.iscomplexobj(cval), "a complex cval")
    if order == 1:
        require_finite(data, "an image to interpolate")
        require_finite(cval if mode == "grid-constant" else 0, "a cval to interpolate")

    rotation = Rotation.of(tuple(data.shape[axis] for axis in plane), float(angle), reshape)
    shape = tuple(rotation.shape[plane.index(axis)] if axis in plane else side for axis, side in enumerate(data.shape))
    result = ndimage_output(output, data, shape)
    images, outputs = (np.moveaxis(array, plane, (-2, -1)) for array in (data, result))
    for index in np.ndindex(images.shape[:-2]):
        _rotate_plane(images[index], rotation, order, mode, float(cval), outputs[index])
    return result
