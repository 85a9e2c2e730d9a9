"""What the filters of signals share: complex samples, and streams."""

import threading
from typing import Any, ClassVar

import numpy as np

from . import _native
from ._axes import warn
from ._call import COMPLEX_TYPES, READ_AS, SAMPLE_TYPES, Call
from ._types import Array, Device, DType, Shape


def warn_of_short_signals(shape: Shape, taps: int, operation: str = "fir") -> None:
    """Signals shorter than both the taps and the count of channels most likely have time along another axis."""
    if len(shape) > 1 and 0 < shape[-1] < min(shape[-2], taps):
        warn(
            f"{operation}: an array of {tuple(shape)} is taken to be {shape[-2]} channels of only {shape[-1]} samples;"
            " pass axis=-2 if time runs down its columns, or else axis=-1"
        )


def is_complex(operand: _native.Operand | None) -> bool:
    return operand is not None and operand.dtype in COMPLEX_TYPES


class SignalCall(Call):
    __slots__ = ()
    read_as: ClassVar = {**READ_AS, **{name: name for name in COMPLEX_TYPES}, "complex256": "complex128"}

    def signal_output(
        self, out: Array, shape: Shape, dtype: DType, complex_taps: bool
    ) -> tuple[Array, _native.Operand]:
        """It has the precision of the signals, and is complex if they or the taps are."""
        is_wide = self.input.dtype in ("float64", "complex128")
        if complex_taps or is_complex(self.input):
            return self.output(out, shape, dtype, COMPLEX_TYPES[is_wide], COMPLEX_TYPES)
        return self.output(out, shape, dtype, "float64" if is_wide else "float32", SAMPLE_TYPES)


class Stream:
    """Time runs along `axis` of every block. `device` and `threads` are the defaults of `process`."""

    def __init__(self, call: SignalCall, stream: Any, complex_taps: bool, arguments: dict[str, Any]) -> None:
        self._operation, self._stream, self._complex_taps = call.operation, stream, complex_taps
        self._settings = {name: arguments[name] for name in ("axis", "device", "threads")}
        self._lock = threading.Lock()

    def _call(self, block: Array, device: Device | None, threads: int) -> SignalCall:
        given = {"device": device or self._settings["device"], "threads": threads or self._settings["threads"]}
        call = SignalCall(self._operation, block, "block", self._settings | given)
        call.refuse_batch("block", 2)
        return call

    def _output_shape(self, call: SignalCall) -> Shape:
        return call.input.shape

    def _note_block(self, call: SignalCall) -> None:
        """Is called once a block has been taken."""

    def process(
        self, block: Array, dtype: DType = None, *, out: Array = None, device: Device | None = None, threads: int = 0
    ) -> Array:
        """Takes a block of any length, with one or two axes. One that is refused leaves the state as it was."""
        call = self._call(block, device, threads)
        with self._lock:
            result, target = call.signal_output(out, self._output_shape(call), dtype, self._complex_taps)
            self._stream.process(call.request, call.input, target)
            self._note_block(call)
        return call.deliver(result)

    def reset(self) -> None:
        """Starts a new signal."""
        with self._lock:
            self._stream.reset()


class WindowStream(Stream):
    """One whose outputs may lag behind its blocks."""

    def __init__(self, call: SignalCall, stream: Any, complex_taps: bool, arguments: dict[str, Any]) -> None:
        super().__init__(call, stream, complex_taps, arguments)
        channels = arguments["channels"]
        shape = (0,) if channels == 1 else (channels, 0) if arguments["axis"] in (None, 1, -1) else (0, channels)
        self._latest: Array = np.empty(shape, np.float32)

    def _output_shape(self, call: SignalCall) -> Shape:
        shape: Shape = self._stream.output_shape(call.request, call.input)
        return shape

    def _note_block(self, call: SignalCall) -> None:
        if 0 not in call.array.shape:
            self._latest = call.array

    def flush(self, dtype: DType = None, *, out: Array = None, device: Device | None = None, threads: int = 0) -> Array:
        """Ends the signal, and starts a new one. It returns the outputs that are still owed, like those of a block."""
        with self._lock:
            call = self._call(self._latest, device, threads)
            shape = self._stream.flush_shape(call.request, call.input)
            result, target = call.signal_output(out, shape, dtype, self._complex_taps)
            self._stream.flush(call.request, target)
        return call.deliver(result)
