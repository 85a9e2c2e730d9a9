"""The filters and the resampling of `scipy.signal`."""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import _fir, _iir, _resample
from .._types import Array, Border
from ._checks import (
    PADDINGS,
    as_array,
    leave_if_short,
    leave_on_host,
    module_of,
    on_host,
    require_finite,
    require_numbers,
)
from ._ranks import Window, plan_ranks
from ._routing import require, stand_in
from ._windows import Placement

PADTYPES: dict[str, Border] = {"constant": "constant", **{name: border for border, name in PADDINGS.items()}}
BACKGROUNDS = {"mean": "mean", "median": "median", "minimum": "min", "maximum": "max"}
"""The padtypes that take a statistic off the signal, by the names of NumPy's functions."""


def with_zeros(signals: Array, axis: int, before: int, after: int) -> Array:
    widths = [(0, 0)] * signals.ndim
    widths[axis] = before, after
    return module_of(signals).pad(signals, widths)


def _type_of_sums(*operands: Array) -> Any:
    require_numbers(*operands, kinds="biufc")
    dtype = np.result_type(*(operand.dtype for operand in operands))
    require(dtype.char in "fdFD", f"a filter of type {dtype}")
    return dtype


@stand_in("signal")
def lfilter(b: Any, a: Any, x: Any, axis: int = -1, zi: Any = None) -> Any:
    """For FIR filters, where `a` is one number.

    >>> lfilter([1, 1], 2, [2.0, 4.0], zi=[10.0])
    (array([11.,  3.]), array([2.]))
    """
    b, a, x = np.atleast_1d(on_host(b)), np.atleast_1d(on_host(a)), as_array(x)
    if b.ndim != 1 or a.ndim != 1 or b.size == 0 or a.size == 0 or x.ndim == 0:
        raise ValueError(f"b and a must be rows and x must have an axis, but they are {b.shape}, {a.shape}, {x.shape}")
    require(a.size == 1, "IIR filters: a must be one number")
    state = [] if zi is None else [module_of(x).asarray(zi)]
    dtype = _type_of_sums(b, a, x, *(np.ones(1, own.dtype) for own in state))
    with np.errstate(all="ignore"):
        taps = b.astype(dtype) / a.astype(dtype)
    require_finite(taps, "b / a")
    if zi is None:
        return _fir.fir(x, taps, "direct", dtype, axis=axis)

    memory = taps.size - 1
    if state[0].ndim != x.ndim or state[0].shape[axis] != memory:
        raise ValueError(f"zi is {state[0].shape}, but must have the axes of x, with {memory} along the filtered one")
    full = _fir.fir(with_zeros(x, axis, 0, memory), taps, "direct", dtype, axis=axis)
    full.swapaxes(axis, 0)[:memory] += state[0].swapaxes(axis, 0)
    return tuple(module_of(x).split(full, [x.shape[axis]], axis))


def _recursive(sos: Any, x: Array, axis: int, zero_phase: bool) -> Array:
    sections = np.atleast_2d(on_host(sos))
    if sections.ndim != 2 or sections.shape[1] != 6 or (sections[:, 3] != 1).any():
        raise ValueError("sos must have rows of six numbers, each with an a0 of 1")
    require_numbers(sections)
    leave_if_short(x, axis, "a recursion")
    return _iir.iir(x, sections, zero_phase, normalize_axis_index(axis, x.ndim), dtype=_type_of_sums(sections, x))


@stand_in("signal")
def sosfilt(sos: Any, x: Any, axis: int = -1, zi: Any = None) -> Array:
    require(zi is None, "an initial state; halokit.IirStream keeps one")
    return _recursive(sos, as_array(x), axis, False)


@stand_in("signal")
def sosfiltfilt(sos: Any, x: Any, axis: int = -1, padtype: Any = "odd", padlen: Any = None) -> Array:
    require(padtype == "odd" and padlen is None, "any padding but the default")
    x = as_array(x)
    require(x.dtype.kind in "fc" or x.dtype == np.int64, "narrow or unsigned integers, whose padding wraps in SciPy")
    return _recursive(sos, x, axis, True)


