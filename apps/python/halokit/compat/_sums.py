"""Correlation with SciPy's results.

The library does the work. SciPy truncates to integers, so the few sums that lie within their rounding of one are
worked out again, in its order.
"""

import functools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import _convolution
from .._libraries import type_name
from .._types import Array, Border, ConvolveMethod, Shape
from ._checks import extended, is_finite, largest_magnitude, module_of, takes_floats
from ._plans import Step, in_turn
from ._routing import leave_if_slower, require
from ._windows import Placement

EPSILON = 2.0**-52

Samples = Callable[[Shape], Array]
"""Gives those under one tap, for some outputs."""


@dataclass(frozen=True)
class Stencil:
    taps: Array
    """In float64, with the data's rank."""
    placement: Placement
    border: Border
    fill: float

    @staticmethod
    def along(axis: int, rank: int, taps: Any, border: Border, fill: float, origin: int = 0) -> "Stencil":
        before, after = axis, rank - 1 - axis
        taps = np.asarray(taps, np.float64).reshape((1,) * before + (-1,) + (1,) * after)
        placement = Placement(taps.shape, (0,) * before + (origin,) + (0,) * after)
        return Stencil(taps, placement, border, fill if border == "constant" else 0)

    def flipped(self) -> "Stencil":
        return replace(self, taps=np.flip(self.taps), placement=self.placement.flipped())

    def summing(self, method: ConvolveMethod) -> Callable[..., Array]:
        """It takes the data, and `out` or `dtype`."""
        axes = self.placement.axes()
        kernel = np.ascontiguousarray(self.taps).reshape([self.taps.shape[axis] for axis in axes])
        origin = [self.placement.origins[axis] for axis in reversed(axes)] + [0] * (len(axes) == 1)
        how: dict[str, Any] = {
            "border": self.border,
            "fill": self.fill,
            "method": method,
            "origin": origin,
            "axes": axes,
        }
        return functools.partial(_convolution.correlate, kernel=kernel, **how)

    def samples(self, data: Array, where: Array) -> Samples:
        xp = module_of(data)
        widths = [
            (before, side - 1 - before) for before, side in zip(self.placement.anchor, self.taps.shape, strict=True)
        ]
        padded = xp.ascontiguousarray(extended(data.astype(np.float64), widths, self.border, self.fill))
        places = xp.ravel_multi_index(xp.nonzero(where), padded.shape)
        return lambda tap: padded.ravel()[places + int(np.ravel_multi_index(tap, padded.shape))]


def in_row_order(taps: Array, samples: Samples) -> Iterator[Array]:
    """The terms of `correlate`, which has none for a zero."""
    yield 0.0
    for tap in zip(*np.nonzero(taps), strict=True):
        yield samples(tap) * taps[tap]


def as_along_a_line(taps: Array, samples: Samples) -> Iterator[Array]:
    """The terms of `correlate1d`, which pairs the samples under symmetric and antisymmetric taps."""
    row, places = taps.ravel(), list(np.ndindex(taps.shape))
    half = len(row) // 2
    for sign in (1, -1)[: 2 * (len(row) % 2)]:
        if (abs(row - sign * row[::-1])[:half] <= EPSILON).all():
            yield samples(places[half]) * row[half]
            yield from ((samples(places[k]) + sign * samples(places[-1 - k])) * row[k] for k in range(half))
            return
    yield from (samples(places[k]) * row[k] for k in range(-1, len(row) - 1))


def truncate(sums: Array, result: Array, bound: float = np.inf) -> None:
    """C truncates and then wraps, but only while the processor's own conversion is in range. No sum passes `bound`."""
    limit = min(max(2**31, np.iinfo(result.dtype).max + 1), 2**63)
    is_inside = bound < limit or (-limit < sums.min() and sums.max() < limit)
    require(is_inside, f"sums that are NaN or far outside {type_name(result.dtype)}")
    result[...] = sums.astype(np.int32 if bound < 2**31 else np.int64)


def exact_correlation(stencil: Stencil, terms: Callable[[Array, Samples], Iterator[Array]]) -> Step:
    """With sums in float64, or exact ones."""
    taps, summing = stencil.taps, stencil.summing("direct")
    weight, has_zeros = float(abs(taps).sum()), not taps.all()
    are_whole, are_dyadic = (stencil.fill % 1 == 0 and not (taps * scale % 1).any() for scale in (1, 2**20))

    def sum_again(sums: Array, data: Array, doubtful: Array) -> None:
        if doubtful.any():
            sums[doubtful] = functools.reduce(operator.add, terms(taps, stencil.samples(data, doubtful)))

    def to_integers(data: Array, out: Array) -> None:
        leave_if_slower(data.dtype.kind == "f" or not are_dyadic, "fractions that are truncated to integers")
        leave_if_slower(data.itemsize > 2 and taps.size < 16, "a few taps on wide integers")
        largest = 2.0 ** (8 * data.itemsize) if data.itemsize <= 2 else largest_magnitude(data)
        bound = weight * max(largest, abs(stencil.fill))
        is_exact = data.dtype.kind != "f" and are_dyadic and bound < 2**32
        leave_if_slower(not is_exact, "sums that are too large to be exact")
        sums = summing(data, dtype=np.float32 if is_exact and are_whole and bound < 2**24 else np.float64)
        if not is_exact:
            sum_again(sums, data, ~(abs(sums - sums.round()) > (taps.size + 2) * EPSILON * bound))
        truncate(sums, out, bound if is_exact else np.inf)

    def run(data: Array, *, out: Array) -> None:
        with np.errstate(invalid="ignore", over="ignore"):
            if out.dtype.kind != "f":
                return to_integers(data, out)
            sums = summing(data, dtype=np.float64)
            # SciPy lets no NaN through a zero tap.
            if has_zeros and not is_finite(sums):
                sum_again(sums, data, ~module_of(sums).isfinite(sums))
            out[...] = sums
        return None

    return run


def _are_one_stencil(stencils: list[Stencil], data: Array, result: Array) -> bool:
    """Each pass has a border and a truncation of its own, which their product must not be able to tell."""
    is_alike = all((own.border, own.fill) == (stencils[0].border, 0) for own in stencils)
    only_wraps = data.dtype.kind != "f" and data.itemsize <= 2 and not any((own.taps % 1).any() for own in stencils)
    is_small = len(stencils) <= 3 and np.prod([own.taps.size for own in stencils]) <= 1 << 12
    return is_alike and is_small and (result.dtype.kind == "f" or only_wraps)


def correlations(stencils: list[Stencil], data: Array, result: Array) -> Step:
    """In turn, each along an axis of its own. Floats may be summed in the result's type."""
    if len(stencils) > 1 and _are_one_stencil(stencils, data, result):
        taps = functools.reduce(np.multiply, (own.taps for own in stencils))
        origins = map(sum, zip(*(own.placement.origins for own in stencils), strict=True))
        stencils = [replace(stencils[0], taps=taps, placement=Placement(taps.shape, tuple(origins)))]
    if takes_floats(result):
        return in_turn([own.summing("auto") for own in stencils])
    return in_turn([exact_correlation(own, as_along_a_line) for own in stencils])
