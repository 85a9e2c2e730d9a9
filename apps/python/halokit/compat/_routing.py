"""Decides whether halokit or the original does a call."""

import functools
import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .._libraries import CuPy, library_of

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

FEWEST_SAMPLES = 1 << 16
"""Under that many in its largest array, SciPy could be done before halokit has mapped the arguments."""


class NotCoveredError(NotImplementedError):
    pass


def require(condition: object, what: str) -> None:
    if not condition:
        raise NotCoveredError(f"halokit.compat does not cover {what}")


def leave_if_slower(condition: object, what: str) -> None:
    """Gives the call to the original, if it may have it."""
    if condition and may_leave():
        raise NotCoveredError(f"halokit would be slower for {what}")


def _policy() -> str:
    policy = os.environ.get("HALOKIT_COMPAT", "")
    if policy not in {"", "log", "strict"}:
        raise ValueError(f"HALOKIT_COMPAT must be log or strict, not {policy!r}")
    return policy


@functools.cache
def _has_scipy() -> bool:
    return importlib.util.find_spec("scipy") is not None


def may_leave() -> bool:
    return _has_scipy() and _policy() != "strict"


@functools.cache
def _say_once(line: str) -> None:
    print(f"halokit.compat: {line}", file=sys.stderr)


@functools.cache
def _original(package: str, module: str, name: str) -> Any:
    return getattr(importlib.import_module(f"{package}.{module}"), name)


def _survey(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str, int]:
    """The package that has the original, and the samples of the largest array."""
    package, samples = "scipy", 0
    for value in (*args, *kwargs.values()):
        if type(size := getattr(value, "size", None)) is int:
            samples = max(samples, size)
            if type(value) is not np.ndarray and isinstance(library_of(value.__class__), CuPy):
                package = "cupyx.scipy"
    return package, samples


def _hand_over(policy: str, package: str, module: str, name: str, reason: object) -> Any:
    if policy == "log":
        _say_once(f"{module}.{name} went to {package}: {reason}")
    return _original(package, module, name)


def _after_refusal(
    error: Exception, policy: str, package: str, module: str, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """Bad arguments go to the original even under strict, so that it is the one to complain."""
    is_uncovered, is_strict = isinstance(error, NotCoveredError), policy == "strict"
    if (is_uncovered and is_strict) or (package == "scipy" and not _has_scipy()):
        raise error
    try:
        result = _hand_over(policy, package, module, name, error)(*args, **kwargs)
    except (RuntimeError, TypeError, ValueError):
        # Text as the data has always been refused in this way.
        data = args[0] if args else kwargs.get("input")
        require(not (isinstance(data, np.ndarray) and data.dtype.kind in "SU"), "arrays of text")
        raise
    if is_strict:
        raise NotCoveredError(f"halokit.compat does not cover these arguments: {error}")
    return result


def stand_in(module: str) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """For a function with the name and the arguments of one of `scipy.<module>`. If it raises, that one is called."""

    def decorate(ours: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        name = ours.__name__

        @functools.wraps(ours)
        def routed(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Any:
            policy, (package, samples) = _policy(), _survey(args, kwargs)
            refusal: Exception
            if package == "scipy" and samples < FEWEST_SAMPLES and policy != "strict" and _has_scipy():
                refusal = _SMALL
            else:
                try:
                    result = ours(*args, **kwargs)
                except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
                    refusal = error
                else:
                    if policy == "log":
                        _say_once(f"{module}.{name} went to halokit")
                    return result
            return _after_refusal(refusal, policy, package, module, name, args, kwargs)

        return routed

    return decorate


_SMALL = NotCoveredError("halokit would be slower for small arrays and lists")


@functools.cache
def _borrow(module: str, name: str) -> Any:
    """What `scipy.<module>` has of that name. A function follows its arrays to `cupyx.scipy`."""
    if name.startswith("_"):
        raise AttributeError(f"module 'halokit.compat.{module}' has no attribute {name!r}")
    require(_has_scipy(), f"{module}.{name}, and SciPy is not installed")
    theirs = _original("scipy", module, name)
    if not inspect.isfunction(theirs):
        return theirs

    @functools.wraps(theirs)
    def routed(*args: Any, **kwargs: Any) -> Any:
        policy, (package, _) = _policy(), _survey(args, kwargs)
        require(policy != "strict", f"{module}.{name}")
        return _hand_over(policy, package, module, name, "halokit has no such function")(*args, **kwargs)

    # Pickle finds it again under these.
    routed.__module__, routed.__qualname__ = f"{__package__}.{module}", name
    return routed


def offer_all_names(
    module: str, namespace: dict[str, Any], unlisted: tuple[str, ...] = ()
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and the `__dir__` of a module of stand-ins. SciPy is imported only once it is needed."""
    own = {name for name in namespace if not name.startswith("_")}

    def names() -> list[str]:
        return sorted(own.union(_original("scipy", module, "__all__") if _has_scipy() else []))

    def find(name: str) -> Any:
        return [other for other in names() if other not in unlisted] if name == "__all__" else _borrow(module, name)

    return find, names
