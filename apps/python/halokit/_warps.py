"""Shifts, affine and perspective warps, maps and resizing."""

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

from . import _native
from ._axes import has_three_values, shape_of
from ._call import Call, Placeholder
from ._labels import in_any_type
from ._libraries import library_of
from ._types import Array, Axes, Border, Device, DType, Fill, Interpolation, Shape, Sides


def sides_of(operation: str, shape: Sides, count: int) -> Shape:
    """One for each of so many axes."""
    given: Any = shape if isinstance(shape, Sequence) or shape_of(shape) else [shape] * count
    try:
        sides = tuple(map(operator.index, given))
    except TypeError:
        raise TypeError(f"{operation}: shape must be an integer, or one for each axis, not {shape!r}") from None
    if len(sides) != count or min(sides) < 1:
        raise ValueError(f"{operation}: shape must have {count} sides of at least 1, one for each axis, not {shape!r}")
    return sides


def _result_shape(call: Call, shape: Sides | None) -> Shape:
    given = call.input.shape
    if shape is None:
        return given
    result = [1] * (2 - len(given)) + list(given)
    for axis, side in zip(call.axes, sides_of(call.operation, shape, len(call.axes)), strict=True):
        result[axis] = side
    return tuple(result[1:] if len(given) == 1 == result[0] else result)


def asks_for_volumes(operation: str, arguments: dict[str, Any]) -> bool | None:
    """`volumes`, as `axes_of` takes it."""
    if operation == "shift":
        return shape_of(arguments["offset"])[-1:] == (3,)
    if operation == "warp_affine":
        return shape_of(arguments["matrix"])[-1:] == (4,)
    if operation == "remap":
        return arguments["z"] is not None
    return has_three_values(arguments["shape"]) if operation == "resize" else None


def _warp(operation: str, arguments: dict[str, Any]) -> Array:
    volumes = asks_for_volumes(operation, arguments)
    if arguments["has_alpha"] and arguments["channels_last"] is None:
        arguments = {**arguments, "channels_last": True}
    call = Call(operation, arguments["image"], "image", arguments, guess=False, volumes=volumes)
    if len(call.axes) != (3 if volumes else 2) and (operation != "resize" or len(call.axes) != 3):
        raise ValueError(f"{operation}: axes must name {'3' if volumes else '2'} axes for this, not {len(call.axes)}")
    names = [name for name in ("offset", "matrix", "x", "y", "z") if name in arguments and (name != "z" or volumes)]
    transforms = [call.operand(arguments[name], name, most_axes=None) for name in names]
    shape = arguments.get("shape")
    if operation == "remap":
        shape = transforms[0].shape[-len(call.axes) :]
        if len(shape) < len(call.axes) or 0 in shape:
            raise ValueError(
                f"remap: the map of x has the shape {transforms[0].shape}, but needs {len(call.axes)} axes"
            )
    result, target = call.output(arguments["out"], _result_shape(call, shape), arguments["dtype"], call.input.dtype)
    _native.warp(call.request, call.input, transforms, target)
    return call.deliver(result)


_warp_in_any_type = partial(in_any_type, _warp)


def _run(operation: str, arguments: dict[str, Any]) -> Array:
    if isinstance(arguments["image"], Placeholder):
        return arguments["image"].stage(operation, arguments)
    return _native.repeat(_warp_in_any_type, operation, arguments, library_of)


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
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[y, x] = the image at (x - dx, y - dy), for the `offset` (dx, dy): the picture moves right and down.

    (dx, dy, dz) moves a volume. Axes before those numbers give each item of a batch its own. Whole pixels are copied
    exactly. The rest is as for `warp_affine`.

    >>> shift([[2.0, 4.0, 6.0]], (0.5, 0), border="nearest")
    array([[2., 3., 5.]])
    """
    return _run("shift", locals())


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
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[y, x] = the image at `matrix` @ (x, y, 1). The result has the image's type, and by default its `shape`.

    The matrix is 2x3, or 3x4 for a volume; a last row of (0, 0, 1) or (0, 0, 0, 1) may follow. It must not be singular.
    Axes before those give each item of a batch its own. Matrices on the GPU make the call wait for the stream.

    `border` extends the image. Its constant is `fill`, which may be NaN, or one for each channel. "cubic" is
    Catmull-Rom, and "spline2" to "spline5" are SciPy's orders. With `has_alpha` the last channel is opacity, and the
    others are blended premultiplied. `dtype` and `out` may have any real type, so labels and masks can keep theirs.

    Positions are within 1e-4 pixel, or 1e-6 in float64. Blending adds at most 32 e times the largest of its pixels, and
    a spline 128 e times the image's largest. A matrix of integers copies exactly.

    >>> warp_affine([[2.0, 4.0]], [[0.5, 0, 0], [0, 1, 0]], (1, 3))
    array([[2., 3., 4.]])
    """
    return _run("warp_affine", locals())


def warp_perspective(
    image: Array,
    matrix: Array,
    shape: Sides | None = None,
    interpolation: Interpolation = "linear",
    border: Border = "constant",
    fill: Fill = 0,
    dtype: DType = None,
    *,
    has_alpha: bool = False,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[y, x] = the image at (X / W, Y / W), where (X, Y, W) = `matrix` @ (x, y, 1).

    Where W is not positive, which is behind the horizon, the result is `fill` under any border. A matrix whose W is
    negative all over the result is negated first. The rest is as for `warp_affine`.

    >>> warp_perspective([[2.0, 4.0, 6.0]], [[1, 0, 0], [0, 1, 0], [-0.5, 0, 1]], fill=-1)
    array([[ 2.,  6., -1.]])
    """
    return _run("warp_perspective", locals())


def remap(
    image: Array,
    x: Array,
    y: Array,
    z: Array = None,
    interpolation: Interpolation = "linear",
    border: Border = "constant",
    fill: Fill = 0,
    dtype: DType = None,
    *,
    has_alpha: bool = False,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[i, j] = the image at (x[i, j], y[i, j]). With `z`, the same for a volume.

    The maps have one shape, which is that of a result. Axes before it give each item of a batch its own. A position
    that is not finite gives `fill` under any border. The rest is as for `warp_affine`.

    >>> remap([[2.0, 4.0]], [[0.25, float("nan")]], [[0, 0]], fill=-1)
    array([[ 2.5, -1. ]])
    """
    return _run("remap", locals())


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
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Scales to `shape`, which is (rows, columns), or three sides for a volume. It keeps the type.

    The outer edges of the pixels line up. With `antialias`, an axis that shrinks is smoothed, unless by "nearest".
    "linear" and "cubic" are then Pillow's in its float mode. A spline is that of the image with the border "reflect".
    With n taps along all axes together, the error is at most 2 (n + 8) e times the largest sample. `dtype` and
    `has_alpha` are as for `warp_affine`.

    >>> resize([[0.0, 4.0]], (1, 4))
    array([[0., 1., 3., 4.]])
    """
    return _run("resize", locals())
