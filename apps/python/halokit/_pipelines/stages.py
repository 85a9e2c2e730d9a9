"""halokit's own operations in the text of a pipeline."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, cast, get_args

import numpy as np

from .._axes import axes_of
from .._call import READ_AS, SAMPLE_TYPES
from .._catalog import footprint_in
from .._convolution import kernel_array
from .._libraries import to_host, type_name
from .._types import Border, Interpolation, NanPolicy
from .traced import RULES, Traced, UntraceableError, apply, is_wide, joined, number_text
from .ufuncs import astype

Arguments = dict[str, Any]

RANK_FILTERS = ("minimum", "median", "maximum")
WARPS = ("shift", "rotate", "warp_affine", "warp_perspective", "remap")
KEEP_TYPE = (*WARPS, *RANK_FILTERS)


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


def _window(arguments: Arguments, places: list[int]) -> str:
    size = arguments["size"]
    kept = None if isinstance(size, Traced) else footprint_in("a rank filter", size)
    if kept is not None and kept.ndim != len(places):
        raise ValueError(f"a footprint of {kept.shape} does not suit {len(places)} axes")
    if kept is None:
        return f"{_box(arguments, places)}, nan={arguments['nan']}"
    return f"{_list(np.atleast_2d(kept).T if places[-1] == 0 else np.atleast_2d(kept))}, nan={arguments['nan']}"


def _numbers(value: Any) -> Any:
    """As floats on the host. Those that come from arguments are compiled in."""
    return np.array(value.need_value() if isinstance(value, Traced) else to_host(value), float)


def _warp(arguments: Arguments, places: list[int]) -> str:
    if places != [0, 1] or arguments.get("z") is not None:
        raise UntraceableError("a warp is traced only along the rows and the columns, in that order")
    if arguments.get("expand") or arguments.get("shape") is not None:
        raise UntraceableError("all images of a pipeline have one size, so a warp takes no shape or expand there")
    if arguments["has_alpha"]:
        raise UntraceableError(
            "a warp is traced without has_alpha; multiply by the opacity before it, and divide after"
        )
    texts = ["{}, {}"] if "x" in arguments else []
    for name, rank in ("offset", 1), ("angle", 0), ("matrix", 2), ("center", 1):
        if arguments.get(name) is not None:
            numbers = _numbers(arguments[name])
            if numbers.ndim != rank:
                raise UntraceableError(
                    f"all items share the {name} in a pipeline, but it has the shape {numbers.shape}"
                )
            texts.append(("center=" if name == "center" else "") + (_list(numbers) if rank else number_text(numbers)))
    return f"{', '.join(texts)}, interpolation={arguments['interpolation']}"


def _kernel(arguments: Arguments, places: list[int]) -> str:
    kernel, origin = arguments["kernel"], [operator.index(one) for one in arguments["origin"]]
    if len(origin) != 2:
        raise UntraceableError("a pipeline filters along two axes, so its origin is (x, y)")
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


def _filtered(operation: str, image: Traced, arguments: Arguments, fill: Any) -> Traced:
    border, places = arguments["border"], _places(operation, image, arguments)
    text = f"{operation}({{}}, {DESCRIPTIONS[operation](arguments, places)}, border={border}"
    for default in (", origin=[0, 0]", ", order=[0, 0]", ", nan=propagate", ", interpolation=linear", ", truncate=4,"):
        text = text.replace(default, "," if default.endswith(",") else "")
    operands = [image]
    if operation == "remap":
        maps = [image.lift(arguments[name]) for name in "xy"]
        operands += [one if one.channels or not image.channels else apply("[]", one, (..., None)) for one in maps]
    if border == "constant" or operation in ("remap", "warp_perspective"):
        operands.append(image.lift(fill))
        text += ", fill={}"
    return joined(text + ")", operands, np.dtype("float64" if is_wide(image.dtype) else "float32"))


def _skipping(operation: str, image: Traced, arguments: Arguments) -> Traced:
    """The filtered samples over the filtered weights of those that are there, which may be tiny: so in float64."""
    taps = to_host(kernel_array(arguments["kernel"])) if "kernel" in arguments else np.ones(1)
    total, weight = float(taps.sum(dtype=float)), float(np.abs(taps.astype(float)).sum())
    if abs(total) <= 1e-6 * weight or np.any(arguments.get("order", 0)):
        raise ValueError(f"{operation}: nan=skip takes a weighted mean, so the taps must not sum to 0")
    samples: Any = astype(image, "float64")
    fill: Any = image.lift(arguments["fill"])
    known: Any = np.where(np.isnan(samples), 0, samples)
    present = astype(~np.isnan(samples), "float64")
    sums: Any = _filtered(operation, known, arguments, np.where(np.isnan(fill), 0, fill))
    weights: Any = _filtered(operation, present, arguments, np.where(np.isnan(fill), 0, 1))
    return cast(Traced, np.where(abs(weights) > 2**-40 * weight, total * sums / weights, np.nan))


def _stage(operation: str, image: Traced, arguments: Arguments) -> Traced:
    if image.ndim < 2 or arguments["out"] is not None:
        raise UntraceableError(f"{operation} takes an image, and in a pipeline no out")
    for name, choices in ("border", Border), ("nan", NanPolicy), ("interpolation", Interpolation):
        if name in arguments and arguments[name] not in get_args(choices):
            raise ValueError(f"{name} must be one of {', '.join(get_args(choices))}, not {arguments[name]!r}")
    given = READ_AS[image.dtype.name]
    natural = given if operation in KEEP_TYPE or given == "float64" else "float32"
    dtype = natural if arguments["dtype"] is None else type_name(arguments["dtype"])
    if dtype not in SAMPLE_TYPES:
        raise TypeError(f"dtype must be one of {', '.join(SAMPLE_TYPES)}, not {dtype}")

    if arguments.get("nan") == "skip" and operation not in RANK_FILTERS:
        result = _skipping(operation, image, arguments)
    else:
        fill = image.lift(arguments["fill"])
        if fill.ndim:
            raise UntraceableError("a pipeline takes one fill for all channels")
        if operation in WARPS and dtype == given and "int" in given:
            fill = fill.derive(f"{given}({{}})")
        result = _filtered(operation, astype(image, "float64") if dtype == "float64" else image, arguments, fill)
    # A rank filter's fill is of the image's type.
    for kind in (given, dtype) if operation in RANK_FILTERS else (dtype,):
        result = result if kind == result.dtype else result.derive(f"{kind}({{}})", np.dtype(kind))
    return result


DESCRIPTIONS = {"convolve": _kernel, "correlate": _kernel, "gaussian": _gaussian, "box": _box}
DESCRIPTIONS |= dict.fromkeys(RANK_FILTERS, _window) | dict.fromkeys(WARPS, _warp)
RULES.update({name: partial(_stage, name) for name in DESCRIPTIONS})
