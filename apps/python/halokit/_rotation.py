"""Rotation, and the affine warp behind it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._call import Call
from ._libraries import library_of, to_host
from ._types import Array, Axes, Device, DType, Interpolation, Shape


def _angles_for(angles: Array, batch: Shape) -> Array:
    """An array of angles as one for each place along the first axes of the batch."""
    if angles.dtype.kind not in "iuf":
        raise TypeError(f"rotate: angle must be a number or an array of numbers, not of {angles.dtype}")
    leading = batch[: angles.ndim]
    if len(leading) < angles.ndim or any(
        given not in (1, extent) for given, extent in zip(angles.shape, leading, strict=True)
    ):
        raise ValueError(f"rotate: angle has the shape {angles.shape}, but the batch has {batch}")
    return np.ascontiguousarray(np.broadcast_to(angles, leading), float)


def _rotate(operation: str, arguments: dict[str, Any]) -> Array:
    call = Call(operation, arguments["image"], "image", arguments)
    angle, out, dtype = arguments["angle"], arguments["out"], arguments["dtype"]
    if isinstance(angle, list | tuple) or getattr(angle, "ndim", 0) > 0:
        angles = to_host(angle)
        arguments["angle"] = angle = angles.item() if angles.size == 1 else _angles_for(angles, call.batch_shape())
    if getattr(angle, "ndim", 0) > 0:
        result, target = call.output(
            out, _native.rotate_each_shape(call.request, call.input, angle), dtype, call.input.dtype
        )
        _native.rotate_each(call.request, call.input, angle, target)
    else:
        result, target = call.output(out, _native.rotate_shape(call.request, call.input), dtype, call.input.dtype)
        _native.rotate(call.request, call.input, target)
    return call.deliver(result)


def rotate(
    image: Array,
    angle: float | Array,
    interpolation: Interpolation = "linear",
    expand: bool = False,
    center: tuple[float, float] | None = None,
    fill: float = 0,
    dtype: DType = None,
    *,
    has_alpha: bool = False,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Rotates the picture by `angle` degrees anticlockwise about `center`, by default its middle. It keeps the type.

    `expand` centres it on the smallest canvas that holds all of it. Samples outside the image are `fill`, which may be
    NaN, and are blended in like any other. "cubic" is Catmull-Rom, and "scatter" the classic forward method. With
    `has_alpha` the last channel is opacity, and the others are blended premultiplied.

    `angle` may be an array with one for each image of a batch, or for each place along the batch's first axes. With
    `expand`, the canvas then holds them all. Angles on the GPU make the call wait for the stream.

    Positions are within 1e-4 pixel, or 1e-6 in float64, and blending adds at most 32 e times the largest of its pixels.
    A quarter turn that takes pixel centres to pixel centres is an exact copy.

    >>> rotate([[1.0, 2.0, 3.0]], 90, expand=True)
    array([[3.],
           [2.],
           [1.]])
    """
    return _native.repeat(_rotate, "rotate", locals(), library_of)


def warp(
    image: Array,
    to_source: Sequence[Sequence[float]],
    shape: Shape,
    interpolation: Interpolation,
    fill: float,
    dtype: DType = None,
    *,
    has_alpha: bool = False,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """An array of `shape` whose pixel (x, y) is the image's at `to_source` @ (x, y, 1)."""
    call = Call("rotate", image, "image", locals().copy())
    result, target = call.output(None, shape, dtype, call.input.dtype)
    _native.warp(call.request, call.input, to_source, target)
    return call.deliver(result)
