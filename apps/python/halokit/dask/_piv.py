"""PIV over the pairs of a sequence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import dask.array as da
import numpy as np

from .. import _piv
from .._axes import axes_of
from .._libraries import to_host
from .._piv import Sides
from .._piv_field import FURTHER, PivField
from .._types import Array, Axes, Device
from ._windows import Window, as_chunked, map_windows, options_in


def _measure(options: dict[str, Any], pair: Array) -> Array:
    field = _piv.piv(pair[:1], pair[1:], **options)
    arrays = {name: getattr(field, name) for name in field._fields + FURTHER if getattr(field, name) is not None}
    vectors = np.empty(field.u.shape, [(name, values.dtype) for name, values in arrays.items()])
    for name, values in arrays.items():
        vectors[name] = values
    return vectors


def piv(
    frames: Array,
    windows: int | Sequence[Sides] = (64, 32, 32),
    step: Sides | None = None,
    *,
    pairs: Literal["disjoint", "consecutive"] = "disjoint",
    mask: Array = None,
    background: Array = None,
    y_up: bool = False,
    scale: float = 1,
    dt: float = 1,
    taper: float | None = None,
    highpass: float | None = None,
    cap: float | None = None,
    min_quality: float = 1.3,
    min_correlation: float = 0.1,
    max_residual: float = 2,
    limits: Sequence[float] | Sequence[Sequence[float]] | None = None,
    second_peak: bool = True,
    from_first: bool = False,
    dense: bool = False,
    dense_sigma: float = 2.5,
    axes: Axes = None,
    device: Device = "auto",
    threads: int = 1,
) -> PivField:
    """`halokit.piv` for frames 0-1, 2-3 and so on of (frames, rows, columns) on the host, or for 0-1, 1-2, ...

    `axes` names the rows and columns, if they lie elsewhere. A task takes one pair. The fields are Dask arrays of
    (pairs, rows, columns): compute those that you need together.
    """
    options = options_in(locals(), "frames", "pairs", "axes")
    frames = as_chunked(frames, "piv", 3)
    plane, _ = axes_of("piv", frames.shape, {"axes": axes})
    if len(plane) != 2:
        raise ValueError(f"piv: axes must name the rows and the columns, not {axes}")
    if plane != (-2, -1):
        frames = da.moveaxis(frames, plane, (-2, -1))
    for name in "mask", "background":
        if options[name] is not None:
            image = to_host(options[name])
            options[name] = image if plane[0] < plane[1] else image.swapaxes(0, 1)
    if pairs not in {"disjoint", "consecutive"}:
        raise ValueError(f"piv: pairs must be disjoint or consecutive, not {pairs!r}")
    stride = 2 if pairs == "disjoint" else 1
    if frames.ndim != 3 or len(frames) < 2 or len(frames) % stride != 0:
        raise ValueError(f"piv: an array of {frames.shape} is not (frames, rows, columns) that make {pairs} pairs")
    model = _measure({**options, "device": "cpu"}, np.zeros((2, *frames.shape[1:]), frames.dtype))
    _, rows, columns = model.shape

    def plan(region: Window) -> tuple[Window, Callable[..., Array]]:
        first = region[0].start * stride
        return (range(first, first + 2), *map(range, frames.shape[1:])), partial(_measure, options)

    chunks = (1,) * ((len(frames) - 2) // stride + 1), (rows,), (columns,)
    vectors = map_windows("piv", [frames], chunks, model.dtype, plan, (options, stride))
    return PivField._of(*(vectors[name] for name in model.dtype.names))
