"""A function for each entry of the library's catalog of neighbourhood operations."""

from collections.abc import Callable, Sequence
from inspect import Parameter
from typing import Any, Literal

from . import _native, _types
from ._call import Call, Placeholder
from ._libraries import library_of
from ._types import Array

ENTRIES = {entry.name: entry for entry in _native.catalog()}

_SOURCE = """
def {name}(
    image: Array, {options} dtype: DType = None, *, axes: Axes = None, channels_last: bool | None = None, {settings}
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
    parameters = "".join(
        f"{name}: {annotation}{'' if default is Parameter.empty else f' = _defaults[{name!r}]'}, "
        for name, _, default, annotation in options
    )
    exec(_SOURCE.format(name=entry.name, options=parameters, settings=settings), names)
    function: Callable[..., Array] = names[entry.name]
    return function


def _run(operation: str, arguments: dict[str, Any]) -> Array:
    if isinstance(arguments["image"], Placeholder):
        return arguments["image"].stage(operation, arguments)
    entry = ENTRIES[operation]
    call = Call(entry.name, arguments["image"], "image", arguments, entry.guesses_channels)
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
