"""An everyday job: one operation on a batch of images, (images, rows, columns, channels)."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Operation = Literal["gaussian", "box", "filter", "sobel", "nearest", "linear", "cubic", "quarter"]


@dataclass(frozen=True)
class Job:
    operation: Operation
    value: float
    """Sigma, the side of the box or the kernel, or the angle."""
    shape: tuple[int, int, int, int]
    dtype: str
    out_dtype: str | None = None
    """If it is not `dtype`."""
    angle_each: bool = False

    @property
    def rotates(self) -> bool:
        return self.operation in {"nearest", "linear", "cubic"}

    @property
    def out_shape(self) -> tuple[int, int, int, int]:
        images, rows, columns, channels = self.shape
        return (images, columns, rows, channels) if self.operation == "quarter" else self.shape

    @property
    def side(self) -> int:
        """Of the kernel."""
        return 2 * int(4 * self.value + 0.5) + 1 if self.operation == "gaussian" else int(self.value)

    def kernel(self) -> Any:
        taps = np.random.default_rng(self.side).random((self.side, self.side), "float32")
        return taps / taps.sum()

    def angles(self) -> Any:
        images = self.shape[0]
        return self.value + (np.arange(images) * 360 / images if self.angle_each else np.zeros(images))

    def to_source(self, angle: float) -> Any:
        """From a pixel of the output to its place in the image."""
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x, y = (self.shape[2] - 1) / 2, (self.shape[1] - 1) / 2
        return np.array([[cos, -sin, x - cos * x + sin * y], [sin, cos, y - sin * x - cos * y]])

    def __str__(self) -> str:
        images, rows, columns, channels = self.shape
        size = f"{columns}x{rows}" + (f"x{channels}" if channels > 1 else "")
        types = self.dtype + (f" to {self.out_dtype}" if self.out_dtype else "")
        return f"{self.operation} {self.value:g}, {f'{images} of ' if images > 1 else ''}{size} {types}"


def random_jobs(count: int, seed: int, most_samples: int) -> list[Job]:
    """From 64² to 4K, with 1 to 4 channels, in batches of 1 to 1000."""
    rng = np.random.default_rng(seed)

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    def draw() -> Job:
        columns = round(between(64, 3840))
        rows = int(np.clip(round(columns * rng.uniform(0.55, 1)), 64, 2160))
        channels = int(rng.integers(1, 5))
        most_images = min(1000, most_samples / (rows * columns * channels))
        images = 1 if most_images < 2 or rng.random() < 0.3 else round(between(1, most_images))
        interpolations: list[Operation] = ["nearest", "linear", "linear", "cubic"]
        choices: list[tuple[Operation, float]] = [
            ("gaussian", round(between(0.5, 6), 1)),
            ("box", 2 * round(between(1, 30)) + 1),
            ("filter", int(rng.choice([3, 5, 7, 9]))),
            (interpolations[rng.integers(4)], round(rng.uniform(-180, 180), 1)),
        ]
        dtype = str(rng.choice(["uint8", "uint16", "float32"]))
        return Job(*choices[rng.integers(4)], (images, rows, columns, channels), dtype)

    return [draw() for _ in range(count)]
