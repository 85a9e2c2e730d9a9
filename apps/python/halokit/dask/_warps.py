"""Affine warps and resizing over chunks."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .. import _native, _warps
from .._call import Call
from .._libraries import to_host
from .._types import Array, Axes, Border, Device, DType, Fill, Interpolation, Shape, Sides
from ._windows import Window, as_chunked, map_windows, name_axes, options_in

CUBIC_REACH = 2
SPLINE_REACH = 47


def _filled(like: Array, shape: Shape, channels: Array) -> Array:
    """An array of the library of `like`, with these values along its last axis, or this one throughout."""
    chunk = np.full_like(like, channels[0], channels.dtype, shape=shape)
    for index, value in enumerate(channels[1:], 1):
        chunk[..., index] = value
    return chunk


def _source_span(first: int, end: int, size: int, border: Border) -> range:
    """The indices that give those from `first` to `end`, when the same border extends them."""
    if border == "constant":
        return range(max(first, 0), min(end, size))
    if border == "nearest":
        return range(min(max(first, 0), size - 1), max(min(end, size), 1))
    if border == "wrap":
        return range(first, end) if end - first < size else range(size)
    return range(max(min(first, 2 * size - end - 1), 0), min(max(end, 1 - first), size))


def _prepared(operation: str, image: Array, options: dict[str, Any], volumes: bool | None) -> tuple[Array, Shape]:
    """The image, with its channels together if they depend on each other, and the axes to work along."""
    image = as_chunked(image, operation, 2)
    axes = name_axes(operation, image, options, guess=operation == "rotate", volumes=volumes)
    if len(axes) != (3 if volumes else 2) and (operation != "resize" or len(axes) != 3):
        raise ValueError(f"{operation}: axes must name the {'3 of a volume' if volumes else 'rows and the columns'}")
    has_channels = (options["has_alpha"] or np.size(options.get("fill", 0)) > 1) and -1 not in axes
    options["channels_last"] |= bool(has_channels)
    return image.rechunk({-1: -1}) if has_channels else image, axes


def _by_chunks(
    operation: str, image: Array, matrix: Array, canvas: Shape, chunks: Any, options: dict[str, Any]
) -> Array:
    """Each chunk of the result reads only the box around its source. `options` are from `_prepared`."""
    axes, rank = options["axes"], len(matrix)
    whole_channels = options["channels_last"] and image.numblocks[-1] == 1
    pixel = np.zeros((1,) * rank + (image.shape[-1] if whole_channels else 1,), image.dtype)
    # Whole numbers in the matrix change how opacity is treated, so this one differs from it only by whole pixels.
    far_away = np.column_stack([matrix[:, :-1], matrix[:, -1] % 1 - 2 * SPLINE_REACH])
    trial: dict[str, Any] = {**options, "axes": None, "channels_last": True, "device": "cpu"}
    blank = _warps.warp_affine(pixel, far_away, **trial).ravel()
    options["dtype"] = blank.dtype
    sizes = list(image.chunks)
    asked = tuple(image.chunksize[axis] for axis in axes) if chunks is None else chunks
    for axis, own in zip(axes, da.core.normalize_chunks(asked, canvas, dtype=blank.dtype), strict=True):
        sizes[axis] = own
    reach = SPLINE_REACH if options["interpolation"].startswith("spline") else CUBIC_REACH

    def plan(region: Window) -> tuple[Window, Callable[..., Array]]:
        ends = [(region[axis][0], region[axis][-1]) for axis in axes[::-1]]
        corners = matrix @ np.array(list(itertools.product(*ends, [1]))).T
        source = {
            axis: _source_span(
                int(np.floor(own.min())) - reach,
                int(np.ceil(own.max())) + reach + 1,
                image.shape[axis],
                options["border"],
            )
            for axis, own in zip(axes[::-1], corners, strict=True)
        }
        window = tuple(source.get(axis, span) for axis, span in enumerate(region, -image.ndim))
        if not all(source.values()):
            return window, partial(_filled, image._meta, tuple(map(len, region)), blank)
        to_window = np.column_stack([matrix[:, :-1], corners[:, 0] - [span.start for span in source.values()]])
        shape = tuple(len(region[axis]) for axis in axes)
        return window, partial(_warps.warp_affine, matrix=to_window, shape=shape, **options)

    return map_windows(operation, [image], sizes, blank.dtype, plan, (matrix, options))


def rotate(
    image: Array,
    angle: float,
    interpolation: Interpolation = "linear",
    expand: bool = False,
    center: tuple[float, float] | None = None,
    fill: Fill = 0,
    dtype: DType = None,
    *,
    border: Border = "constant",
    has_alpha: bool = False,
    chunks: Any = None,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.rotate` by one angle, except for "scatter". The rest is as for `warp_affine`."""
    arguments = locals().copy()
    if interpolation == "scatter":
        raise ValueError("rotate: scatter goes through the whole image in order, and so cannot go by chunks")
    options = options_in(arguments, "image", "angle", "expand", "center", "chunks")
    image, (rows, columns) = _prepared("rotate", image, options, None)
    outline = np.broadcast_to(np.uint8(0), (image.shape[rows], image.shape[columns]))
    geometry = Call("rotate", outline, "image", options_in(arguments, "axes", "channels_last"))
    canvas = _native.rotate_shape(geometry.request, geometry.input)
    matrix = np.array(_native.rotation_to_source(geometry.request, geometry.input))
    return _by_chunks("rotate", image, matrix, canvas, chunks, options)


