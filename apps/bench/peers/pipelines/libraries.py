"""The peers that do a job by calling their own functions: OpenCV and cuCIM."""

import importlib
import math
from typing import Any

import numpy as np

from peers.pipelines.jobs import AMOUNT, CONTRAST, FEED, HARRIS_K, KILL, STEPS, Job
from peers.rows import Machine, Run, opencv


class OpenCv:
    """Every call writes to an array that is there already."""

    def __init__(self, like: Any) -> None:
        self.cv = opencv()
        self.work = [np.empty_like(like) for _ in range(6)]

    def blur(self, image: Any, sigma: float, out: Any) -> Any:
        side = 2 * int(4 * sigma + 0.5) + 1
        return self.cv.GaussianBlur(image, (side, side), sigma, out)

    def gradient(self, image: Any) -> list[Any]:
        return [self.cv.Sobel(image, -1, 1 - axis, axis, self.work[axis]) for axis in (0, 1)]

    def dog(self, image: Any) -> Any:
        return self.cv.subtract(self.blur(image, 1, self.work[0]), self.blur(image, 2, self.work[1]), self.work[0])

    def ssim(self, a: Any, b: Any) -> Any:
        cv, (mean_a, mean_b, squares, ab, spare, product) = self.cv, self.work
        self.blur(a, 1.25, mean_a)
        self.blur(b, 1.25, mean_b)
        self.blur(cv.accumulateSquare(b, cv.multiply(a, a, spare)), 1.25, squares)
        self.blur(cv.multiply(a, b, spare), 1.25, ab)
        cv.multiply(mean_a, mean_b, product)
        means = cv.accumulateSquare(mean_b, cv.multiply(mean_a, mean_a, mean_a))
        top = cv.multiply(
            cv.addWeighted(ab, 2, product, -2, 9e-4, ab), cv.addWeighted(product, 2, product, 0, 1e-4, product), ab
        )
        bottom = cv.multiply(cv.addWeighted(squares, 1, means, -1, 9e-4, squares), cv.add(means, 1e-4, means), squares)
        return cv.divide(top, bottom, top)

    def unsharp(self, image: Any) -> Any:
        return self.cv.addWeighted(image, 1 + AMOUNT, self.blur(image, 2, self.work[0]), -AMOUNT, 0, self.work[0])

    def sobel(self, image: Any) -> Any:
        return self.cv.magnitude(*self.gradient(image), self.work[2])

    def harris(self, image: Any) -> Any:
        cv, (dx, dy), (xx, xy, yy, spare) = self.cv, self.gradient(image), self.work[2:]
        for first, second, out in ((dx, dx, xx), (dx, dy, xy), (dy, dy, yy)):
            self.blur(cv.multiply(first, second, spare), 1, out)
        determinant = cv.subtract(cv.multiply(xx, yy, dx), cv.multiply(xy, xy, xy), dx)
        return cv.scaleAdd(cv.multiply(cv.add(xx, yy, xx), xx, xx), -HARRIS_K, determinant, dx)

    def perona_malik(self, image: Any) -> Any:
        cv, (u, spare, *flows) = self.cv, self.work[:4]
        np.copyto(u, image)
        for _ in range(STEPS):
            # What flows into a pixel flows out of its neighbour, so two directions serve for four.
            for flow, kernel in zip(
                flows, (np.array([[0, -1, 1]], "f4"), np.array([[0], [-1], [1]], "f4")), strict=True
            ):
                cv.filter2D(u, -1, kernel, flow)
                cv.multiply(flow, cv.exp(cv.multiply(flow, flow, spare, -1 / CONTRAST**2), spare), flow)
            for flow, kernel in zip(
                flows, (np.array([[-1, 1, 0]], "f4"), np.array([[-1], [1], [0]], "f4")), strict=True
            ):
                cv.scaleAdd(cv.filter2D(flow, -1, kernel, spare), 0.2, u, u)
        return u

    def gray_scott(self, *fields: Any) -> Any:
        cv, (u, v, reaction, spare) = self.cv, self.work[:4]
        np.copyto(u, fields[0])
        np.copyto(v, fields[1])
        laplacian, same = np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]]), np.diag([0, 1, 0])
        for _ in range(STEPS):
            cv.multiply(cv.multiply(u, v, reaction), v, reaction)
            cv.subtract(cv.filter2D(u, -1, 0.2 * laplacian + (1 - FEED) * same, spare, delta=FEED), reaction, u)
            cv.add(cv.filter2D(v, -1, 0.1 * laplacian + (1 - FEED - KILL) * same, spare), reaction, v)
        return u


def opencv_peers(job: Job, images: list[Any], _machine: Machine) -> dict[str, Run]:
    function = getattr(OpenCv(images[0]), job.name.replace("-", "_"))
    return {"OpenCV": lambda: function(*images)}


def cucim_peers(job: Job, images: list[Any], _machine: Machine) -> dict[str, Run]:
    """It has no diffusion, and its SSIM has other taps."""
    filters, feature = (importlib.import_module(f"cucim.skimage.{name}") for name in ("filters", "feature"))
    image = images[0]
    runs: dict[str, Run] = {
        "dog": lambda: filters.difference_of_gaussians(image, 1, 2),
        "unsharp": lambda: filters.unsharp_mask(image, 2, AMOUNT, channel_axis=2) * 255,
        "sobel": lambda: filters.sobel(image) * math.sqrt(32),
        "harris": lambda: feature.corner_harris(image, k=HARRIS_K),
    }
    return {"cuCIM": runs[job.name]} if job.name in runs else {}
