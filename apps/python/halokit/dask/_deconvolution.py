"""Deconvolution over chunks."""

import operator
from functools import partial
from typing import Any

from .. import _deconvolution
from .._libraries import to_host
from .._types import Array, Axes, Border, Device, DType
from ._halos import with_halos
from ._windows import as_chunked, chunked_like, map_windows, name_axes, one_pixel, options_in


def _iterate(options: dict[str, Any], image: Array, start: Array = None) -> Array:
    return _deconvolution.deconvolve(image, start=start, progress=False, **options)


def deconvolve(
    image: Array,
    psf: Array,
    iterations: int,
    border: Border = "reflect",
    start: Array = None,
    dtype: DType = None,
    *,
    iterations_per_exchange: int | None = None,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.deconvolve`, in rounds of `iterations_per_exchange`. Each iteration adds the PSF's width to the halos.

    By default a round's halos are up to an eighth of a chunk. Each round adds its tasks to the graph.
    """
    options = options_in(locals(), "image", "start", "iterations_per_exchange")
    image = as_chunked(image, "deconvolve", 2)
    estimate = [] if start is None else [chunked_like(start, image, "deconvolve", "start")]
    psf = options["psf"] = to_host(psf)
    along = name_axes("deconvolve", image, options, guess=False, volumes=psf.ndim == 3)
    pixels = [one_pixel(array) for array in (image, *estimate)]
    final, natural = (
        _iterate({**options, "iterations": 0, "dtype": kind, "device": "cpu"}, *pixels).dtype for kind in (dtype, None)
    )
    reaches = {axis: side // 2 * 2 for axis, side in zip(along, psf.shape, strict=True)}
    per_round = iterations_per_exchange
    if per_round is None:
        cut = [axis for axis in along if image.numblocks[axis] > 1 and reaches[axis]]
        per_round = max(min((image.chunksize[axis] // (8 * reaches[axis]) for axis in cut), default=iterations), 1)
    if operator.index(per_round) < 1 or operator.index(iterations) < 1:
        raise ValueError(f"deconvolve: {iterations} iterations cannot be taken in rounds of {per_round}")

    for done in range(0, iterations, per_round):
        steps = min(per_round, iterations - done)
        kind = final if done + steps == iterations or final == "float64" else natural
        settings = {**options, "iterations": steps, "dtype": kind}
        halos = {axis: (steps * reach, steps * reach) for axis, reach in reaches.items()}
        plan = partial(with_halos, partial(_iterate, settings), halos, image, border)
        estimate = [map_windows("deconvolve", [image, *estimate], image.chunks, kind, plan, settings)]
    return estimate[0]
