"""Convolution and correlation of images and volumes."""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._axes import has_three_axes
from ._call import Call, Placeholder
from ._libraries import is_masked_array, library_of
from ._masks import filter_masked
from ._types import Array, Axes, Border, ConvolveMethod, Device, DType, Mode, NanPolicy


def kernel_array(kernel: Array | str) -> Array:
    return _native.named_kernel(kernel) if isinstance(kernel, str) else kernel


def _filter(operation: str, arguments: dict[str, Any]) -> Array:
    if isinstance(arguments["image"], Placeholder):
        return arguments["image"].stage(operation, arguments)
    if is_masked_array(arguments["image"]):
        return filter_masked(_filter, operation, arguments)
    taps = arguments["kernel"]
    call = Call(operation, arguments["image"], "image", arguments, volumes=has_three_axes(taps))
    if isinstance(taps, str):
        taps = _native.named_kernel_for(call.request, call.input, taps)
    kernel = call.operand(taps, "kernel")
    shape = _native.convolve_shape(call.request, call.input, kernel)
    result, target = call.output(arguments["out"], shape, arguments["dtype"], call.float_type())
    _native.convolve(call.request, call.input, kernel, target, operation == "convolve")
    return call.deliver(result)


def convolve(
    image: Array,
    kernel: Array | str,
    mode: Mode = "same",
    border: Border = "constant",
    fill: float = 0,
    method: ConvolveMethod = "auto",
    dtype: DType = None,
    *,
    origin: Sequence[int] = (0, 0),
    nan: NanPolicy = "propagate",
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[y, x] = sum of kernel[j, i] * image[y + ay - j, x + ax - i], for each channel.

    The anchor (ax, ay) is (columns // 2, rows // 2) + `origin` for mode "same", as in `scipy.ndimage`; (0, 0) for
    "full"; and the last tap for "valid". The image is first extended by `border`, named as in `scipy.ndimage`, with
    `fill` as the constant. An array of one axis is a row.

    The kernel's rows go with the first of two `axes`, and its columns with the second. Along a single axis the kernel
    has one axis too, which is x. A kernel of three axes works along three, by default the last, and its `origin` is
    (x, y, z).

    `kernel` is an array, or "identity", "edge", "laplacian", "sobel-x", "sobel-y", "sharpen", "emboss", "box:N",
    "gaussian:SIGMA" or "disk:RADIUS". A kernel on the GPU makes the call wait for the stream; one on the host does not.

    The result is float32, or float64 for float64 input. With s = sum(|kernel|) * max(|image|), it is off by at most
    (taps + 2) e s for "direct" and "matrix", (rows + columns + 12) e s for "separable", with planes + 12 more in a
    volume, and 32 e s for "fft". "auto" also stays within 2e-4 s for the samples within 32 pixels of the window,
    whatever lies farther away.

    A NaN or infinity reaches the outputs whose kernel rectangle covers it, and no others. With `nan` "skip", NaN and
    masked samples are left out, and the other taps are scaled to the kernel's sum, as in astropy's `convolve`.

    >>> convolve([[1, 2, 3]], [[1, -1]], mode="full")
    array([[ 1.,  1.,  1., -3.]])
    """
    return _native.repeat(_filter, "convolve", locals(), library_of)


def correlate(
    image: Array,
    kernel: Array | str,
    mode: Mode = "same",
    border: Border = "constant",
    fill: float = 0,
    method: ConvolveMethod = "auto",
    dtype: DType = None,
    *,
    origin: Sequence[int] = (0, 0),
    nan: NanPolicy = "propagate",
    axes: Axes = None,
    channels_last: bool | None = None,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """out[y, x] = sum of kernel[j, i] * image[y - ay + j, x - ax + i]. The rest is as for `convolve`.

    The anchor is the same for mode "same", the last tap for "full", and (0, 0) for "valid".

    >>> correlate([[1, 2, 4]], [[-1, 1]], mode="valid")
    array([[1., 2.]])
    """
    return _native.repeat(_filter, "correlate", locals(), library_of)
