"""One trace of a function: its text, and how its results come back."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _native
from .._call import READ_AS
from .._libraries import type_name
from .script import Script
from .traced import Traced, UntraceableError, number_text

Arguments = dict[str, Any]


def is_image(value: Any) -> bool:
    return getattr(value, "ndim", 0) >= 2 and hasattr(value, "dtype")


def is_number(value: Any) -> bool:
    """An array of no axes is one too, such as the sum that another pipeline gave."""
    if getattr(value, "ndim", None) == 0:
        return type_name(value.dtype) in READ_AS
    return type(value) in (int, float)


def channels_of(image: Any) -> int:
    """0 if the last axis does not look like channels."""
    return image.shape[-1] if image.ndim > 2 and 1 <= image.shape[-1] <= 4 else 0


@dataclass(frozen=True)
class Result:
    dtype: Any
    """That of the undecorated result."""
    is_image: bool
    channels: int


@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> _native.Pipeline:
    """Functions with one text share their kernels."""
    try:
        return _native.Pipeline(text)
    except ValueError as error:
        raise ValueError(re.sub(r"^pipeline: (line \d+, column \d+: )?", "", str(error))) from None


class Trace:
    """Runs `function` with placeholders for the images and numbers that are not `fixed`.

    If it asks for the value of one, that is added to `fixed`, and an exception ends the trace.
    """

    def __init__(self, function: Callable[[Arguments], Any], name: str, arguments: Arguments, fixed: set[str]) -> None:
        script = Script()
        self.images: dict[str, int] = {}
        """For each argument that is one, its `channels_of`."""
        self.parameters: dict[str, str] = {}
        """For the name of each in the text, its argument."""
        placeholders = {
            key: self._placeholder(script, key, value) for key, value in arguments.items() if key not in fixed
        }
        declared = {key: one.node.template for key, one in placeholders.items() if isinstance(one, Traced)}
        if not self.images:
            raise UntraceableError("it takes no image: an array of at least two axes")
        try:
            returned = function(arguments | placeholders)
        finally:
            fixed |= script.needed
        if script.needed:
            raise UntraceableError("it hid an error of the trace")

        outputs = self._outputs(script, name, returned)
        lines = ["halokit pipeline 1"]
        for key, count in self.images.items():
            channels = f"[{count or 1}]" if script.uses_channels else ""
            lines.append(f"input {declared[key]}: {READ_AS[type_name(arguments[key].dtype)]}{channels}")
        lines += [f"param {own} = {number_text(arguments[key])}" for own, key in self.parameters.items()]
        self.text = "\n".join([*lines, *script.lines(outputs), ""])
        self.native = _parsed(self.text)

    def numbers(self, arguments: Arguments) -> dict[str, float]:
        return {own: float(arguments[key]) for own, key in self.parameters.items()}

    def _placeholder(self, script: Script, key: str, value: Any) -> Any:
        if is_image(value):
            dtype = type_name(value.dtype)
            if dtype not in READ_AS:
                raise TypeError(f"{key} is {dtype}, but must be real")
            self.images[key] = channels_of(value)
            held = np.dtype("float32" if dtype == "bfloat16" else dtype)
            return Traced(script, script.add(script.name(key)), held, value.ndim, channels_of(value), frozenset([key]))
        if not is_number(value):
            return value
        name = script.name(key)
        self.parameters[name] = key
        kind = np.dtype(type_name(value.dtype)) if hasattr(value, "dtype") else type(value)
        return Traced(script, script.add(name), kind, sources=frozenset([key]))

    def _outputs(self, script: Script, name: str, returned: Any) -> dict[str, Any]:
        self.pack: Callable[[list[Any]], Any]
        """Puts the results in what the function returns them in."""
        if isinstance(returned, dict):
            named, keys = {str(key): value for key, value in returned.items()}, list(returned)
            self.pack = lambda results: dict(zip(keys, results, strict=True))
        elif isinstance(returned, tuple | list):
            names = getattr(returned, "_fields", [f"{name}_{index}" for index in range(len(returned))])
            named, self.pack = dict(zip(names, returned, strict=True)), getattr(returned, "_make", type(returned))
        else:
            named, self.pack = {name: returned}, lambda results: results[0]
        self.results: list[Result] = []
        outputs = {}
        for key, value in named.items():
            if not isinstance(value, Traced) or value.script is not script or value.node.within or value.ndim == 1:
                raise UntraceableError(f"it must return what it computes from its arguments, not {value!r}")
            self.results.append(Result(value.dtype, value.ndim > 0, value.channels))
            outputs[script.name(key) + (f": {READ_AS[value.dtype.name]}" if value.ndim else "")] = value.node
        return outputs
