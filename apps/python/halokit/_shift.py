"""Moving an image by whole pixels."""

from typing import Literal

from . import _native
from ._call import Call, Placeholder
from ._types import Array, Axes, Border, Device, DType


def whole_offset(offset: tuple[float, float]) -> tuple[int, int]:
    try:
        x, y = map(float, offset)
    except (TypeError, ValueError):
        raise TypeError(f"shift: offset must be (dx, dy), not {offset!r}") from None
    if not (x.is_integer() and y.is_integer() and max(abs(x), abs(y)) < 2**30):
        raise ValueError(f"shift: offset must be whole pixels, and below 2^30, not {offset!r}")
    return int(x), int(y)


def shift(
    image: Array,
    offset: tuple[float, float],
    interpolation: Literal["nearest", "linear", "cubic"] = "linear",
    border: Border = "constant",
    fill: float = 0,
    dtype: DType = None,
    *,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[y, x] = image[y - dy, x - dx], for the `offset` (dx, dy): the picture moves right and down.

    The image is first extended by `border`, with `fill` as the constant. The offset is in whole pixels, so every
    `interpolation` copies the samples exactly. The result has the image's type.

    >>> shift([[1.0, 2.0, 3.0]], (1, 0), border="nearest")
    array([[1., 1., 2.]])
    """
    arguments = locals()
    if interpolation not in ("nearest", "linear", "cubic"):
        raise ValueError(f"shift: interpolation must be one of nearest, linear, cubic, not {interpolation!r}")
    if isinstance(image, Placeholder):
        return image.stage("shift", arguments)
    call = Call("shift", image, "image", arguments, guess=False)
    result, target = call.output(out, call.input.shape, dtype, call.input.dtype)
    _native.shift(call.request, call.input, *whole_offset(offset), target)
    return call.deliver(result)
