"""Remembers what the arguments of a call of `ndimage` come to. Working that out takes longer than a GPU's kernel."""

import functools
import inspect
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._types import Array, Shape
from ._checks import as_array, module_of, on_host, require_finite_on_host
from ._routing import Parameters, may_leave, stand_in

MOST_PLANS = 256
MOST_SAMPLES = 1 << 12
"""Of weights, a footprint or a matrix that counts by its values."""


class Step(Protocol):
    """It serves any arrays of the shapes and types that it was made for, and keeps none."""

    def __call__(self, data: Array, /, *, out: Array) -> object: ...


class Plan(NamedTuple):
    result: Array
    """The output, not yet written."""
    step: Step


def in_turn(steps: list[Step]) -> Step:
    """Each leaves samples of the output's type. No steps make a copy."""

    def run(data: Array, *, out: Array) -> None:
        for step in steps[:-1]:
            data, given = module_of(out).empty(out.shape, out.dtype), data
            step(given, out=data)
        if steps:
            steps[-1](data, out=out)
        else:
            out[...] = data

    return steps[0] if len(steps) == 1 else run


def if_finite(step: Step, what: str) -> Step:
    def run(data: Array, *, out: Array) -> None:
        require_finite_on_host(data, what)
        step(data, out=out)

    return run


def _described(value: Any) -> Hashable:
    """Equal for arguments that mean the same. Raises TypeError for one that is not worth describing."""
    if value is None or isinstance(value, (int, float, str, type, np.dtype, np.generic)):
        return type(value), value
    if isinstance(value, (list, tuple)):
        return tuple(map(_described, value))
    if isinstance(value, module_of(value).ndarray) and value.size <= MOST_SAMPLES and value.dtype.kind in "biuf":
        return value.dtype, value.shape, on_host(value).tobytes()
    raise TypeError


def _key(planner: Callable[..., Plan], data: Array, others: dict[str, Any]) -> Hashable:
    """None if the call is not to be remembered. The samples of an output do not count."""
    xp = module_of(data)
    try:
        described = [
            (own.dtype, own.shape, None) if name == "output" and isinstance(own, xp.ndarray) else _described(own)
            for name, own in others.items()
        ]
    except TypeError:
        return None
    return planner, may_leave(), xp, data.dtype, data.shape, *others, *described


_plans: dict[Hashable, tuple[Shape, Any, Step]] = {}


def planned(planner: Callable[Parameters, Plan]) -> Callable[Parameters, Array]:
    """Makes a stand-in of a function that plans its call. That looks at no sample of `input`, and writes none."""
    signature = inspect.signature(planner)
    names = [name for name, own in signature.parameters.items() if own.kind is own.POSITIONAL_OR_KEYWORD]

    @functools.wraps(planner)
    def run(*args: Any, **kwargs: Any) -> Array:
        given = dict(zip(names, args, strict=False), **kwargs)
        if len(given) != len(args) + len(kwargs):
            raise TypeError(f"{planner.__name__} got too many arguments, or one twice")
        data = as_array(given.pop("input"))
        xp = module_of(data)
        out = given.get("output")
        key = _key(planner, data, given)
        if known := _plans.get(key):
            shape, dtype, step = known
            result = xp.asarray(out) if isinstance(out, xp.ndarray) else xp.empty(shape, dtype)
        else:
            result, step = planner(data, **given)
            if len(_plans) >= MOST_PLANS:
                _plans.clear()
            if key is not None:
                _plans[key] = result.shape, result.dtype, step
        step(data, out=result)
        return result

    run.__signature__ = signature.replace(return_annotation=Array)  # type: ignore[attr-defined]
    return stand_in("ndimage")(run)
