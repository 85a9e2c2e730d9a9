"""SciPy's rules for weights and footprints."""

import operator
from typing import Any

from .._types import Array, Border, Shape
from ._checks import border_of, for_each_axis
from ._routing import require


def check_line(size: Any, mode: Any, origin: Any) -> None:
    """A filter of several axes passes over a size of 1, but one of a single axis checks it too."""
    border_of(mode)
    if not 0 <= operator.index(size) // 2 + operator.index(origin) < size:
        raise ValueError(f"the origin {origin} is outside a window of {size}")


def spread_over_axes(window: Array, origin: Any, axes: Shape, rank: int) -> tuple[Array, Shape]:
    """The window and its origins, with an axis for each of the data's. Its own go with `axes` in rising order."""
    if window.ndim != len(axes):
        raise RuntimeError(f"the window has {window.ndim} axes, but {len(axes)} are filtered")
    sides = dict(zip(sorted(axes), window.shape, strict=True))
    origins = dict(zip(range(rank) if len(axes) == rank else axes, for_each_axis(origin, len(axes)), strict=True))
    window = window.reshape([sides.get(axis, 1) for axis in range(rank)])
    return window, tuple(operator.index(origins.get(axis, 0)) for axis in range(rank))


def require_few_reflections(data: Array, anchor: Shape, border: Border) -> None:
    reflects_often = any(1 < side <= reach / 4 for side, reach in zip(data.shape, anchor, strict=True))
    require(border != "reflect" or not reflects_often, "windows that reach over 4 reflections, where SciPy's is wrong")
