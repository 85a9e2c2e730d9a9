"""The jobs as array code, for the compilers that fuse such code."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from peers.pipelines.jobs import AMOUNT, CONTRAST, FEED, HARRIS_K, KILL


def gaussian_taps(sigma: float) -> list[float]:
    radius = int(4 * sigma + 0.5)
    taps = [math.exp(-0.5 * (x / sigma) ** 2) for x in range(-radius, radius + 1)]
    return [tap / sum(taps) for tap in taps]


@dataclass(frozen=True)
class Formulas:
    """Each method does one job, or one step of it."""

    xp: Any
    pad: Callable[[Any, int], Any]
    """Extends the first two axes."""
    cast: Callable[[Any, Any], Any]
    separable: Callable[[Any, list[float]], Any] | None = None
    """A library's own filter for a padded image, in place of sums of slices."""

    def blur(self, image: Any, sigma: float) -> Any:
        taps = gaussian_taps(sigma)
        padded, (rows, columns) = self.pad(image, len(taps) // 2), image.shape[:2]
        if self.separable is not None:
            return self.separable(padded, taps)
        down: Any = sum(tap * padded[j : j + rows] for j, tap in enumerate(taps))
        return sum(tap * down[:, i : i + columns] for i, tap in enumerate(taps))

    def gradient(self, image: Any) -> tuple[Any, Any]:
        p = self.pad(image, 1)
        across, down = p[:, 2:] - p[:, :-2], p[2:] - p[:-2]
        return across[:-2] + 2 * across[1:-1] + across[2:], down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]

    def dog(self, image: Any) -> Any:
        return self.blur(image, 1) - self.blur(image, 2)

    def ssim(self, a: Any, b: Any) -> Any:
        mean_a, mean_b, aa, bb, ab = [self.blur(image, 1.25) for image in (a, b, a * a, b * b, a * b)]
        product, squares = mean_a * mean_b, mean_a * mean_a + mean_b * mean_b
        return (2 * product + 1e-4) * (2 * (ab - product) + 9e-4) / ((squares + 1e-4) * (aa + bb - squares + 9e-4))

    def unsharp(self, image: Any) -> Any:
        real = self.cast(image, self.xp.float32)
        return self.cast(
            self.xp.clip(self.xp.round(real + AMOUNT * (real - self.blur(real, 2))), 0, 255), self.xp.uint8
        )

    def sobel(self, image: Any) -> Any:
        dx, dy = self.gradient(image)
        return self.xp.sqrt(dx * dx + dy * dy)

    def harris(self, image: Any) -> Any:
        dx, dy = self.gradient(image)
        xx, xy, yy = [self.blur(product, 1) for product in (dx * dx, dx * dy, dy * dy)]
        return xx * yy - xy * xy - HARRIS_K * (xx + yy) ** 2

    def perona_malik(self, u: Any) -> tuple[Any]:
        p = self.pad(u, 1)
        slopes = [p[1:-1, :-2] - u, p[1:-1, 2:] - u, p[:-2, 1:-1] - u, p[2:, 1:-1] - u]
        return (u + 0.2 * sum(slope * self.xp.exp(slope * slope * (-1 / CONTRAST**2)) for slope in slopes),)

    def gray_scott(self, u: Any, v: Any) -> tuple[Any, Any]:
        def laplacian(field: Any) -> Any:
            p = self.pad(field, 1)
            return p[1:-1, :-2] + p[1:-1, 2:] + p[:-2, 1:-1] + p[2:, 1:-1] - 4 * field

        reaction = u * v * v
        return u + 0.2 * laplacian(u) - reaction + FEED * (1 - u), v + 0.1 * laplacian(v) + reaction - (FEED + KILL) * v

    def job(self, name: str) -> Any:
        return getattr(self, name.replace("-", "_"))
