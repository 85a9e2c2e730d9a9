"""Writes a noisy 16-bit stack of blurred beads, its PSF, and where the beads are.

Example: python apps/samples/beads.py folder
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

SHAPE = (40, 160, 160)


def blur_around(shape: tuple[int, ...], middle: Any) -> Any:
    """Longer along z, and with a halo, as in a microscope."""
    z, y, x = (axis - at for axis, at in zip(np.indices(shape, sparse=True), middle, strict=True))
    distance = (z / 3) ** 2 + (y / 2) ** 2 + (x / 2) ** 2
    return np.exp(-distance / 2) + 0.1 * np.exp(-distance / 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)

    rng = np.random.default_rng(0)
    cells = np.array([(20, y, x) for y in range(20, 160, 30) for x in range(20, 150, 30)])
    beads = cells + rng.uniform(-1, 1, cells.shape) * (7, 6, 6)
    # The blur melts each of these with its neighbour.
    beads = np.concatenate([beads, beads[::5] + np.array([0, 3, 3.3])])
    light: Any = 20 + sum(3000 * blur_around(SHAPE, bead) for bead in beads)
    np.save(folder / "stack.npy", np.asarray(rng.poisson(light), np.uint16))
    np.save(folder / "psf.npy", blur_around((31, 23, 23), (15, 11, 11)))
    np.savetxt(folder / "beads.csv", beads[:, ::-1], "%.3f", ",", header="x,y,z", comments="")


if __name__ == "__main__":
    main()
