"""A pipeline over chunks."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .._libraries import type_name
from .._pipelines import Pipeline
from .._pipelines.trace import Arguments, Trace, channels_of, is_image
from .._types import Array
from ._halos import with_halos
from ._windows import Cut, as_chunked, map_windows


@dataclass
class _Images:
    """What one task gives. Each has an axis for its channels."""

    arrays: list[Array]

    def __getitem__(self, kept: Cut) -> "_Images":
        return _Images([array[kept[:-1]] for array in self.arrays])


def _example(image: Array) -> Array:
    """One that is traced as `image` is."""
    channels = channels_of(image)
    return np.broadcast_to(np.zeros((), image.dtype), (*[5] * (image.ndim - 1), channels or 5))


def _run_windows(fused: Pipeline, examples: Arguments, positional: int, options: Arguments, *windows: Array) -> _Images:
    trace = fused._trace(examples, positional)
    own = {
        key: window[..., :channels] if channels else window[..., 0]
        for (key, channels), window in zip(trace.images.items(), windows, strict=True)
    }
    results = fused._results(trace, examples | own, positional, options)
    return _Images(
        [array if one.channels else array[..., None] for array, one in zip(results, trace.results, strict=True)]
    )


def _pick(images: _Images, index: int) -> Array:
    return images.arrays[index]


def _aligned(name: str, trace: Trace, arguments: Arguments) -> list[Array]:
    """The images with one shape and the first one's chunks, each of which holds all channels."""
    if len(set(trace.images.values()) - {0, 1}) > 1:
        raise ValueError(f"{name}: over chunks, its images with several channels must have equally many")
    images = [as_chunked(arguments[key], name, 2) for key in trace.images]
    images = [
        image if channels else image[..., None] for image, channels in zip(images, trace.images.values(), strict=True)
    ]
    if len({image.shape[-3:-1] for image in images}) > 1:
        raise ValueError(f"{name}: its images must have one size")
    images = da.broadcast_arrays(*images)
    return [image.rechunk((*images[0].chunks[:-1], -1)) for image in images]


def pipeline(function: Callable[..., Any]) -> Callable[..., Any]:
    """`halokit.pipeline` for Dask arrays. It takes a plain function, or one that is decorated with that already.

    A task reads a chunk, and the halo that all the stages reach together. The results are images, not sums, and the
    border `wrap` is either that of every stage or of none. The only warp is a `shift` without a spline.
    """
    fused = function if isinstance(function, Pipeline) else Pipeline(function)

    @functools.wraps(function, updated=())
    def over_chunks(*positional: Any, **named: Any) -> Any:
        arguments, count, options = fused._bind(positional, named)
        name = fused._name
        options["threads"] = options["threads"] or 1
        examples = {key: _example(value) if isinstance(value, da.Array) else value for key, value in arguments.items()}
        trace = fused._trace(examples, count)
        examples |= {key: _example(examples[key]) for key in trace.images if is_image(examples[key])}
        borders = set(trace.native.borders())
        if options["out"] is not None or not all(result.is_image for result in trace.results):
            raise ValueError(f"{name}: over chunks it takes no out, and gives only images; sum those with Dask")
        if "wrap" in borders and len(borders) > 1:
            raise ValueError(f"{name}: over chunks, the border wrap cannot be mixed with others")

        images, numbers = _aligned(name, trace, arguments), trace.numbers(arguments)
        halos = {axis: (reach, reach) for axis, reach in zip((-3, -2), trace.native.halo(numbers), strict=True)}
        run = partial(_run_windows, fused, examples, count, options)
        plan = partial(with_halos, run, halos, images[0], "wrap" if "wrap" in borders else "constant")
        tasks = map_windows(name, images, images[0].chunks, images[0].dtype, plan, (trace.text, numbers, options))
        results = []
        for index, result in enumerate(trace.results):
            meta = da.utils.meta_from_array(images[0], dtype=type_name(options["dtype"] or result.dtype))
            picked = tasks.map_blocks(_pick, index, chunks=(*tasks.chunks[:-1], (result.channels or 1,)), meta=meta)
            results.append(picked if result.channels else picked[..., 0])
        return trace.pack(results)

    return over_chunks
