"""Writes a breathing phantom with known motion: frames.npy, 12 templates, templates.csv and truth.csv.

A tumour moves by 8 pixels each way and changes its width by a third, amid vessels that move with it, behind ribs
that do not. The frames have noise and drifting brightness. The templates are cut at one fixed place from an earlier
breath, so the tumour lies elsewhere in each. Search around 96,96.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SIDE, FRAMES, PHASES, FRAMES_PER_BREATH = 192, 60, 12, 23.7
CORNER, TEMPLATE_SIDE = 68, 56
# Each is x, y, sigma and height, relative to the tumour.
LOBES = [(0, 0, 6, 420), (6, -4, 3, 200), (-5, 5, 2.5, 170), (13, 7, 2, 150), (-12, -9, 2.2, 160), (3, 13, 1.8, 130)]


def target(phase: float) -> tuple[float, float]:
    return 96 + 3 * np.sin(2 * np.pi * phase), 96 - 8 * np.cos(2 * np.pi * phase)


def frame(phase: float, gain: float, offset: float, random: np.random.Generator) -> NDArray[np.uint16]:
    y, x = np.mgrid[:SIDE, :SIDE]
    centre_x, centre_y = target(phase)
    width = 1 + np.cos(2 * np.pi * phase) / 7
    dx, dy = (x - centre_x) / width, (y - centre_y) * width
    tumour = sum(h * np.exp(-((dx - lx) ** 2 + (dy - ly) ** 2) / (2 * s * s)) for lx, ly, s, h in LOBES)
    ribs = 25 * np.sin((y + 0.3 * x) / 7)
    image: NDArray[np.float64] = gain * (tumour + ribs) + 2000 + offset + random.normal(0, 20, x.shape)
    return image.round().astype(np.uint16)


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(8)
    listed = ["file,x,y"]
    for i in range(PHASES):
        cut = slice(CORNER, CORNER + TEMPLATE_SIDE)
        np.save(folder / f"phase-{i}.npy", frame(i / PHASES, 1, 0, random)[cut, cut])
        x, y = target(i / PHASES)
        listed.append(f"phase-{i}.npy,{x - CORNER:.4f},{y - CORNER:.4f}")
    (folder / "templates.csv").write_text("\n".join(listed) + "\n")

    phases = [i / FRAMES_PER_BREATH for i in range(FRAMES)]
    frames = [frame(phase, 1 + 0.3 * np.sin(phase), 400 * phase, random) for phase in phases]
    np.save(folder / "frames.npy", np.stack(frames))
    np.savetxt(folder / "truth.csv", [target(phase) for phase in phases], "%.4f", ",", header="x,y", comments="")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
