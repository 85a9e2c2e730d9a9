"""What each pipeline is raced on."""

import runpy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peers.rows import Machine

EXAMPLES = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "pipelines.py"))

STEPS = 100
AMOUNT, HARRIS_K, CONTRAST, FEED, KILL = 1.5, 0.04, 0.3, 0.035, 0.06


@dataclass(frozen=True)
class Job:
    name: str
    example: str
    shape: tuple[int, ...]
    inputs: int = 1
    numbers: tuple[float, ...] = ()
    on_gpu: tuple[float, float] = (2, 5)
    """The required ratio, and the goal."""

    @property
    def pipeline(self) -> Any:
        return EXAMPLES[self.example]

    @property
    def repeats(self) -> bool:
        return STEPS in self.numbers

    def images(self, machine: Machine) -> list[Any]:
        dtype = "uint8" if len(self.shape) == 3 else "float32"
        images = [machine.random(self.shape, dtype, seed) for seed in range(self.inputs)]
        return [images[0], images[1] / 4] if self.name == "gray-scott" else images

    def describe(self) -> str:
        rows, columns, *channels = self.shape
        return f"{columns}x{rows}{'x3 uint8' if channels else ' float32'}{f', {STEPS} steps' * self.repeats}"


JOBS = [
    Job("dog", "difference_of_gaussians", (4000, 6000), on_gpu=(3, 6)),
    Job("ssim", "ssim_map", (4000, 6000), inputs=2, on_gpu=(2.5, 5)),
    Job("unsharp", "unsharp", (2160, 3840, 3), numbers=(AMOUNT,)),
    Job("sobel", "sobel_magnitude", (4096, 4096)),
    Job("harris", "harris", (4096, 4096), numbers=(HARRIS_K,)),
    Job("perona-malik", "perona_malik", (4096, 4096), numbers=(CONTRAST, STEPS)),
    Job("gray-scott", "gray_scott", (4096, 4096), inputs=2, numbers=(FEED, KILL, STEPS)),
]