def warp_affine(
    image: Array,
    matrix: Array,
    shape: Sides | None = None,
    interpolation: Interpolation = "linear",
    border: Border = "constant",
    fill: Fill = 0,
    dtype: DType = None,
    *,
    has_alpha: bool = False,
    chunks: Any = None,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.warp_affine` with one matrix. Each chunk of the result reads only the box around its source.

    `chunks` are the result's along `axes`, in any of Dask's forms; by default, the image's largest.
    """
    options = options_in(locals(), "image", "matrix", "shape", "chunks")
    matrix = to_host(matrix)
    if matrix.ndim != 2:
        raise ValueError(f"warp_affine: under Dask there is one matrix, but this has the shape {matrix.shape}")
    image, along = _prepared("warp_affine", image, options, matrix.shape[1] == 4)
    _warps.warp_affine(np.zeros((1,) * len(along)), matrix, device="cpu")
    canvas = _warps.sides_of(
        "warp_affine", [image.shape[axis] for axis in along] if shape is None else shape, len(along)
    )
    return _by_chunks("warp_affine", image, matrix[: len(along)].astype(float), canvas, chunks, options)


def shift(
    image: Array,
    offset: Array,
    interpolation: Interpolation = "linear",
    border: Border = "constant",
    fill: Fill = 0,
    dtype: DType = None,
    *,
    has_alpha: bool = False,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.shift` by one offset. The result has the image's chunks."""
    options = options_in(locals(), "image", "offset")
    offset = to_host(offset)
    if offset.shape not in ((2,), (3,)):
        raise ValueError(f"shift: under Dask the offset is (dx, dy) or (dx, dy, dz), not of the shape {offset.shape}")
    image, along = _prepared("shift", image, options, len(offset) == 3)
    _warps.shift(np.zeros((1,) * len(along)), offset, device="cpu")
    matrix = np.column_stack([np.eye(len(along)), -offset.astype(float)])
    canvas, chunks = zip(*((image.shape[axis], image.chunks[axis]) for axis in along), strict=True)
    return _by_chunks("shift", image, matrix, canvas, chunks, options)


def _resize_along(chunk: Array, along: int, side: int, options: dict[str, Any]) -> Array:
    return _warps.resize(chunk, [side if axis == along else chunk.shape[axis] for axis in options["axes"]], **options)


def resize(
    image: Array,
    shape: Sides,
    interpolation: Interpolation = "linear",
    antialias: bool = True,
    dtype: DType = None,
    *,
    has_alpha: bool = False,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.resize`, one axis after another. Each step takes strips that are whole along its axis."""
    options = options_in(locals(), "image", "shape")
    image, along = _prepared("resize", image, options, _warps.asks_for_volumes("resize", {"shape": shape}))
    pixel = np.zeros(
        [image.shape[-1] if has_alpha and axis == -1 else 1 for axis in range(-image.ndim, 0)], image.dtype
    )
    result = _warps.resize(pixel, 1, **{**options, "device": "cpu"}).dtype
    between = result if interpolation == "nearest" else np.result_type(result, pixel.dtype, np.float32)
    for axis, side in zip(along, _warps.sides_of("resize", shape, len(along)), strict=True):
        image = image.rechunk({other: -1 if other == axis else "auto" for other in along})
        own = result if axis == along[-1] else between
        chunks = [(side,) if other == axis else sizes for other, sizes in enumerate(image.chunks, -image.ndim)]
        step = partial(_resize_along, along=axis, side=side, options={**options, "dtype": own})
        image = image.map_blocks(step, chunks=chunks, meta=da.utils.meta_from_array(image, dtype=own))
    return image
