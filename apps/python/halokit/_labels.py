"""Results of types that the library lacks, such as int32 labels and bool masks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._call import READ_AS, SAMPLE_TYPES
from ._libraries import library_of, type_name
from ._types import Array

Run = Callable[[str, dict[str, Any]], Array]


def _saturated(values: Array, name: str, module: Any = np) -> Array:
    """Whole numbers that an integer type holds. Floats just under 2^63 and 2^64 would round up past it."""
    limits = np.iinfo(name)
    highest = limits.max if limits.bits < 64 else float(np.nextafter(float(limits.max), 0))
    return module.nan_to_num(values).round().clip(limits.min, highest)


def _by_bits(run: Run, operation: str, arguments: dict[str, Any], name: str) -> Array | None:
    """`nearest` only moves samples, so wide integers may pass as floats of their size, with no conversion."""
    image, fill = arguments["image"], np.asarray(arguments.get("fill", 0))
    is_kept = hasattr(image, "dtype") and type_name(image.dtype) == name and arguments["interpolation"] == "nearest"
    # A fill crosses as a double, which keeps only the bits of a float64, and those of 0.
    if not is_kept or "int" not in name or not (name.endswith("64") or (name.endswith("32") and not fill.any())):
        return None
    library, floats = library_of(image.__class__), f"float{name[-2:]}"
    fill = (fill if fill.dtype.kind in "iu" else _saturated(fill, name)).astype(name).view(floats)
    bits = library.reinterpret(library.convert(library.adopt(image), name), floats)
    changed = {"image": bits, "fill": fill.tolist(), "dtype": None, "out": None}
    return library.reinterpret(run(operation, {**arguments, **changed}), name)


def in_any_type(run: Run, operation: str, arguments: dict[str, Any]) -> Array:
    """What `run` gives, where `dtype` or `out` may have any real type."""
    out, dtype = arguments["out"], arguments["dtype"]
    wanted = getattr(out, "dtype", None) if dtype is None else dtype
    name = "" if wanted is None else type_name(wanted)
    if name in SAMPLE_TYPES or name not in READ_AS:
        return run(operation, arguments)

    arguments.pop("recorder", None)
    library = library_of(arguments["image"].__class__)
    if out is not None and (library_of(out.__class__) is not library or type_name(out.dtype) != name):
        raise TypeError(f"{operation}: out must be an array of {name}, and of the input's kind")
    result = _by_bits(run, operation, arguments, name)
    if result is None:
        result = run(operation, {**arguments, "dtype": READ_AS[name], "out": None})
        result = library.convert(_saturated(result, name, library.module) if "int" in name else result, name)
    if out is None:
        return result
    if tuple(out.shape) != tuple(result.shape):
        raise ValueError(f"{operation}: out has shape {tuple(out.shape)}, but must have {tuple(result.shape)}")
    out[...] = result
    return out