def _ratio(up: Any, down: Any) -> tuple[int, int, int]:
    """In lowest terms, and the factor that they lost."""
    if up != int(up) or down != int(down) or min(up, down) < 1:
        raise ValueError(f"up and down must be whole numbers from 1, but are {up} and {down}")
    common = math.gcd(int(up), int(down))
    return int(up) // common, int(down) // common, common


def _row_of(taps: Any) -> Array:
    if (taps := on_host(taps)).ndim != 1:
        raise ValueError(f"the taps must have one axis, not {taps.ndim}")
    return taps


@stand_in("signal")
def upfirdn(h: Any, x: Any, up: int = 1, down: int = 1, axis: int = -1, mode: str = "constant", cval: Any = 0) -> Array:
    taps, x, (up, down, common) = _row_of(h), as_array(x), _ratio(up, down)
    dtype, axis = _type_of_sums(taps, x, np.ones(1, np.float32)), normalize_axis_index(axis, x.ndim)
    require(mode == "constant" and cval == 0, "any padding but zeros")
    require_finite(x, "a signal to resample")
    leave_if_short(x, axis, "resampling")
    leave_on_host(x, len(taps) < 8, "a few taps")
    taps = taps[::common].astype(dtype)
    if up == 1:
        return _fir.fir(with_zeros(x, axis, 0, len(taps) - 1), taps, dtype=dtype, decimate=down, axis=axis)
    # Resampling takes out the delay of the middle tap. With zeros after the taps, that is so many whole samples.
    delay, outputs = -((1 - len(taps)) // (2 * up)), ((x.shape[axis] - 1) * up + len(taps) - 1) // down + 1
    taps = with_zeros(taps / up, 0, 0, 2 * delay * up + 1 - len(taps))
    longer = _resample.resample(with_zeros(x, axis, delay, delay + 1), up, down, taps, axis, dtype=dtype)
    return longer[(slice(None),) * axis + (slice(outputs),)]


@stand_in("signal")
def resample_poly(
    x: Any,
    up: int,
    down: int,
    axis: int = 0,
    window: Any = ("kaiser", 5.0),
    padtype: str = "constant",
    cval: Any = None,
) -> Array:
    x, (up, down, _) = as_array(x), _ratio(up, down)
    require(cval is None or (padtype == "constant" and cval == 0), "a cval")
    require(padtype in PADTYPES or padtype in BACKGROUNDS, f"the padtype {padtype}")
    if up == down:
        return x.copy()
    is_given = isinstance(window, list) or hasattr(window, "ndim")
    require(is_given or window == ("kaiser", 5), "named windows but the default")
    taps, axis = _row_of(window) if is_given else None, normalize_axis_index(axis, x.ndim)
    require_numbers(x, kinds="biufc")
    require_finite(x, "a signal to resample")
    require(padtype != "reflect" or x.shape[axis] > 1, "reflecting one sample")
    like_taps = np.ones(1, x.dtype if x.dtype.kind in "fc" else float) if taps is None else taps
    background = None
    if padtype in BACKGROUNDS:
        background = getattr(module_of(x), BACKGROUNDS[padtype])(x, axis=axis, keepdims=True)
        x = x - background
    dtype = _type_of_sums(like_taps, x, np.ones(1, np.float32))
    result = _resample.resample(x, up, down, taps, axis, border=PADTYPES.get(padtype, "constant"), dtype=dtype)
    if background is not None:
        result += background
    return result


@stand_in("signal")
def medfilt2d(input: Any, kernel_size: Any = 3) -> Array:
    image = as_array(input)
    sides = tuple(map(operator.index, np.broadcast_to(3 if kernel_size is None else kernel_size, 2)))
    if image.ndim != 2 or not all(side % 2 for side in sides):
        raise ValueError(
            f"the image must have two axes and the kernel odd sides, but they are {image.shape} and {sides}"
        )
    require(
        image.dtype.kind != "b" and all(np.less_equal(sides, image.shape)), "bool, or a kernel larger than the image"
    )
    result, step = plan_ranks(image, None, 0, [("median", Window(Placement(sides, (0, 0)), "constant"))])
    step(image, out=result)
    return result
