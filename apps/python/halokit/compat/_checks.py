"""What the stand-ins take as data, and SciPy's rules for axes and outputs."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._libraries import CuPy, library_of, type_name
from .._types import Array, Border, Shape
from ._routing import leave_if_slower, require

BORDERS: dict[str, Border] = {
    "constant": "constant",
    "nearest": "nearest",
    "reflect": "reflect",
    "mirror": "mirror",
    "wrap": "wrap",
    "grid-constant": "constant",
    "grid-mirror": "reflect",
    "grid-wrap": "wrap",
}
PADDINGS: dict[Border, str] = {"nearest": "edge", "reflect": "symmetric", "mirror": "reflect", "wrap": "wrap"}


def module_of(array: Any) -> Any:
    """CuPy for its arrays, and NumPy for all else."""
    library = library_of(array.__class__)
    return library.module if isinstance(library, CuPy) else np


def as_array(value: Any) -> Array:
    return module_of(value).asarray(value)


def on_host(value: Any) -> Array:
    return np.asarray(value) if module_of(value) is np else value.get()


def require_numbers(*arrays: Array, kinds: str = "biuf") -> None:
    for array in arrays:
        is_narrow = array.dtype.itemsize <= (16 if array.dtype.kind == "c" else 8)
        require(array.dtype.kind in kinds and is_narrow, f"data of type {type_name(array.dtype)}")
        require(array.size > 0, "empty arrays")


def is_finite(array: Array) -> bool:
    if array.dtype.kind not in "fc":
        return True
    if array.dtype.kind == "c" or module_of(array) is not np:
        return bool(module_of(array).isfinite(array).all())
    return math.isfinite(array.max()) and math.isfinite(array.min())


def require_finite(array: Any, what: str) -> None:
    require(is_finite(as_array(array)), f"NaN or infinity in {what}")


def require_finite_on_host(data: Array, what: str) -> None:
    """Where SciPy would spread a NaN further than halokit does. On a GPU, looking would wait for the stream."""
    require(module_of(data) is not np or is_finite(data), f"NaN or infinity in {what}")


def largest_magnitude(array: Array) -> float:
    """Among the finite samples."""
    largest = max(-float(array.min()), float(array.max()))
    if math.isfinite(largest):
        return largest
    xp = module_of(array)
    return float(abs(xp.where(xp.isfinite(array), array, 0)).max())


def leave_on_host(data: Array, condition: object, what: str) -> None:
    """For what only SciPy does more quickly, and CuPy does not."""
    leave_if_slower(module_of(data) is np and condition, what)


def leave_if_short(data: Array, axis: int, what: str) -> None:
    """On the host, the library's vectors run along that axis, and could not be filled."""
    leave_on_host(data, data.shape[axis] < 32, f"{what} along a short axis")


def border_of(mode: Any) -> Border:
    if not isinstance(mode, str) or mode not in BORDERS:
        raise RuntimeError(f"there is no boundary mode {mode!r}")
    return BORDERS[mode]


def real_number(cval: Any) -> float:
    require(isinstance(cval, int | float) or not np.iscomplexobj(cval), "a complex cval")
    return float(cval)


def extended(data: Array, widths: list[tuple[int, int]], border: Border, fill: float = 0) -> Array:
    extension = {"constant_values": fill} if border == "constant" else {"mode": PADDINGS[border]}
    return module_of(data).pad(data, widths, **extension)


def chosen_axes(axes: Any, data: Array) -> Shape:
    return tuple(range(data.ndim)) if axes is None else normalize_axis_tuple(axes, data.ndim)


def for_each_axis(value: Any, count: int) -> list[Any]:
    if isinstance(value, str | int | float | None) or not np.iterable(value):
        return [value] * count
    if len(values := list(value)) != count:
        raise RuntimeError(f"{value!r} must have a value for each of {count} axes")
    return values


def ndimage_output(output: Any, data: Array, shape: Shape, kinds: str = "iuf") -> Array:
    """`output` is None, a type or an array."""
    require_numbers(data)
    xp = module_of(data)
    if output is None or isinstance(output, type | np.dtype | str):
        output = xp.empty(shape, data.dtype.newbyteorder("=") if output is None else output)
    require(isinstance(output, xp.ndarray), "an output that is no array of the data's kind")
    output = xp.asarray(output)
    if output.shape != shape:
        raise RuntimeError(f"the output has shape {output.shape}, but must have {shape}")
    require(output.dtype.kind in kinds and output.dtype.itemsize <= 8, f"an output of type {type_name(output.dtype)}")
    require("e" not in (data.dtype.char, output.dtype.char), "float16")
    return output


def takes_floats(output: Array) -> bool:
    """Whether halokit can write it as it is."""
    return bool(output.dtype.kind == "f" and output.dtype.isnative)
