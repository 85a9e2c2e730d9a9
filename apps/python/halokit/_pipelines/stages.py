"""halokit's own operations in the text of a pipeline."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np

from .._axes import axes_of
from .._call import READ_AS, SAMPLE_TYPES
from .._convolution import kernel_array
from .._libraries import to_host, type_name
from .._shift import whole_offset
from .._types import Border
from .traced import RULES, Traced, UntraceableError, is_wide, joined, number_text
from .ufuncs import astype

Arguments = dict[str, Any]


def _list(values: Any) -> str:
    return f"[{', '.join(_list(one) if np.ndim(one) else number_text(one) for one in values)}]"


def _places(operation: str, image: Traced, arguments: Arguments) -> list[int]:
    """For each axis that the operation works along: 0 for the rows, and 1 for the columns."""
    # A side that no one would take for channels.
    side = 100
    axes, _ = axes_of(operation, (*[side] * (image.ndim - 1), image.channels or side), arguments, guess=False)
    places = [axis + (3 if image.channels else 2) for axis in axes]
    if not set(places) <= {0, 1}:
        raise UntraceableError(f"{operation} is traced only along the rows and the columns, not the axes {axes}")
    return places


def _per_axis(name: str, arguments: Arguments, places: list[int], otherwise: int, read: Callable[[Any], float]) -> str:
    given = arguments[name]
    values = [given] if isinstance(given, Traced) or not np.iterable(given) else list(given)
    if len(values) not in (1, len(places)):
        raise ValueError(f"{name} has {len(values)} values, but must have one, or one for each axis")
    by_place = dict(zip(places, map(read, values * len(places)), strict=False))
    return _list([by_place.get(place, otherwise) for place in (0, 1)])


def _gaussian(arguments: Arguments, places: list[int]) -> str:
    sigma, order = (
        _per_axis("sigma", arguments, places, 0, float),
        _per_axis("order", arguments, places, 0, operator.index),
    )
    return f"{sigma}, order={order}, truncate={number_text(arguments['truncate'])}"


def _box(arguments: Arguments, places: list[int]) -> str:
    return _per_axis("size", arguments, places, 1, operator.index)


def _shift(arguments: Arguments, places: list[int]) -> str:
    if len(places) != 2:
        raise ValueError("shift works along two axes")
    x, y = whole_offset(arguments["offset"])
    return _list([x, y] if places == [0, 1] else [y, x])


def _kernel(arguments: Arguments, places: list[int]) -> str:
    kernel, origin = arguments["kernel"], [operator.index(one) for one in arguments["origin"]]
    if arguments["mode"] != "same":
        raise UntraceableError(f"all images of a pipeline have one size, so its mode is same, not {arguments['mode']}")
    if isinstance(kernel, Traced):
        kernel.need_value()
    is_turned = places[-1] == 0
    if isinstance(kernel, str) and places == [0, 1] and kernel.isascii() and kernel.isprintable():
        text = '"' + kernel.replace('"', "'").replace("{", "(").replace("}", ")") + '"'
    else:
        taps = np.atleast_2d(to_host(kernel_array(kernel)))
        taps = taps[..., 0] if taps.shape[2:] == (1,) else taps
        if taps.ndim > 2 or taps.dtype.kind not in "biuf" or (len(places) == 1 and len(taps) > 1):
            raise ValueError(f"a kernel of {taps.shape} and {taps.dtype} does not suit {len(places)} axes")
        text = _list(taps.T if is_turned else taps)
    return f"{text}, origin={_list(origin[::-1] if is_turned else origin)}"


def _stage(
    operation: str, describe: Callable[[Arguments, list[int]], str], image: Traced, arguments: Arguments
) -> Traced:
    if image.ndim < 2 or arguments["out"] is not None:
        raise UntraceableError(f"{operation} takes an image, and in a pipeline no out")
    border = arguments["border"]
    if border not in get_args(Border):
        raise ValueError(f"border must be one of {', '.join(get_args(Border))}, not {border!r}")
    given = READ_AS[image.dtype.name]
    natural = given if operation == "shift" or given == "float64" else "float32"
    dtype = natural if arguments["dtype"] is None else type_name(arguments["dtype"])
    if dtype not in SAMPLE_TYPES:
        raise TypeError(f"dtype must be one of {', '.join(SAMPLE_TYPES)}, not {dtype}")

    text = f"{operation}({{}}, {describe(arguments, _places(operation, image, arguments))}, border={border}"
    for default in (", origin=[0, 0]", ", order=[0, 0]", ", truncate=4,"):
        text = text.replace(default, "," if default.endswith(",") else "")
    operands = [astype(image, "float64") if dtype == "float64" else image]
    if border == "constant":
        operands.append(image.lift(arguments["fill"]))
        text += ", fill={}"
    result = joined(text + ")", operands, np.dtype("float64" if is_wide(operands[0].dtype) else "float32"))
    return result if dtype == result.dtype else result.derive(f"{dtype}({{}})", np.dtype(dtype))


DESCRIPTIONS = {"convolve": _kernel, "correlate": _kernel, "gaussian": _gaussian, "box": _box, "shift": _shift}
RULES.update({name: partial(_stage, name, describe) for name, describe in DESCRIPTIONS.items()})
