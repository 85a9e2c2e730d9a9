"""The stand-ins of `scipy.ndimage`, called as a program calls them: with defaults, and into new arrays."""

from functools import partial
from typing import Any

import numpy as np

from halokit.compat import ndimage
from peers.rows import Comparison, Machine, Row
from peers.volumes import scipy_of

SHAPES = {"image": (2048, 2048), "volume": (64, 400, 500)}
CALLS: dict[str, Any] = {
    **dict.fromkeys(
        ["convolve", "correlate"], lambda data, xp: xp.random.random((5 if data.ndim == 2 else 3,) * data.ndim)
    ),
    **dict.fromkeys(["convolve1d", "correlate1d"], lambda data, xp: xp.random.random(9)),
    **dict.fromkeys(["gaussian_filter", "gaussian_filter1d", "gaussian_laplace", "gaussian_gradient_magnitude"], 2),
    **dict.fromkeys(["uniform_filter", "uniform_filter1d"], 9),
    **dict.fromkeys(["sobel", "prewitt", "laplace", "spline_filter"]),
    "median_filter": 3,
    **dict.fromkeys(["minimum_filter", "maximum_filter", "minimum_filter1d", "maximum_filter1d"], 7),
    **dict.fromkeys(["grey_erosion", "grey_dilation", "grey_opening", "grey_closing"], 5),
    "rotate": 17,
    "shift": 2.3,
    "zoom": 0.8,
    "affine_transform": lambda data, xp: xp.eye(data.ndim) * 0.93 + 0.0317,
    "map_coordinates": lambda data, xp: xp.indices(data.shape, "float32") * 0.97 + xp.sin(data),
}
"""The argument after the data, if there is one, or what makes it."""


def arguments_for(name: str, data: Any, xp: Any = np) -> tuple[Any, ...]:
    second = CALLS[name]
    return (data,) if second is None else (data, second(data, xp) if callable(second) else second)


def middle(result: Any) -> Any:
    """CuPy's positions are float32, so at the edges of a rotation it fills other pixels."""
    return result[tuple(slice(side * 7 // 16, side * 9 // 16) for side in result.shape)]


def prepare(machine: Machine, name: str, shape: tuple[int, ...]) -> Comparison:
    arguments = arguments_for(name, data := machine.random(shape, "float32"), machine.xp)
    ours, theirs = (partial(getattr(module, name), *arguments) for module in (ndimage, scipy_of(machine, "ndimage")))
    return Comparison(f"{shape} float32", ours, {name: theirs}, 2 * data.nbytes, tolerance=1e-3, compared=middle)


def rows(machine: Machine) -> list[Row]:
    return [
        Row(f"compat-{kind}-{name}", partial(prepare, machine, name, shape))
        for kind, shape in SHAPES.items()
        for name in CALLS
    ]
