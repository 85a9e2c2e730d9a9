"""NumPy's functions in the text of a pipeline: choosing, channels and final sums."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from .._libraries import to_host
from .traced import RULES, Traced, UntraceableError, is_wide, joined, lifted, widened
from .ufuncs import astype


def _promoted(values: Sequence[Traced]) -> tuple[list[Traced], np.dtype[Any]]:
    dtype = np.result_type(*(value.dtype if isinstance(value.dtype, np.dtype) else value.dtype() for value in values))
    return widened(values) if is_wide(dtype) else list(values), dtype


def _where(condition: Any, chosen: Any, other: Any, /) -> Traced:
    test, *branches = lifted([condition, chosen, other])
    branches, dtype = _promoted(branches)
    return joined("where({}, {}, {})", [test, *branches], dtype)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    if low is None or high is None:
        a = a if low is None else np.maximum(a, low)
        return a if high is None else np.minimum(a, high)
    return joined("clip({}, {}, {})", *_promoted(lifted([a, low, high])))


def _round(a: Traced, decimals: int = 0) -> Any:
    if np.dtype(a.dtype).kind != "f" and decimals >= 0:
        return replace(a)
    scale = 10.0 ** operator.index(decimals)
    return astype(np.rint(a) if decimals == 0 else np.rint(a * scale) / scale, a.dtype)  # type: ignore[arg-type, operator]


def _nan_to_num(x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Any:
    if x.dtype.kind != "f":
        return replace(x)
    most = float(np.finfo(x.dtype).max)
    x = np.where(x == np.inf, most if posinf is None else posinf, x)
    return np.where(np.isnan(x), nan, np.where(x == -np.inf, -most if neginf is None else neginf, x))


def _full_like(a: Traced, fill_value: Any, dtype: Any = None) -> Traced:
    value = astype(a.lift(fill_value), a.dtype if dtype is None else dtype)
    return _where(a, value, value)


def _channels_of(image: Traced) -> list[Traced]:
    if not image.channels:
        raise UntraceableError("it takes the channels of an image that has none")
    image.script.uses_channels = True
    nodes = [image.script.add(f"{{}}[{index}]", image.node, is_operator=True) for index in range(image.channels)]
    return [replace(image, node=node, ndim=max(image.ndim - 1, 2), channels=0) for node in nodes]


def _stacked(planes: Sequence[Any]) -> Traced:
    parts, dtype = _promoted(lifted(planes))
    if not all(part.ndim and not part.channels for part in parts) or len(parts) > 4:
        raise UntraceableError("only 1 to 4 images without channels can be stacked")
    result = joined(f"stack({', '.join(['{}'] * len(parts))})", parts, dtype)
    result.script.uses_channels = True
    return replace(result, ndim=result.ndim + 1, channels=len(parts))


def _check_last(name: str, axis: Any, ndim: int) -> None:
    if axis not in (-1, ndim - 1):
        raise UntraceableError(f"{name} is traced only along the last axis, for channels")


def _stack(arrays: Sequence[Any], axis: int = 0) -> Traced:
    _check_last("numpy.stack", axis, lifted(arrays)[0].ndim + 1)
    return _stacked(arrays)


def _concatenate(arrays: Sequence[Any], axis: int = 0) -> Traced:
    _check_last("numpy.concatenate", axis, lifted(arrays)[0].ndim)
    return _stacked([plane for image in lifted(arrays) for plane in _channels_of(image)])


def _dstack(arrays: Sequence[Any]) -> Traced:
    return _concatenate([_stacked([image]) if image.ndim == 2 else image for image in lifted(arrays)], 2)


def _item(image: Traced, key: Any) -> Traced:
    *leading, last = key if isinstance(key, tuple) else (key,)
    if last is None and leading and isinstance(leading[-1], int | np.integer | Traced):
        return _stacked([_item(image, tuple(leading))])
    is_whole = [one is ... or (isinstance(one, slice) and one == slice(None)) for one in (*leading, last)]
    if all(is_whole):
        return replace(image)
    reaches_last = any(one is ... for one in leading) or len(leading) == image.ndim - (last is not None)
    if not (all(is_whole[:-1]) and reaches_last and (last is None) != bool(image.channels)):
        raise UntraceableError("only channels can be indexed, as in image[..., 0]; halokit.shift gives neighbours")
    if last is None:
        return _stacked([image])
    planes = _channels_of(image)
    chosen = np.arange(len(planes))[last]
    return _stacked([planes[index] for index in chosen]) if chosen.ndim else planes[chosen]


def _view(image: Traced, key: Any) -> Traced:
    result = _item(image, key)
    if not any(isinstance(one, list | np.ndarray) for one in (key if isinstance(key, tuple) else [key])):
        result.views = image.views
        image.views.update({id(image): image, id(result): result})
    return result


def _matmul(image: Any, weights: Any, /) -> Any:
    if isinstance(weights, Traced):
        weights.need_value()
    matrix, planes = to_host(weights), _channels_of(image)
    if matrix.ndim not in (1, 2) or len(matrix) != len(planes):
        raise ValueError(f"an image of {len(planes)} channels cannot be multiplied by an array of {matrix.shape}")
    columns = matrix.reshape(len(planes), -1).T
    sums = [reduce(operator.add, map(operator.mul, planes, column)) for column in columns]
    return sums[0] if matrix.ndim == 1 else _stacked(sums)


def _reduce(name: str, a: Traced, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    result_type = getattr(np, name)(np.ones(1, a.dtype if dtype is None else dtype)).dtype
    if not a.ndim:
        return astype(a, result_type)
    if axis is None:
        # A tile's sum of integers could be past what float32 holds exactly.
        summed = astype(a, result_type) if name in ("sum", "mean") else a
        return replace(summed.derive(f"{name}({{}})", result_type), ndim=0, channels=0, is_final=True)
    _check_last(f"numpy.{name}", axis, a.ndim)
    fold: Any = {"min": np.minimum, "max": np.maximum}.get(name, np.add)
    plane: Any = reduce(fold, _channels_of(astype(a, result_type)))
    plane = plane / a.channels if name == "mean" else plane
    return _stacked([plane]) if keepdims else plane


def _roll(a: Traced, shift: Any, axis: Any = None) -> Any:
    rows = -3 if a.channels else -2
    offset = {rows: 0, rows + 1: 0}
    for step, along in np.broadcast(shift, np.nan if axis is None else axis):
        if along % a.ndim - a.ndim not in offset:
            raise UntraceableError("numpy.roll is traced only along the rows and the columns")
        offset[along % a.ndim - a.ndim] += operator.index(step)
    return a.derive(f"shift({{}}, [{offset[rows + 1]}, {offset[rows]}], border=wrap)")


RULES.update({np.where: _where, np.clip: _clip, np.round: _round, np.around: _round, np.nan_to_num: _nan_to_num})
RULES.update({np.stack: _stack, np.concatenate: _concatenate, np.dstack: _dstack, "[]": _view, np.roll: _roll})
RULES.update({np.matmul: _matmul, np.dot: _matmul, np.copy: replace, np.full_like: _full_like})
RULES.update({np.zeros_like: partial(_full_like, fill_value=0), np.ones_like: partial(_full_like, fill_value=1)})
RULES.update({getattr(np, name): partial(_reduce, name) for name in ("sum", "mean", "min", "max")})
RULES.update({np.amin: RULES[np.min], np.amax: RULES[np.max]})
