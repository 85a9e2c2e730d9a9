"""Rotation, and the affine warp behind it."""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._call import Call
from ._libraries import library_of
from ._types import Array, Axes, Device, DType, Interpolation, Shape


def _rotate(operation: str, arguments: dict[str, Any]) -> Array:
    call = Call(operation, arguments["image"], "image", arguments)
    shape = _native.rotate_shape(call.request, call.input)
    result, target = call.output(arguments["out"], shape, arguments["dtype"], call.input.dtype)
    _native.rotate(call.request, call.input, target)
    return call.deliver(result)


def rotate(
    image: Array,
    angle: float,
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
