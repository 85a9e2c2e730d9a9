"""The own functions of CV-CUDA, cuCIM, CuPy and PyTorch for each job. The first two are raced if they are installed."""

import importlib
import importlib.util
from functools import partial
from typing import Any

import cupy
import torch
from cupyx.scipy import ndimage

from peers.everyday.jobs import Job
from peers.rows import Run, returning

MOST_CVCUDA_TAPS = 4000
"""Its blurs take time in proportion to the area of the kernel, and past this many taps cannot win."""


def cvcuda_correlation(images: Any, kernel: Any, out: Any) -> Run:
    cvcuda = importlib.import_module("cvcuda")
    lists = [cvcuda.as_images(list(arrays)) for arrays in (out, images, [kernel[..., None]] * len(images))]
    anchors = cvcuda.as_tensor(cupy.full((len(images), 2), -1, "int32"), "NC")
    return partial(cvcuda.conv2d_into, *lists, anchors)


def cvcuda_calls(job: Job, images: Any, out: Any) -> dict[str, Run]:
    cvcuda = importlib.import_module("cvcuda")
    size, reflect = (job.side, job.side), cvcuda.Border.REFLECT
    to, source = cvcuda.as_tensor(out, "NHWC"), cvcuda.as_tensor(images, "NHWC")
    if job.operation == "gaussian" and job.side**2 <= MOST_CVCUDA_TAPS:
        return {"gaussian": partial(cvcuda.gaussian_into, to, source, size, (job.value, job.value), reflect)}
    if job.operation == "box" and job.side**2 <= MOST_CVCUDA_TAPS:
        return {"averageblur": partial(cvcuda.averageblur_into, to, source, size, border=reflect)}
    if job.operation == "filter":
        return {"conv2d": cvcuda_correlation(images, cupy.asarray(job.kernel()), out)}
    if not job.rotates:
        return {}

    how = getattr(cvcuda.Interp, job.operation.upper())
    # It rotates about the origin, and this shift puts the middle back.
    shifts = [tuple(job.to_source(-angle)[:, 2]) for angle in job.angles()]
    if job.angle_each:
        lists = [cvcuda.as_images(list(arrays)) for arrays in (out, images)]
        each = cvcuda.as_tensor(cupy.asarray(job.angles()), "N"), cvcuda.as_tensor(cupy.asarray(shifts), "NC")
        return {"rotate": partial(cvcuda.rotate_into, *lists, *each, how)}
    matrix, flags = job.to_source(job.value).astype("float32"), int(how) | int(cvcuda.Interp.WARP_INVERSE_MAP)
    return {
        "rotate": partial(cvcuda.rotate_into, to, source, job.value, shifts[0], how),
        "warp_affine": partial(cvcuda.warp_affine_into, to, source, matrix, flags),
    }


def cvcuda_peers(job: Job, images: Any) -> dict[str, Run]:
    if not importlib.util.find_spec("cvcuda"):
        return {}
    out = cupy.empty_like(images)
    found: dict[str, Run] = {}
    for name, call in cvcuda_calls(job, images, out).items():
        try:
            call()
        except RuntimeError as refusal:
            print(f"    CV-CUDA {name} refuses the next job: {str(refusal).splitlines()[0]}")
        else:
            found[f"CV-CUDA {name}"] = partial(returning, out, call)
    return found


def cupy_call(job: Job, images: Any) -> Run:
    out = cupy.empty_like(images)
    if job.operation == "gaussian":
        return partial(ndimage.gaussian_filter, images, (0, job.value, job.value, 0), output=out)
    if job.operation == "box":
        return partial(ndimage.uniform_filter, images, (1, job.side, job.side, 1), output=out)
    if job.operation == "filter":
        return partial(ndimage.correlate, images, cupy.asarray(job.kernel())[None, ..., None], out, "constant")
    order = {"nearest": 0, "linear": 1, "cubic": 3}[job.operation]
    return partial(ndimage.rotate, images, job.value, (1, 2), False, out, order)


def torch_convolution(job: Job, images: Any) -> Run:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    channels, tensor = job.shape[3], torch.from_dlpack(images).permute(0, 3, 1, 2)
    weights = torch.tensor(job.kernel(), device="cuda").repeat(channels, 1, 1, 1)
    return lambda: torch.nn.functional.conv2d(tensor, weights, padding=job.side // 2, groups=channels)


def as_images(result: Any) -> Any:
    """A peer's result as CuPy's, with its channels last."""
    return cupy.from_dlpack(result.permute(0, 2, 3, 1)) if isinstance(result, torch.Tensor) else result


def peers(job: Job, images: Any) -> dict[str, Run]:
    found = cvcuda_peers(job, images)
    if not job.angle_each:
        found["CuPy ndimage"] = cupy_call(job, images)
    if job.operation == "gaussian" and importlib.util.find_spec("cucim"):
        gaussian, sigma = importlib.import_module("cucim.skimage.filters").gaussian, (0, job.value, job.value, 0)
        found["cuCIM gaussian"] = partial(gaussian, images, sigma=sigma, mode="reflect", preserve_range=True)
    if job.operation == "filter" and job.dtype == "float32":
        found["PyTorch conv2d"] = torch_convolution(job, images)
    return found
