"""FIR filters, for whole signals and for streams."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._signals import SignalCall, WindowStream, is_complex, warn_of_short_signals
from ._types import Array, Border, Device, DType, SumMethod


def fir(
    signals: Array,
    taps: Array,
    method: SumMethod = "auto",
    dtype: DType = None,
    *,
    decimate: int = 1,
    zero_phase: bool = False,
    bank: bool = False,
    border: Border = "constant",
    axis: int | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[c, m] = sum of taps[c, k] * signals[c, m * decimate + delay - k]. Signals and taps may be complex.

    Time runs along `axis`, by default the last, and the last of the other axes has the channels. `taps` is one row for
    all channels, or a row for each; with `bank`, every row is applied to the one signal. The delay is 0, as in
    `scipy.signal.lfilter(taps, 1, signals)`, or half the taps with `zero_phase`, which needs symmetric or
    antisymmetric ones of odd length. `border` continues the signals past their ends; "constant" is zeros.

    The result is float32 or complex64, or twice as wide if the signals are. With s = sum(|taps|) * max(|signal|), it is
    off by at most (taps + 2) e s for "direct" and 32 e s for "fft". A NaN or infinity reaches only outputs whose window
    covers it.

    >>> fir([2.0, 4.0, 6.0], [0.5, 0.5])
    array([1., 3., 5.])
    """
    call = SignalCall("fir", signals, "signals", locals().copy())
    rows = call.operand(taps, "taps")
    if axis is None and call.array.ndim > 1:
        warn_of_short_signals(call.array.shape, rows.shape[-1])
    result, target = call.signal_output(out, _native.fir_shape(call.request, call.input, rows), dtype, is_complex(rows))
    _native.fir(call.request, call.input, rows, target)
    return call.deliver(result)


def fir_taps(design: str, rate: float, length: int | Literal["auto"] = "auto") -> NDArray[np.float64]:
    """Designs "lowpass:HZ", "highpass:HZ", "bandpass:LO,HI" or "bandstop:LO,HI", for `rate` samples a second.

    The taps are Hamming-windowed, and equal those of `scipy.signal.firwin`. With "auto", there are enough to take the
    stop bands down by 50 dB. A transition is then half as wide as the narrowest band, and at most rate / 40.

    >>> fir_taps("lowpass:250", rate=1000, length=3).round(3)
    array([0.046, 0.908, 0.046])
    """
    if isinstance(length, str) and length != "auto":
        raise ValueError(f'fir: length must be an integer or "auto", not {length!r}')
    return _native.fir_taps(design, rate, None if isinstance(length, str) else length).ravel()


class FirStream(WindowStream):
    """Filters an endless signal block by block. End to end, and with those of `flush`, the outputs are those of one
    call of `fir`. Under the borders "reflect" and "mirror" none comes until there are as many samples as taps, and
    "wrap" is refused.

    Time runs along `axis` of every block. `device` and `threads` are the defaults of `process`. Give it the blocks of
    one CUDA stream at a time.

    >>> stream = FirStream([0.5, 0.5], channels=1)
    >>> stream.process([2.0, 4.0]), stream.process([6.0])
    (array([1., 3.]), array([5.]))
    """

    def __init__(
        self,
        taps: Array,
        channels: int = 1,
        method: SumMethod = "auto",
        *,
        decimate: int = 1,
        zero_phase: bool = False,
        bank: bool = False,
        border: Border = "constant",
        axis: int = -1,
        device: Device = "auto",
        threads: int = 0,
    ) -> None:
        arguments = locals().copy()
        call = SignalCall("fir", taps, "taps", {**arguments, "axis": None})
        call.refuse_batch("taps", 2)
        super().__init__(call, _native.FirStream(call.request, call.input), is_complex(call.input), arguments)

    @property
    def delay(self) -> int:
        """The samples that `zero_phase` looks ahead; else 0. A block of so many zeros may take the place of `flush`."""
        return int(self._stream.delay())
