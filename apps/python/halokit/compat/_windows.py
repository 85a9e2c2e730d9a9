"""SciPy's rules for weights and footprints."""

import operator
from dataclasses import dataclass
from typing import Any

from .._types import Array, Border, Shape
from ._checks import border_of, for_each_axis, leave_if_short
from ._routing import require


@dataclass(frozen=True)
class Placement:
    """Where a window lies around its output. Both tuples have a value for each axis of the data."""

    sides: Shape
    origins: Shape

    def __post_init__(self) -> None:
        if any(not 0 <= anchor < side for anchor, side in zip(self.anchor, self.sides, strict=True)):
            raise ValueError(f"the origin {self.origins} is outside a window of {self.sides}")

    @property
    def anchor(self) -> Shape:
        return tuple(side // 2 + origin for side, origin in zip(self.sides, self.origins, strict=True))

    def flipped(self) -> "Placement":
        origins = (side % 2 - 1 - origin for side, origin in zip(self.sides, self.origins, strict=True))
        return Placement(self.sides, tuple(origins))

    def axes(self) -> list[int]:
        """Those that the library works along."""
        axes = [axis for axis, side in enumerate(self.sides) if side > 1] or [-1]
        require(len(axes) <= 3, "windows along over three axes")
        return axes

    def leave_if_thin(self, data: Array) -> None:
        if self.sides and self.sides[-1] > 1:
            leave_if_short(data, -1, "a window")

    def require_few_reflections(self, data: Array, border: Border) -> None:
        are_many = any(1 < side <= reach / 4 for side, reach in zip(data.shape, self.anchor, strict=True))
        require(border != "reflect" or not are_many, "windows that reach over 4 reflections, where SciPy's is wrong")


def check_line(size: Any, mode: Any, origin: Any) -> None:
    """A filter of several axes passes over a size of 1, but one of a single axis checks it too."""
    border_of(mode)
    Placement((operator.index(size),), (operator.index(origin),))


def spread_over_axes(window: Array, origin: Any, axes: Shape, rank: int) -> tuple[Array, Placement]:
    """The window, with an axis for each of the data's. Its own go with `axes` in rising order."""
    if window.ndim != len(axes):
        raise RuntimeError(f"the window has {window.ndim} axes, but {len(axes)} are filtered")
    sides = dict(zip(sorted(axes), window.shape, strict=True))
    origins = dict(zip(range(rank) if len(axes) == rank else axes, for_each_axis(origin, len(axes)), strict=True))
    window = window.reshape([sides.get(axis, 1) for axis in range(rank)])
    return window, Placement(window.shape, tuple(operator.index(origins.get(axis, 0)) for axis in range(rank)))
