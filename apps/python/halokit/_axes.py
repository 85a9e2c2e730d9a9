"""Which axes of an array a call works along, and what is said when that is a doubtful guess."""

import inspect
import warnings
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

from . import _native
from ._types import Shape

_MOST_AXES = 64
"""NumPy's limit, which also ends a list that holds itself."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Points at the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] == "halokit":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _from_the_end(operation: str, name: str, axes: Any, rank: int) -> Shape:
    try:
        named = normalize_axis_tuple(axes, rank)
    except (ValueError, TypeError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{operation}: bad {name} {axes!r}: {error}") from None
    if not named:
        raise ValueError(f"{operation}: bad {name} {axes!r}: it names no axis")
    return tuple(axis - rank for axis in named)


def shape_of(value: Any) -> Shape:
    """Of an array or of nested lists, by their first elements. It reads no samples, and makes no array."""
    shape: Shape = ()
    while isinstance(value, list | tuple | range) and len(shape) < _MOST_AXES:
        shape, value = (*shape, len(value)), value[0] if value else None
    return (*shape, *getattr(value, "shape", ()))


def has_three_values(option: Any) -> bool:
    """Whether an option with a value for each axis asks for volumes."""
    return shape_of(option) == (3,)


def has_three_axes(kernel: Any) -> bool:
    """Whether a kernel asks for volumes. One of (rows, columns, 1) is that of an image."""
    shape = shape_of(kernel)
    return len(shape) == 3 and shape[2] != 1


def axes_of(
    operation: str, shape: Shape, arguments: dict[str, Any], guess: bool = True, volumes: bool | None = None
) -> tuple[Shape, bool]:
    """The axes to work along, counted from the end, and whether the last axis holds channels.

    `arguments` may have `axis`, or `axes` and `channels_last`. Without `guess`, a doubtful last axis is refused. With
    `volumes`, the default is the last three axes before any channels. None says that the operation takes no volumes.
    """
    if "axis" in arguments:
        axis = arguments["axis"]
        return (-1,) if axis in (None, -1) else _from_the_end(operation, "axis", [axis], len(shape)), False
    axes, channels_last = arguments.get("axes"), arguments.get("channels_last", False)
    if axes is not None:
        axes = _from_the_end(operation, "axes", axes, len(shape))
        if channels_last and -1 in axes:
            raise ValueError(f"{operation}: the last axis cannot both hold channels and be among axes")
        return axes, bool(channels_last)
    if volumes:
        if len(shape) < (4 if channels_last else 3):
            raise ValueError(
                f"{operation}: a kernel of three axes, or a value for each of three, needs a volume, but the array is"
                f" {tuple(shape)}{' with its channels' if channels_last else ''}"
            )
        return ((-4, -3, -2), True) if channels_last else ((-3, -2, -1), False)
    if len(shape) < 3 or not (channels_last is None or channels_last):
        return (-2, -1), False
    if channels_last is None and _native.has_doubtful_channels(shape):
        message = (
            f"{operation}: an array of {tuple(shape)} {'is taken to' if guess else 'would'} have {shape[-1]} channels;"
            " pass axes=(-2, -1) for a stack of images, or channels_last=True if they are channels"
            f"{'' if volumes is None else ', or axes=(-3, -2, -1) for a volume'}"
        )
        if not guess:
            raise ValueError(message)
        warn(message)
        # A call that was remembered would come again without the warning.
        arguments.pop("recorder", None)
    return (-3, -2), True
