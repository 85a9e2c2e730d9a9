"""Resampling by any ratio, for whole signals and for streams."""

import numpy as np

from . import _native
from ._signals import SignalCall, WindowStream, is_complex, warn_of_short_signals
from ._types import Array, Border, Device, DType

FEWEST_DEFAULT_TAPS = 21


def resample(
    signals: Array,
    up: int,
    down: int,
    taps: Array = None,
    axis: int | None = None,
    *,
    border: Border = "constant",
    dtype: DType = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Gives `up` samples for each `down`, as `scipy.signal.resample_poly` does. Signals and taps may be complex.

    With the ratio in lowest terms, out[m] = up * sum over n of taps[m * down + (len(taps) - 1) // 2 - n * up] *
    signals[n]. The default taps are SciPy's: a Kaiser-windowed low-pass at the lower Nyquist frequency. Time runs along
    `axis`, by default the last. `border` continues the signals past their ends; "constant" is zeros.

    The result has the precision of `fir`'s, and is off by at most (len(taps) / up + 4) e times the sum of its terms'
    magnitudes.

    >>> resample([2.0, 4.0, 6.0], 2, 1, [0.25, 0.5, 0.25], border="nearest")
    array([2., 3., 4., 5., 6., 6.])
    """
    call = SignalCall("resample", signals, "signals", locals().copy())
    row = call.optional(taps, "taps", 2)
    if axis is None:
        warn_of_short_signals(call.array.shape, FEWEST_DEFAULT_TAPS, "resample")
    shape = _native.resample_shape(call.request, call.input, row)
    result, target = call.signal_output(out, shape, dtype, is_complex(row))
    _native.resample(call.request, call.input, row, target)
    return call.deliver(result)


class ResampleStream(WindowStream):
    """Resamples an endless signal block by block. End to end, and with those of `flush`, the outputs are those of one
    call of `resample`. The rest is as for `FirStream`.

    >>> stream = ResampleStream(2, 1, channels=1, taps=[0.25, 0.5, 0.25])
    >>> stream.process([2.0, 4.0]), stream.process([6.0]), stream.flush()
    (array([2., 3., 4.]), array([5., 6.]), array([3.]))
    """

    def __init__(
        self,
        up: int,
        down: int,
        channels: int = 1,
        taps: Array = None,
        *,
        border: Border = "constant",
        axis: int = -1,
        device: Device = "auto",
        threads: int = 0,
    ) -> None:
        arguments = locals().copy()
        call = SignalCall("resample", np.empty(0) if taps is None else taps, "taps", {**arguments, "axis": None})
        call.refuse_batch("taps", 2)
        row = None if taps is None else call.input
        super().__init__(call, _native.ResampleStream(call.request, row), is_complex(row), arguments)
