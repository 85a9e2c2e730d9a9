"""Particle image velocimetry."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._call import Call
from ._piv_field import STATUSES, DenseField, PivField
from ._types import Array, Axes, Device, Shape

Sides = int | tuple[int, int]

DENSE_CHANNELS = 5


def piv(
    a: Array,
    b: Array,
    windows: int | Sequence[Sides] = (64, 32, 32),
    step: Sides | None = None,
    *,
    mask: Array = None,
    background: Array = None,
    ensemble: bool = False,
    y_up: bool = False,
    scale: float = 1,
    dt: float = 1,
    taper: float | None = None,
    highpass: float | None = None,
    cap: float | None = None,
    min_quality: float = 1.3,
    min_correlation: float = 0.1,
    max_residual: float = 2,
    limits: Sequence[float] | Sequence[Sequence[float]] | None = None,
    second_peak: bool = True,
    from_first: bool = False,
    dense: bool = False,
    dense_sigma: float = 2.5,
    axes: Axes = None,
    device: Device = "auto",
    threads: int = 0,
) -> PivField:
    """How far the pattern in each window has moved from frame `a` to frame `b`.

    `windows` has N or (width, height) for each pass, and each pass deforms the frames for the next. `step` lies between
    the windows of the last; by default, half of one. Only pixels where `mask` is not zero count, and `background` is
    subtracted from every frame. The frames lie along `axes`, by default the last two. All others are a batch of pairs,
    which `ensemble` joins into one field by summing their correlations. Arithmetic is in float32, and devices agree
    within 0.01 pixel.

    `highpass` is the sigma of a blur that is taken off the frames, and `cap` then cuts pixels to so many standard
    deviations above the mean. `taper`, from 0 to 1, weights a window toward its middle; by default, small ones more.
    A vector is an outlier if its peak is under `min_quality` times the next or under `min_correlation`, if it is
    outside `limits`, which are (least u, most u, least v, most v), or past `max_residual` in the normalised median
    test. With `second_peak`, the next peak then takes its place if that passes.

    `dense` gives a vector at every pixel, in float32, fitted under a Gaussian of `dense_sigma`. Vectors lie halfway
    along their displacement, or with `from_first` at its start, as in digital image correlation.

    >>> a = np.random.default_rng(0).random((64, 64))
    >>> field = piv(a, np.roll(a, 2, axis=1), windows=[32, 32])
    >>> field.u.shape, round(float(field.u[1, 1]), 1), str(field.status[1, 1])
    ((3, 3), 2.0, 'ok')
    """
    if isinstance(windows, int | np.integer):
        windows = [windows]
    call = Call("piv", a, "first frame", locals().copy())
    second = call.operand(b, "second frame", most_axes=None)
    extras = call.optional(mask, "mask"), call.optional(background, "background")
    batch = () if ensemble else call.batch_shape()
    if dense:
        return _dense_field(call, (second, *extras), batch)
    vectors = _native.piv(call.request, call.input, second, *extras, None)
    vectors = vectors.reshape(-1, *batch, *vectors.shape[2:])
    numbers = call.from_host(vectors[:5])
    status = STATUSES.take(vectors[5].astype(np.intp))
    return PivField._of(*(numbers[index] for index in range(5)), status, pending=vectors[6:])


def _dense_field(call: Call, others: tuple[Any, Any, Any], batch: Shape) -> PivField:
    if len(call.axes) != 2 or call.array.ndim < 2:
        raise ValueError(f"piv: frames must have rows and columns, but the array is {call.input.shape}")
    rows, columns = (call.input.shape[axis] for axis in call.axes)
    shape = (*batch, rows, columns)
    planes, out = call.output(None, (DENSE_CHANNELS, *shape), None, "float32")
    _native.piv(call.request, call.input, *others, out)
    u, v, uncertainty, quality, status = call.deliver(planes)
    places = call.from_host(_native.piv_places(call.request, rows, columns))
    x, y = (call.library.broadcast(line, shape) for line in (places[:columns, 0], places[:rows, 1:]))
    return DenseField._of(x, y, u, v, quality, status, uncertainty)
