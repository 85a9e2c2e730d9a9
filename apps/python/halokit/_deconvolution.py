"""Richardson and Lucy's deconvolution."""

import sys
import time
from collections.abc import Callable

from . import _native
from ._axes import shape_of
from ._call import Call
from ._types import Array, Axes, Border, Device, DType


class _Meter:
    """Says on standard error how far a run is: first after two seconds, and then ever more rarely."""

    def __init__(self) -> None:
        self.start, self.next_report = time.monotonic(), 2.0

    def __call__(self, share: float) -> None:
        seconds = time.monotonic() - self.start
        if seconds >= self.next_report and share < 1:
            self.next_report = seconds + min(seconds, 60)
            print(f"deconvolve: {share:.0%} done, {seconds * (1 - share) / share:.0f} s left", file=sys.stderr)


def deconvolve(
    image: Array,
    psf: Array,
    iterations: int,
    border: Border = "reflect",
    start: Array = None,
    dtype: DType = None,
    *,
    progress: bool | Callable[[float], object] = True,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Repeats estimate *= correlate(image / convolve(estimate, psf), psf), from `start` or from a flat estimate.

    The PSF has two axes or three, which go with `axes` as a kernel's do. It has no negative sample, and its scale does
    not matter. Negative samples of the image count as 0, so no result is negative, and one that is not finite is an
    error. The default `border` does not ring; "constant" has zeros outside, as scikit-image's `richardson_lucy` does.
    A result can be the `start` of more iterations.

    A run of over two seconds tells its `progress` on standard error. A function gets the share that is done instead.

    The result is float32, or float64 if the image or the start is. The divisor is at least 8 e times the image's
    largest sample, and n iterations are within 64 n e of the largest exact result, an empirical bound.

    >>> deconvolve([[0.0, 1.0, 2.0, 1.0, 0.0]], [[1, 2, 1]], 200).round(2)
    array([[0., 0., 4., 0., 0.]])
    """
    arguments = locals().copy()
    rank = len(shape_of(psf))
    if rank not in (2, 3):
        raise ValueError(f"deconvolve: the PSF has the shape {shape_of(psf)}, but must have 2 axes or 3")
    call = Call("deconvolve", image, "image", arguments, guess=False, volumes=rank == 3)
    guess = call.optional(start, "start", most_axes=None)
    natural = "float64" if guess is not None and guess.dtype == "float64" else call.float_type()
    result, target = call.output(out, call.input.shape, dtype, natural)
    report = progress if callable(progress) else _Meter() if progress else None
    _native.deconvolve(call.request, call.input, call.operand(psf, "PSF"), guess, target, report)
    return call.deliver(result)
