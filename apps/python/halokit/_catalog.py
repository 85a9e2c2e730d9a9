"""A function for each entry of the library's catalog of neighbourhood operations."""

from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any, Literal

import numpy as np

from . import _native, _types
from ._axes import has_three_values, shape_of
from ._call import Call, Placeholder
from ._libraries import is_masked_array, library_of, to_host
from ._masks import filter_masked
from ._types import Array

ENTRIES = {entry.name: entry for entry in _native.catalog()}

_PER_AXIS = {
    entry.name: {
        name: kind == "Footprint" for name, _, _, kind in entry.options() if "Sequence" in kind or kind == "Footprint"
    }
    for entry in ENTRIES.values()
}

_SOURCE = """
def {name}(
    image: Array, {options} dtype: DType = None, *, axes: Axes = None, channels_last: bool | None = None,
    {settings}
) -> Array:
    return _run(locals())
"""


def define(
    entry: _native.CatalogEntry, module: str, settings: str, run: Callable[[dict[str, Any]], Array]
) -> Callable[..., Array]:
    """A function of `module` that gives its arguments to `run`. `settings` is the text of its last parameters.

    It is compiled from source, as the methods of a dataclass are, so that it is as quick as one written out.
    """
    options = entry.options()
    names: dict[str, Any] = {**vars(_types), "Literal": Literal, "Sequence": Sequence, "__name__": module, "_run": run}
    names["_defaults"] = {name: default for name, _, default, _ in options}
    parameters = {
        name: f"{name}: {annotation}{'' if default is Parameter.empty else f' = _defaults[{name!r}]'}, "
        for name, _, default, annotation in options
    }
    settings = parameters.pop("nan", "") + settings
    exec(_SOURCE.format(name=entry.name, options="".join(parameters.values()), settings=settings), names)
    function: Callable[..., Array] = names[entry.name]
    return function


def footprint_in(operation: str, size: Any) -> Array:
    """As a dense array of bool on the host, or None if it gives sizes."""
    if not shape_of(size):
        return None
    kept = to_host(size)
    if kept.ndim == 1 and kept.dtype != bool:
        return None
    if kept.dtype.kind not in "biuf" or not np.isin(kept, (0, 1)).all():
        raise ValueError(f"{operation}: a footprint holds only true and false, or 1 and 0")
    return np.ascontiguousarray(kept, bool)


def settle_options(entry: _native.CatalogEntry, arguments: dict[str, Any]) -> bool | None:
    """Brings a footprint into the form that the library reads. Returns `volumes`, as `axes_of` takes it."""
    volumes = False
    for name, takes_footprint in _PER_AXIS[entry.name].items():
        if takes_footprint and (kept := footprint_in(entry.name, arguments[name])) is not None:
            arguments[name] = kept
            volumes |= kept.ndim == 3
        else:
            volumes |= has_three_values(arguments[name])
    return volumes if entry.most_axes == 3 else None


def _run(operation: str, arguments: dict[str, Any]) -> Array:
    if isinstance(arguments["image"], Placeholder):
        return arguments["image"].stage(operation, arguments)
    if is_masked_array(arguments["image"]):
        return filter_masked(_run, operation, arguments)
    entry = ENTRIES[operation]
    volumes = settle_options(entry, arguments)
    call = Call(entry.name, arguments["image"], "image", arguments, entry.guesses_channels, volumes)
    natural = entry.result_type(call.request, call.input)
    result, target = call.output(arguments["out"], call.input.shape, arguments["dtype"], natural)
    entry.run(call.request, call.input, target)
    return call.deliver(result)


def _function(entry: _native.CatalogEntry) -> Callable[..., Array]:
    settings = 'out: Array = None, device: Device = "auto", threads: int = 0'
    operation = entry.name
    function = define(entry, "halokit", settings, lambda given: _native.repeat(_run, operation, given, library_of))
    options = "\n".join(f"- `{name}`: {text}." for name, text, _, _ in entry.options())
    parts = f"{entry.summary}.", entry.documentation, options, entry.python_example
    function.__doc__ = "\n\n".join(filter(None, parts))
    return function


FUNCTIONS = {name: _function(entry) for name, entry in ENTRIES.items()}
