"""Seven pipelines. Run as a script, this draws a picture of each.

Example: python apps/examples/pipelines.py pictures.jpg
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

import halokit as hk


@hk.pipeline
def difference_of_gaussians(image: Any) -> Any:
    return hk.gaussian(image, 1) - hk.gaussian(image, 2)


@hk.pipeline
def ssim_map(a: Any, b: Any, peak: float = 1.0) -> Any:
    """The structural similarity of Wang, Bovik, Sheikh and Simoncelli (2004), at each pixel."""
    mean_a, mean_b, aa, bb, ab = (hk.gaussian(image, 1.25) for image in (a, b, a * a, b * b, a * b))
    product, squares = mean_a * mean_b, mean_a**2 + mean_b**2
    c1, c2 = (0.01 * peak) ** 2, (0.03 * peak) ** 2
    return (2 * product + c1) * (2 * (ab - product) + c2) / ((squares + c1) * (aa + bb - squares + c2))


@hk.pipeline
def unsharp(image: Any, amount: float) -> Any:
    detail = image - hk.gaussian(image, 2)
    return np.clip(np.rint(image + amount * detail), 0, 255).astype(np.uint8)


def gradient(image: Any) -> tuple[Any, Any]:
    return hk.convolve(image, "sobel-x", border="reflect"), hk.convolve(image, "sobel-y", border="reflect")


@hk.pipeline
def sobel_magnitude(image: Any) -> Any:
    return np.hypot(*gradient(image))


@hk.pipeline
def harris(image: Any, k: float = 0.04) -> Any:
    """The corner response of Harris and Stephens (1988)."""
    dx, dy = gradient(image)
    xx, xy, yy = (hk.gaussian(product, 1) for product in (dx * dx, dx * dy, dy * dy))
    return xx * yy - xy**2 - k * (xx + yy) ** 2


@hk.pipeline
def perona_malik(image: Any, contrast: float, steps: int) -> Any:
    """Diffusion that stops at edges above `contrast` (Perona and Malik, 1990)."""

    def step(u: Any) -> Any:
        slopes = [hk.shift(u, offset, border="nearest") - u for offset in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        flows = [slope * np.exp(slope**2 * (-1 / contrast**2)) for slope in slopes]
        return u + 0.2 * (flows[0] + flows[1] + flows[2] + flows[3])

    return hk.repeat(step, image, steps)


@hk.pipeline
def gray_scott(u: Any, v: Any, feed: float, kill: float, steps: int) -> Any:
    """Two chemicals that react and diffuse on a torus, with the rates of Pearson (1993)."""

    def laplacian(field: Any) -> Any:
        return hk.convolve(field, "laplacian", border="wrap")

    def step(u: Any, v: Any) -> Any:
        reaction = u * v * v
        return u + 0.2 * laplacian(u) - reaction + feed * (1 - u), v + 0.1 * laplacian(v) + reaction - (feed + kill) * v

    return hk.repeat(step, (u, v), steps)


def draw(path: str) -> None:
    from matplotlib import pyplot

    photo = pyplot.imread(Path(__file__).parents[1] / "samples" / "camera.png")
    noisy = photo + 0.05 * np.random.default_rng(0).standard_normal(photo.shape, np.float32)
    seeds = (hk.gaussian(noisy - photo, 4) > 0.007).astype(np.float32)
    pictures = {
        "the photograph": photo,
        "difference of Gaussians": difference_of_gaussians(photo),
        "SSIM against a noisy copy": ssim_map(photo, noisy),
        "unsharp mask": unsharp(np.rint(photo * 255).astype(np.uint8), 1.5),
        "Sobel magnitude": sobel_magnitude(photo),
        "Harris response": np.cbrt(harris(photo)),
        "Perona-Malik on the noisy copy": perona_malik(noisy, 0.1, 30),
        "Gray-Scott": gray_scott(1 - seeds / 2, seeds / 4, 0.035, 0.06, 3000)[1],
    }
    figure, panels = pyplot.subplots(2, 4, figsize=(12, 6.6), layout="constrained")
    for panel, (title, picture) in zip(panels.flat, pictures.items(), strict=True):
        panel.imshow(picture, cmap="gray")
        panel.set_title(title)
        panel.set_axis_off()
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    draw(sys.argv[1])
