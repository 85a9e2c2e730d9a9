"""OpenCV's own function for each job. It has no batches, so it loops over them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from peers.everyday.jobs import Job
from peers.rows import Run, opencv


def function_for(job: Job) -> tuple[str, Callable[[Any, Any, Any], Any]]:
    """Its name, and a call on an image, its output and its matrix."""
    cv2 = opencv()
    size, border = (job.side, job.side), cv2.BORDER_REFLECT
    if job.operation == "gaussian":
        return "GaussianBlur", lambda image, out, _: cv2.GaussianBlur(image, size, job.value, out, borderType=border)
    if job.operation == "box":
        return "blur", lambda image, out, _: cv2.blur(image, size, out, borderType=border)
    if job.operation == "filter":
        kernel = job.kernel()
        return "filter2D", lambda image, out, _: cv2.filter2D(image, -1, kernel, out, borderType=cv2.BORDER_CONSTANT)
    if job.operation == "sobel":
        depth = cv2.CV_16S if job.out_dtype == "int16" else cv2.CV_32F
        return "Sobel", lambda image, out, _: cv2.Sobel(image, depth, 1, 0, out, borderType=border)
    if job.operation == "quarter":
        return "rotate", lambda image, out, _: cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE, out)
    flags, size = getattr(cv2, f"INTER_{job.operation.upper()}") | cv2.WARP_INVERSE_MAP, (job.shape[2], job.shape[1])
    return "warpAffine", lambda image, out, matrix: cv2.warpAffine(image, matrix, size, out, flags)


def peers(job: Job, images: Any) -> dict[str, Run]:
    name, function = function_for(job)
    outs = np.empty(job.out_shape, job.out_dtype or job.dtype)
    calls = list(zip(images, outs, map(job.to_source, job.angles()), strict=True))

    def run() -> Any:
        for call in calls:
            function(*call)
        return outs

    return {f"OpenCV {name}": run}
