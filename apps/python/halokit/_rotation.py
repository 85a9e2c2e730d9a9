"""Rotation."""

from functools import partial
from typing import Any

import numpy as np

from . import _native
from ._call import Call, Placeholder
from ._labels import in_any_type
from ._libraries import library_of, to_host
from ._types import Array, Axes, Border, Device, DType, Fill, Interpolation, Shape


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


_rotate_in_any_type = partial(in_any_type, _rotate)


def rotate(
    image: Array,
    angle: float | Array,
    interpolation: Interpolation = "linear",
    expand: bool = False,
    center: tuple[float, float] | None = None,
    fill: Fill = 0,
    dtype: DType = None,
    *,
    border: Border = "constant",
    has_alpha: bool = False,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Rotates the picture by `angle` degrees anticlockwise about `center`, by default its middle. It keeps the type.

    `expand` centres it on the smallest canvas that holds all of it. "scatter" is the classic forward method. The other
    interpolations, `border`, `fill`, `dtype`, `has_alpha` and the error bound are as for `warp_affine`.

    `angle` may be an array with one for each image of a batch, or for each place along the batch's first axes. With
    `expand`, the canvas then holds them all. Angles on the GPU make the call wait for the stream.

    A quarter turn that takes pixel centres to pixel centres is an exact copy.

    >>> rotate([[1.0, 2.0, 3.0]], 90, expand=True)
    array([[3.],
           [2.],
           [1.]])
    """
    if isinstance(image, Placeholder):
        return image.stage("rotate", locals())
    return _native.repeat(_rotate_in_any_type, "rotate", locals(), library_of)
