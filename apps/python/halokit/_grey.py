"""Colour pictures, as matching takes them."""

from ._axes import shape_of
from ._libraries import library_of, to_host, type_name
from ._types import Array, Axes


def grey(picture: Array) -> Array:
    """The luma (Rec. 601) of channels along the last axis, or the first of fewer than three. Opacity is dropped."""
    library = library_of(picture.__class__)
    picture = library.adopt(picture)
    if picture.shape[-1] < 3:
        return picture[..., 0]
    floats = "float64" if type_name(picture.dtype) == "float64" else "float32"
    red, green, blue = (library.convert(picture[..., channel], floats) for channel in range(3))
    return 0.299 * red + 0.587 * green + 0.114 * blue


def without_channels(axes: Axes) -> Axes:
    """The same axes, once the last is gone."""
    return axes if axes is None or isinstance(axes, int) else [axis + 1 if axis < 0 else axis for axis in axes]


def grey_and_mask(operation: str, template: Array, mask: Array) -> tuple[Array, Array]:
    """Of a template with or without channels. Pixels under half its highest opacity leave the mask."""
    shape = shape_of(template)
    if len(shape) < 3:
        return template, mask
    if len(shape) > 3 or not 1 <= shape[-1] <= 4:
        raise ValueError(f"{operation}: a template of {shape} is neither grey nor colour")
    if shape[-1] % 2 == 0:
        opacity = to_host(template)[..., -1].astype(float)
        shown = (2 * opacity >= opacity.max()) & (opacity > 0)
        if mask is not None and to_host(mask).shape != shown.shape:
            raise ValueError(f"{operation}: the mask is {to_host(mask).shape}, but the template is {shown.shape}")
        if not shown.all():
            mask = shown if mask is None else shown & (to_host(mask) != 0)
    return grey(template), mask
