"""Iterated stencils, and rebuilding an image from its edges."""

from typing import Literal

from . import _native
from ._axes import has_three_axes, warn
from ._call import Call
from ._convolution import kernel_array
from ._types import Array, Axes, Border, Device, DType


def arithmetic_type(*types: str) -> str:
    return "float32" if {"uint8", "float32"}.issuperset(types) else "float64"


def _warn_of(residual: float | None, tolerance: float | None) -> None:
    if residual is not None:
        warn(f"not converged: the residual is {residual:.3g}, but the tolerance is {tolerance:g}", RuntimeWarning)


def stencil(
    image: Array,
    weights: Array | str,
    iterations: int,
    tolerance: float | None = None,
    source: Array = None,
    border: Border = "constant",
    dtype: DType = None,
    *,
    fixed: Array = None,
    steps_per_pass: int = 0,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Repeats u[y, x] = source[y, x] + sum of weights[j, i] * u[y + j - 1, x + i - 1], from u = image.

    The weights are 3x3, or 3x3x3 for volumes. `border` is applied anew at each step, and its constant is zero. The
    cells where `fixed` is not zero keep their values, which is how boundary values are set. It and `source` are one
    image for the whole batch, or one for each.

    With `tolerance` the run stops once the norm of a step's change is that share of the source's, or else of the
    image's; a RuntimeWarning says if `iterations` were too few for that. `steps_per_pass` limits the steps in one pass
    over memory; 1 is the plain loop.

    The result is float32, or float64 if an image is float64 or has 16 bits. If the weights' magnitudes sum to at most
    1, n steps are within 12 n e times the largest sample, or 32 n e in a volume. A sample that is not finite is an
    error.

    >>> stencil([[0.0, 8.0, 0.0]], [[0, 0, 0], [0.25, 0.5, 0.25], [0, 0, 0]], 2)
    array([[2., 3., 2.]])
    """
    call = Call("stencil", image, "image", locals().copy(), volumes=has_three_axes(weights))
    table = call.operand(kernel_array(weights), "weights")
    added = call.optional(source, "source", most_axes=None)
    held = call.optional(fixed, "mask of fixed cells", most_axes=None)
    natural = arithmetic_type(call.input.dtype, (added or call.input).dtype)
    result, target = call.output(out, call.input.shape, dtype, natural)
    _warn_of(_native.stencil(call.request, call.input, table, added, held, target), tolerance)
    return call.deliver(result)


def reconstruct(
    edges: Array,
    iterations: int | None = None,
    tolerance: float | None = None,
    method: Literal["auto", "step", "spectral", "exact"] = "auto",
    start: Array = None,
    dtype: DType = None,
    *,
    steps_per_pass: int = 0,
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Undoes `edges`, by repeating u = (sum of the four neighbours - edges) / 4 from `start`, or from the edges.

    "step" takes the steps, and has the error bound of `stencil`. "spectral" gives the same iterate through the sine
    transform, and "exact" gives the limit, which is the default without `iterations` or `tolerance`. Those two are
    within (32 + 2 * the shorter side) e times the largest sample. Along three `axes` a cell has six neighbours. The
    rest is as for `stencil`.

    >>> reconstruct([[-2.0, -4.0, -10.0]]).round(9)
    array([[1., 2., 3.]])
    """
    call = Call("reconstruct", edges, "edge image", locals().copy(), volumes=False)
    guess = call.optional(start, "start", most_axes=None)
    natural = arithmetic_type(call.input.dtype, (guess or call.input).dtype)
    result, target = call.output(out, call.input.shape, dtype, natural)
    _warn_of(_native.reconstruct(call.request, call.input, guess, target), tolerance)
    return call.deliver(result)
