"""Rotation by 37 degrees about the middle, on the same canvas, with a fill of 0."""

import ctypes
from functools import partial
from typing import Any, Literal, get_args

import halokit as hk
from peers.everyday.jobs import Job
from peers.rows import Comparison, Machine, Row, Run, Target, inner, opencv

DEGREES = 37.0
Interpolation = Literal["nearest", "linear", "cubic"]
INTERPOLATIONS = get_args(Interpolation)


def job_for(image: Any, interpolation: Interpolation) -> Job:
    return Job(interpolation, DEGREES, (1, len(image), image.shape[1], 1), image.dtype.name)


def cpu_peers(image: Any, interpolation: Interpolation) -> dict[str, Run]:
    cv2 = opencv()
    out = image.copy()
    matrix = job_for(image, interpolation).to_source(DEGREES)
    flags = getattr(cv2, f"INTER_{interpolation.upper()}") | cv2.WARP_INVERSE_MAP

    def by_opencv(hint: int) -> Any:
        return cv2.warpAffine(image, matrix, image.shape[::-1], out, flags, cv2.BORDER_CONSTANT, hint=hint)

    return {
        "OpenCV warpAffine": partial(by_opencv, cv2.ALGO_HINT_ACCURATE),
        "OpenCV warpAffine, approximate": partial(by_opencv, cv2.ALGO_HINT_APPROX),
    }


def gpu_peers(image: Any, interpolation: Interpolation) -> dict[str, Run]:
    import cupy
    from cupyx.scipy import ndimage

    from peers import npp
    from peers.everyday.gpu import cvcuda_peers

    class Rectangle(ctypes.Structure):
        _fields_ = (("corner", npp.Pair), ("size", npp.Pair))

    # NPP does not write what lies outside the source, so it gets a cleared output, for free.
    out = cupy.zeros_like(image)
    whole = Rectangle(npp.Pair(0, 0), npp.size(image))
    images = (npp.pointer(image), npp.size(image), image.strides[0], whole, npp.pointer(out), out.strides[0], whole)
    kind = "8u" if image.itemsize == 1 else "32f"
    mode = {"nearest": 1, "linear": 2, "cubic": 4}[interpolation]
    job = job_for(image, interpolation)
    (xx, xy, x0), (yx, yy, y0) = job.to_source(DEGREES).tolist()

    def by_npp_warp() -> Any:
        matrix = (ctypes.c_double * 6)(xx, xy, x0, yx, yy, y0)
        npp.call("nppig", f"nppiWarpAffineBack_{kind}_C1R", *images, matrix, mode)
        return out

    def by_npp_rotate() -> Any:
        angle_and_shift = (DEGREES, -xx * x0 - yx * y0, -xy * x0 - yy * y0)
        npp.call("nppig", f"nppiRotate_{kind}_C1R", *images, *map(ctypes.c_double, angle_and_shift), mode)
        return out

    def as_plane(run: Run) -> Any:
        return run()[0, ..., 0]

    peers: dict[str, Run] = {"NPP rotate": by_npp_rotate, "NPP warp": by_npp_warp}
    peers |= {name: partial(as_plane, run) for name, run in cvcuda_peers(job, image[None, ..., None]).items()}
    if interpolation != "cubic":  # CuPy's cubic is a spline.
        by_rows = cupy.array([[yy, yx, y0], [xy, xx, x0]])
        order = INTERPOLATIONS.index(interpolation)
        its_out = cupy.empty_like(image)
        peers["CuPy ndimage"] = lambda: ndimage.affine_transform(image, by_rows, output=its_out, order=order)
    return peers


def waves(machine: Machine, shape: tuple[int, int], dtype: str) -> Any:
    """Peers round positions and weights in their own ways, which on noise would hide a real disagreement.

    Here neighbours differ by up to 5% of the range. No side's speed depends on the values.
    """
    xp = machine.xp
    y, x = xp.ogrid[: shape[0], : shape[1]]
    return (127.5 + 60 * xp.sin(0.2 * x) + 60 * xp.sin(0.19 * y)).astype(dtype)


def prepare(machine: Machine, shape: tuple[int, int], dtype: str, interpolation: Interpolation) -> Comparison:
    image = waves(machine, shape, dtype)
    out = machine.xp.empty_like(image)
    ours = partial(hk.rotate, image, DEGREES, interpolation, out=out, device=machine.device)
    peers = (gpu_peers if machine.on_gpu else cpu_peers)(image, interpolation)
    # Near a tie nearest may take a neighbour, OpenCV's cubic is not Catmull-Rom, and NPP blends no fill in.
    # All three would show most at the step from the picture to the fill.
    tolerance = {"nearest": 0.12, "linear": 0.005, "cubic": 0.01}[interpolation]
    margin = max(shape) // 4 if machine.on_gpu or interpolation != "linear" else 0
    return Comparison(
        f"{interpolation}, {shape} {dtype}", ours, peers, 2 * image.nbytes, tolerance=tolerance, compared=inner(margin)
    )


def rows(machine: Machine) -> list[Row]:
    def row(dtype: str, interpolation: Interpolation, required: float, goal: float) -> Row:
        job = partial(prepare, machine, (7001, 9003) if machine.on_gpu else (2560, 2560), dtype, interpolation)
        return Row(f"rotate-{dtype}-{interpolation}", job, Target(required), Target(goal))

    if machine.on_gpu:
        return [
            row("float32", "linear", 1.43, 1.75),
            row("uint8", "linear", 1.52, 3),
            row("uint8", "nearest", 1.24, 2),
            row("float32", "cubic", 2.1, 3),
        ]
    return [row("float32", "linear", 1.5, 4), *(row("uint8", name, 1.2, 3) for name in INTERPOLATIONS)]
