"""Repeating a step, inside a pipeline or outside."""

import inspect
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from .script import Loop
from .traced import Traced, UntraceableError, lifted

State = TypeVar("State")


def _stepped(step: Callable[..., Any], state: Any) -> Any:
    if not isinstance(state, tuple):
        return step(state)
    following = step(*state) if _takes_fields_apart(step) else step(state)
    if not isinstance(following, tuple | list) or len(following) != len(state):
        raise ValueError(f"repeat: the step must return a tuple of {len(state)} fields, as it was given")
    return tuple(following)


def _takes_fields_apart(step: Callable[..., Any]) -> bool:
    try:
        inspect.signature(step).bind(None)
    except TypeError:
        return True
    return any(one.kind == one.VAR_POSITIONAL for one in inspect.signature(step).parameters.values())


def _traced_loop(step: Callable[..., Any], state: Any, starts: list[Traced], count: Traced) -> Any:
    """None if a step changes the type or the shape of a field."""
    script = count.script
    loop = Loop(count.node, [start.node for start in starts], [script.name("field") for _ in starts])

    def fields(like: list[Traced], ends: Loop | None) -> Any:
        made = [replace(one, node=script.add(name, ends=ends)) for one, name in zip(like, loop.names, strict=True)]
        return tuple(made) if isinstance(state, tuple) else made[0]

    script.toggle(loop)
    following = _stepped(step, fields(starts, None))
    nexts = [count.lift(one) for one in (following if isinstance(state, tuple) else [following])]
    loop.nexts = [one.node for one in nexts]
    script.toggle(loop)
    if any((a.dtype, a.ndim, a.channels) != (b.dtype, b.ndim, b.channels) for a, b in zip(starts, nexts, strict=True)):
        return None
    sources = count.sources.union(*(one.sources for one in (*starts, *nexts)))
    return fields([replace(one, sources=sources) for one in nexts], loop)


def repeat(step: Callable[..., Any], state: State, count: int) -> State:
    """`state = step(state)`, `count` times. The state is an array, or a tuple of them.

    A step that has several parameters gets the fields of a tuple one by one. Inside a `pipeline`, several steps go
    through memory at once, and `count` may be a parameter. Outside, this is a plain loop.

    >>> repeat(lambda a, b: (b, a + b), (0, 1), 10)
    (55, 89)
    """
    fields = state if isinstance(state, tuple) else (state,)
    traced = [one for one in fields if isinstance(one, Traced) and one.ndim]
    if not isinstance(count, Traced) and operator.index(count) < 0:
        raise ValueError(f"repeat: count must be at least 0, not {count}")
    if not traced or traced[0].script.loop is not None:
        for _ in range(count):
            state = _stepped(step, state)
        return state

    *starts, steps = lifted([*fields, count])
    if steps.ndim or steps.is_final:
        raise UntraceableError("the count of repeat cannot depend on pixels")
    if len(traced) < len(fields):
        raise UntraceableError("each field of repeat must be an image; numpy.full_like makes one from a number")
    result = _traced_loop(step, state, starts, steps)
    if result is None:
        # As when the first step turns integers into floats. That step is then written out.
        result = repeat(step, _stepped(step, state), int(count) - 1) if count else state
    return cast(State, result)
