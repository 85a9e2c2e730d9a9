"""Recursive filters, for whole signals and for streams."""

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._signals import SignalCall, Stream, warn_of_short_signals
from ._types import Array, Device, DType

SHORT_SIGNAL = 16


def iir(
    signals: Array,
    sos: Array,
    zero_phase: bool = False,
    axis: int | None = None,
    *,
    dtype: DType = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Applies second-order sections in turn, as `scipy.signal.sosfilt` does, or with `zero_phase` as `sosfiltfilt`.

    Each row of `sos` is (b0, b1, b2, a0, a1, a2), for a0 y[n] = b0 x[n] + b1 x[n - 1] + b2 x[n - 2] - a1 y[n - 1] -
    a2 y[n - 2]. An unstable filter is refused. Time runs along `axis`, by default the last. Signals may be complex.

    The result has the precision of `fir`'s, but the recursion is always in float64. It loses about 1e-15 / d**2 of the
    largest value, where d is the least distance from a pole to 1 or -1. A NaN reaches every later output.

    >>> iir([8.0, 0.0, 0.0], [[1, 0, 0, 1, -0.5, 0]])
    array([8., 4., 2.])
    """
    call = SignalCall("iir", signals, "signals", locals().copy())
    sections = call.operand(sos, "sos", 2)
    if axis is None:
        warn_of_short_signals(call.array.shape, SHORT_SIGNAL, "iir")
    result, target = call.signal_output(out, call.input.shape, dtype, False)
    _native.iir(call.request, call.input, sections, target)
    return call.deliver(result)


def iir_sections(design: str, rate: float, order: int = 4) -> NDArray[np.float64]:
    """Designs the sections of `iir`, for signals of `rate` samples a second. Concatenate several to apply them all.

    "notch:HZ" or "notch:HZ,Q" is `scipy.signal.iirnotch`, with a Q of 30 by default. "butter-lowpass:HZ",
    "butter-highpass:HZ", "butter-bandpass:LO,HI" and "butter-bandstop:LO,HI" have the response of `scipy.signal.butter`
    with that `order`.

    >>> iir_sections("butter-bandpass:0.5,40", rate=1000, order=2).shape
    (2, 6)
    """
    return _native.iir_sections(design, rate, order)


class IirStream(Stream):
    """Filters an endless signal block by block. Each output has its block's shape, and end to end they are those of
    one call of `iir`. The rest is as for `FirStream`.

    >>> stream = IirStream([[1, 0, 0, 1, -0.5, 0]], channels=1)
    >>> stream.process([8.0, 0.0]), stream.process([0.0])
    (array([8., 4.]), array([2.]))
    """

    def __init__(
        self, sos: Array, channels: int = 1, *, axis: int = -1, device: Device = "auto", threads: int = 0
    ) -> None:
        arguments = locals().copy()
        call = SignalCall("iir", sos, "sos", {**arguments, "axis": None})
        call.refuse_batch("sos", 2)
        super().__init__(call, _native.IirStream(call.request, call.input), False, arguments)
