"""The decorator, and a call of the function that it makes."""

import functools
import inspect
import os
import sys
import types
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from .. import _native
from .._axes import warn
from .._libraries import to_host
from .running import as_asked, run_fused
from .trace import Arguments, Trace, channels_of, is_image, is_number
from .traced import Traced, UntraceableError

OPTIONS = {"device": "auto", "threads": 0, "dtype": None, "out": None}


def _frozen(value: Any) -> tuple[object, ...]:
    """What tells one value that is compiled in from another."""
    if isinstance(value, tuple | list):
        return type(value), *map(_frozen, value)
    if isinstance(value, dict):
        return dict, _frozen(list(value.items()))
    if hasattr(value, "dtype") and hasattr(value, "shape") and not isinstance(value, type):
        array = to_host(value)
        return array.dtype, array.shape, array.tobytes()
    return type(value), repr(value) if isinstance(value, float) else value


class Pipeline:
    """What `pipeline` makes of a function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._name = getattr(function, "__name__", "pipeline").strip("<>")
        self._signature = inspect.signature(function)
        self._fixed: set[str] = set()
        self._traces: dict[Hashable, Trace] = {}
        self._unfused: set[tuple[Trace, type]] = set()

    def __get__(self, instance: object, _owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        is_importable = (
            self.__module__ != "__main__" and getattr(sys.modules.get(self.__module__), self._name, None) is self
        )
        return self._name if is_importable else (Pipeline, (self._function,))

    def _bind(self, positional: tuple[Any, ...], named: dict[str, Any]) -> tuple[Arguments, int, dict[str, Any]]:
        """Every argument by a name, how many of them are positional, and the options that are halokit's."""
        own = self._signature.parameters
        options = {name: default if name in own else named.pop(name, default) for name, default in OPTIONS.items()}
        bound = self._signature.bind(*positional, **named)
        bound.apply_defaults()
        names = [name for name, one in own.items() if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
        values = bound.args
        names += [f"argument {index}" for index in range(len(names), len(values))]
        return dict(zip(names, values, strict=True)) | bound.kwargs, len(values), options

    def _call_plainly(self, positional: int, arguments: Arguments) -> Any:
        items = list(arguments.items())
        return self._function(*(value for _, value in items[:positional]), **dict(items[positional:]))

    def _key(self, name: str, value: Any) -> tuple[object, ...]:
        if name in self._fixed:
            return name, _frozen(value)
        if is_image(value):
            return name, value.dtype, value.ndim, channels_of(value)
        return name, (type(value), getattr(value, "dtype", None)) if is_number(value) else _frozen(value)

    def _trace(self, arguments: Arguments, positional: int) -> Trace:
        while True:
            key, fixed = (positional, *map(self._key, arguments, arguments.values())), set(self._fixed)
            if key in self._traces:
                return self._traces[key]
            before = len(fixed)
            try:
                return self._traces.setdefault(
                    key, Trace(functools.partial(self._call_plainly, positional), self._name, arguments, fixed)
                )
            except Exception as error:
                self._fixed |= fixed
                if len(fixed) > before:
                    continue
                if type(error) in (UntraceableError, ValueError):
                    error.args = (f"pipeline {self._name}: {error}",)
                raise

    def save(self, path: str | os.PathLike[str], /, *positional: Any, **named: Any) -> None:
        """Writes the text that these arguments give, with their numbers as the defaults of its parameters."""
        arguments, count, _ = self._bind(positional, named)
        self._trace(arguments, count)
        trace = Trace(functools.partial(self._call_plainly, count), self._name, arguments, set(self._fixed))
        Path(path).write_text(trace.text)

    def __call__(self, *positional: Any, **named: Any) -> Any:
        arguments, count, options = self._bind(positional, named)
        if any(isinstance(value, Traced) for value in arguments.values()):
            return self._call_plainly(count, arguments)
        trace = self._trace(arguments, count)
        return trace.pack(self._results(trace, arguments, count, options))

    def _results(self, trace: Trace, arguments: Arguments, positional: int, options: Arguments) -> list[Any]:
        kind = trace, type(arguments[next(iter(trace.images))])
        if kind not in self._unfused or options["device"] == "cuda":
            try:
                return run_fused(self._name, trace, arguments, options)
            except ValueError as error:
                problem = _native.pipeline_compiler_problem()
                if not problem or problem not in str(error) or options["device"] == "cuda":
                    raise
                if not self._unfused:
                    warn(f"pipeline {self._name} runs unfused, and so slowly: {problem}", RuntimeWarning)
                self._unfused.add(kind)
        return as_asked(self._name, trace, self._call_plainly(positional, arguments), options)


def pipeline(function: Callable[..., Any]) -> Pipeline:
    """Makes a function of images run as one fused kernel. It gives what it gave before, to rounding.

    The function may use operators, NumPy's pointwise functions, `where`, `clip`, `astype`, channels, a final sum, mean,
    min or max, and halokit's `convolve`, `correlate`, `gaussian`, `box`, `median`, `minimum`, `maximum`, warps and
    `repeat`. Anything else, such as an `if` on pixels, raises TypeError.

    Arguments of two axes or more are its images. They have one size, and any batch; a last axis of up to 4 holds
    channels. Numbers are parameters of the kernel, unless Python needs their value, as for a sigma or an `if`. Those,
    all other arguments and the function's globals are compiled in.

    The first call for some types, channels and hardware takes a few seconds, and says so. Its kernel serves any size,
    and is cached for later processes. Without the extra `explore`, the function runs as it is, with a warning.

    The result also takes `device`, `threads`, `dtype` and `out`, and has the method `save(path, *arguments)`.

    >>> import numpy as np, halokit as hk
    >>> @hk.pipeline
    ... def detail(image, gain):
    ...     return gain * (image - hk.box(image, 3))
    >>> detail(np.float32([[0, 3, 0]]), 2).round()
    array([[-2.,  4., -2.]], dtype=float32)
    """
    return Pipeline(function)
