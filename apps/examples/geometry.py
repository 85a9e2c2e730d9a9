"""Stabilises a sequence and undistorts a photograph. Run as a script, this draws a picture of each.

Example: python apps/examples/geometry.py folder
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

import halokit as hk


def stabilise(frames: Any) -> tuple[Any, Any]:
    """The frames, moved back onto the first, and the (x, y) by which each had drifted."""
    found = hk.register(frames)
    drifts = np.stack([found.x, found.y], -1)
    return hk.shift(frames, -drifts, "cubic", "nearest", axes=(1, 2)), drifts


def undistort(photo: Any, focal_length: float, k1: float) -> Any:
    """For a lens that shows a point at the radius r, in focal lengths from the middle, at r (1 + k1 r²)."""
    y, x = np.indices(photo.shape[:2], np.float32)
    middle_x, middle_y = x.mean(), y.mean()
    scale = 1 + k1 * ((x - middle_x) ** 2 + (y - middle_y) ** 2) / focal_length**2
    return hk.remap(photo, middle_x + scale * (x - middle_x), middle_y + scale * (y - middle_y), interpolation="cubic")


def shaken(photo: Any, drifts: Any) -> Any:
    """Noisy frames of the middle of the photograph."""
    frames = hk.shift(np.broadcast_to(photo, (len(drifts), *photo.shape)), drifts, "spline5", axes=(1, 2))
    return np.random.default_rng(0).normal(frames[:, 60:316, 130:386], 0.05).astype(np.float32)


def through_lens(photo: Any, focal_length: float, k1: float) -> Any:
    """What the lens of `undistort` would show of the photograph."""
    middle = (np.array(photo.shape)[:, None, None] - 1) / 2
    shown = true = (np.indices(photo.shape) - middle) / focal_length
    for _ in range(20):
        true = shown / (1 + k1 * (true**2).sum(0))
    y, x = middle + focal_length * true
    return hk.remap(photo, x, y, interpolation="spline3")


def draw(folder: Path) -> None:
    from matplotlib import pyplot

    photo = pyplot.imread(Path(__file__).parents[1] / "samples" / "camera.png")
    frames = shaken(photo, np.random.default_rng(1).normal(0, 3, (50, 2)))
    ruled = np.where((np.indices(photo.shape) % 64 // 2 == 16).any(0), 1, photo)
    bent = through_lens(ruled, 512, -0.25)
    sheets = {
        "stabilised.jpg": {
            "one frame": frames[0],
            "the mean of 50": frames.mean(0),
            "the mean, stabilised": stabilise(frames)[0].mean(0),
        },
        "undistorted.jpg": {"through a wide lens": bent, "undistorted": undistort(bent, 512, -0.25)},
    }
    for name, pictures in sheets.items():
        figure, panels = pyplot.subplots(1, len(pictures), figsize=(3 * len(pictures), 3.3), layout="constrained")
        for panel, (title, picture) in zip(panels, pictures.items(), strict=True):
            panel.imshow(picture, cmap="gray", vmin=0, vmax=1)
            panel.set_title(title)
            panel.set_axis_off()
        figure.savefig(folder / name, dpi=100)


if __name__ == "__main__":
    draw(Path(sys.argv[1]))
