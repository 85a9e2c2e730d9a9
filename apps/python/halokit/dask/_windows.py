"""Builds an array each of whose chunks is made from one window of other arrays."""

import bisect
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.chunk import getitem
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from .._axes import axes_of
from .._types import Array, DType, Shape

Window = tuple[range, ...]
"""Indices along each axis. Those outside an array continue it periodically."""

Plan = Callable[[Window], tuple[Window, Callable[..., Array]]]
"""For a chunk of the result: the window that it needs, and what makes it from that window of each source."""

Cut = tuple[slice, ...]


def as_chunked(array: Array, operation: str, least_axes: int) -> Array:
    chunked = da.asarray(array)
    if chunked.ndim < least_axes or np.isnan(chunked.shape).any() or 0 in chunked.shape:
        raise ValueError(f"{operation}: the array is {chunked.shape}, but needs {least_axes} axes of known size over 0")
    return chunked.rechunk([tuple(filter(None, sizes)) for sizes in chunked.chunks])


def chunked_like(array: Array, image: Array, operation: str, name: str) -> Array:
    chunked = as_chunked(array, operation, 2)
    if chunked.shape != image.shape:
        raise ValueError(f"{operation}: the image is {image.shape}, but the {name} is {chunked.shape}")
    return chunked.rechunk(image.chunks)


def name_axes(
    operation: str, image: Array, options: dict[str, Any], guess: bool = True, volumes: bool | None = None
) -> Shape:
    """The axes to work along. They go into `options`, so that no task guesses from the shape of its chunk."""
    axes, options["channels_last"] = axes_of(operation, image.shape, options, guess, volumes)
    options["axes"] = axes
    return axes


def options_in(arguments: dict[str, Any], *others: str) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name not in others}


def one_pixel(array: Array) -> Array:
    """To try options on, and to learn the result's type from, before there is a graph."""
    return np.zeros((1,) * array.ndim, array.dtype)


def bounds(sizes: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(sizes)]


def sizes_between(edges: Sequence[int]) -> Shape:
    return tuple(end - start for start, end in itertools.pairwise(edges) if end > start)


def _parts(span: range, edges: list[int]) -> Iterator[tuple[int, slice, slice]]:
    """For each chunk that `span` meets: its index, the part of it, and where that goes."""
    at = span.start
    while at < span.stop:
        index = at % edges[-1]
        chunk = bisect.bisect_right(edges, index) - 1
        count = min(span.stop - at, edges[chunk + 1] - index)
        inside, place = index - edges[chunk], at - span.start
        yield chunk, slice(inside, inside + count), slice(place, place + count)
        at += count


def _assemble(shape: Shape, places: Sequence[Cut], parts: Sequence[Array]) -> Array:
    if len(parts) == 1:
        return parts[0]
    window = np.empty_like(parts[0], shape=shape, order="C")
    for place, part in zip(places, parts, strict=True):
        window[place] = part
    return window


def _run(make: Callable[..., Array], shape: Shape, places: Sequence[Cut], *sources: Sequence[Array]) -> Array:
    return make(*(_assemble(shape, places, parts) for parts in sources if parts))


def map_windows(
    operation: str, sources: Sequence[Array], chunks: Sequence[Shape], dtype: DType, plan: Plan, settings: object
) -> Array:
    """The sources have the same chunks. An empty window reads nothing. `settings` has all that `plan` depends on.

    Parts of chunks are cut by tasks of their own, so only those parts cross the network.
    """
    name = f"halokit-{operation}-{tokenize(sources, chunks, settings)}"
    source_edges = [bounds(sizes) for sizes in sources[0].chunks]
    spans = [list(itertools.starmap(range, itertools.pairwise(bounds(sizes)))) for sizes in chunks]
    graph: dict[Any, Any] = {}
    for block in np.ndindex(*map(len, chunks)):
        window, make = plan(tuple(spans[axis][index] for axis, index in enumerate(block)))
        places: list[Cut] = []
        keys: list[list[Any]] = [[] for _ in sources]
        for meeting in itertools.product(*map(_parts, window, source_edges)):
            chunk, cut, place = zip(*meeting, strict=True)
            whole = all(
                part == slice(0, sizes[at]) for part, sizes, at in zip(cut, sources[0].chunks, chunk, strict=True)
            )
            places.append(place)
            for number, source in enumerate(sources):
                key = (source.name, *chunk)
                if not whole:
                    key, uncut = (f"cut-{name}", number, *block, len(places)), key
                    graph[key] = (partial(getitem, index=cut), uncut)
                keys[number].append(key)
        graph[(name, *block)] = (partial(_run, make, tuple(map(len, window)), places), *keys)
    layers = HighLevelGraph.from_collections(name, graph, dependencies=sources)
    return da.Array(layers, name, tuple(chunks), meta=da.utils.meta_from_array(sources[0], len(chunks), dtype))
