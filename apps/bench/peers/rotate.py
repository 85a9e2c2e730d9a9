"""Rotation by 100 degrees about the middle, on the same canvas, with a fill of 0."""

import ctypes
import math
from functools import partial
from typing import Any, Literal, get_args

import halokit as hk
from peers.rows import Comparison, Machine, Row, Run, Target, inner, opencv

DEGREES = 100.0
Interpolation = Literal["nearest", "linear", "cubic"]
INTERPOLATIONS = get_args(Interpolation)


def to_source(size: int) -> list[list[float]]:
    cos, sin, middle = math.cos(math.radians(DEGREES)), math.sin(math.radians(DEGREES)), (size - 1) / 2
    return [[cos, -sin, middle * (1 - cos + sin)], [sin, cos, middle * (1 - sin - cos)]]


def cpu_peers(image: Any, interpolation: Interpolation) -> dict[str, Run]:
    import numpy as np

    cv2 = opencv()
    out = image.copy()
    matrix = np.array(to_source(len(image)))
    flags = getattr(cv2, f"INTER_{interpolation.upper()}") | cv2.WARP_INVERSE_MAP

    def by_opencv(hint: int) -> Any:
        return cv2.warpAffine(image, matrix, image.shape, out, flags, cv2.BORDER_CONSTANT, hint=hint)

    return {
        "OpenCV warpAffine": partial(by_opencv, cv2.ALGO_HINT_ACCURATE),
        "OpenCV warpAffine, approximate": partial(by_opencv, cv2.ALGO_HINT_APPROX),
    }


def gpu_peers(image: Any, interpolation: Interpolation) -> dict[str, Run]:
    import cupy
    from cupyx.scipy import ndimage

    from peers import npp

    class Rectangle(ctypes.Structure):
        _fields_ = (("corner", npp.Pair), ("size", npp.Pair))

    # NPP does not write what lies outside the source, so it gets a cleared output, for free.
    out = cupy.zeros_like(image)
    whole = Rectangle(npp.Pair(0, 0), npp.size(image))
    images = (npp.pointer(image), npp.size(image), image.strides[0], whole, npp.pointer(out), out.strides[0], whole)
    kind = "8u" if image.itemsize == 1 else "32f"
    mode = {"nearest": 1, "linear": 2, "cubic": 4}[interpolation]
    (xx, xy, x0), (yx, yy, y0) = to_source(len(image))

    def by_npp_warp() -> Any:
        matrix = (ctypes.c_double * 6)(xx, xy, x0, yx, yy, y0)
        npp.call("nppig", f"nppiWarpAffineBack_{kind}_C1R", *images, matrix, mode)
        return out

    def by_npp_rotate() -> Any:
        angle_and_shift = (DEGREES, -xx * x0 - yx * y0, -xy * x0 - yy * y0)
        npp.call("nppig", f"nppiRotate_{kind}_C1R", *images, *map(ctypes.c_double, angle_and_shift), mode)
        return out

    peers: dict[str, Run] = {"NPP rotate": by_npp_rotate, "NPP warp": by_npp_warp}
    if interpolation != "cubic":  # CuPy's cubic is a spline.
        by_rows = cupy.array([[yy, yx, y0], [xy, xx, x0]])
        order = INTERPOLATIONS.index(interpolation)
        its_out = cupy.empty_like(image)
        peers["CuPy ndimage"] = lambda: ndimage.affine_transform(image, by_rows, output=its_out, order=order)
    return peers


def waves(machine: Machine, size: int, dtype: str) -> Any:
    """Peers round positions and weights in their own ways, which on noise would hide a real disagreement.

    Here neighbours differ by up to 5% of the range. No side's speed depends on the values.
    """
    xp = machine.xp
    y, x = xp.ogrid[:size, :size]
    return (127.5 + 60 * xp.sin(0.2 * x) + 60 * xp.sin(0.19 * y)).astype(dtype)


def prepare(machine: Machine, size: int, dtype: str, interpolation: Interpolation) -> Comparison:
    image = waves(machine, size, dtype)
    out = machine.xp.empty_like(image)
    ours = partial(hk.rotate, image, DEGREES, interpolation, out=out, device=machine.device)
    peers = (gpu_peers if machine.on_gpu else cpu_peers)(image, interpolation)
    # Near a tie nearest may take a neighbour, OpenCV's cubic is not Catmull-Rom, and NPP blends no fill in.
    # All three would show most at the step from the picture to the fill.
    tolerance = {"nearest": 0.12, "linear": 0.005, "cubic": 0.01}[interpolation]
    margin = size // 10 if machine.on_gpu or interpolation != "linear" else 0
    return Comparison(f"{size}²", ours, peers, 2 * image.nbytes, tolerance=tolerance, compared=inner(margin))


def rows(machine: Machine) -> list[Row]:
    def row(dtype: str, interpolation: Interpolation, required: float, goal: float) -> Row:
        job = partial(prepare, machine, 8192 if machine.on_gpu else 2560, dtype, interpolation)
        return Row(f"rotate-{dtype}-{interpolation}", job, Target(required), Target(goal))

    if machine.on_gpu:
        return [
            row("float32", "linear", 2.5, 3.4),
            row("uint8", "linear", 3, 6),
            row("uint8", "nearest", 2, 4),
            row("float32", "cubic", 2, 4),
        ]
    return [row("float32", "linear", 1.5, 4), *(row("uint8", name, 1.2, 3) for name in INTERPOLATIONS)]
