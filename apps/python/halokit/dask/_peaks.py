"""Peaks over chunks."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from dask.delayed import Delayed, delayed

from .. import _peaks
from .._axes import has_three_values
from .._libraries import to_host
from .._types import Array, Axes, Device, Shape
from ._windows import Cut, as_chunked, bounds, name_axes, one_pixel, options_in


def _in_chunk(window: Array, place: Cut, chunk: Cut, shape: Shape, options: dict[str, Any]) -> Array:
    """Rows of x, y, z, value and item, for the peaks of a window whose samples lie in its chunk."""
    uncounted: dict[str, Any] = {**options, "count": None}
    found = _peaks.find_peaks(window, **uncounted)
    rows = np.stack([to_host(field) for field in (found.x, found.y, found.z, found.value, found.item)], axis=1)
    for column, axis in enumerate(reversed(options["axes"])):
        samples = np.ceil(rows[:, column] - 0.5) + place[axis].start
        rows = rows[(chunk[axis].start <= samples) & (samples < chunk[axis].stop)]
        rows[:, column] += place[axis].start
    if batch := [axis for axis in range(-len(shape), 0) if axis not in options["axes"]]:
        items = np.unravel_index(rows[:, 4].astype(int), [window.shape[axis] for axis in batch])
        moved = [index + place[axis].start for index, axis in zip(items, batch, strict=True)]
        rows[:, 4] = np.ravel_multi_index(moved, [shape[axis] for axis in batch])
    return rows


def _merged(parts: list[Array], count: int | None) -> _peaks.Peaks:
    rows = np.concatenate(parts)
    rows = rows[np.lexsort((*np.ceil(rows[:, :3] - 0.5).T, -rows[:, 3], rows[:, 4]))]
    if count is not None:
        rows = rows[np.arange(len(rows)) - np.searchsorted(rows[:, 4], rows[:, 4]) < count]
    x, y, z, value, item = rows.T.copy()
    return _peaks.Peaks(x, y, z, value, item.astype(np.int64))


def find_peaks(
    image: Array,
    distance: int | Sequence[int],
    threshold: float | None = None,
    count: int | None = None,
    *,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Delayed:
    """`halokit.find_peaks`, chunk by chunk. `compute()` gives the `Peaks`, on the host.

    Along a chain of exactly equal peaks, each within `distance` of the next, others may stay than in the single call.
    """
    options = options_in(locals(), "image")
    image = as_chunked(image, "find_peaks", 2)
    along = name_axes("find_peaks", image, options, guess=False, volumes=has_three_values(distance))
    _peaks.find_peaks(one_pixel(image), **{**options, "device": "cpu"})
    # An equal peak within the distance needs its own surroundings.
    halos = dict(zip(along, 2 * np.broadcast_to(distance, len(along)), strict=True))
    parts = []
    for chunk in itertools.product(
        *(itertools.starmap(slice, itertools.pairwise(bounds(one))) for one in image.chunks)
    ):
        place = tuple(
            slice(max(part.start - halos.get(axis, 0), 0), part.stop + halos.get(axis, 0))
            for axis, part in enumerate(chunk, -image.ndim)
        )
        parts.append(delayed(_in_chunk)(image[place], place, chunk, image.shape, options))
    merged: Delayed = delayed(_merged)(parts, count)
    return merged
