"""Runs jobs of trackpy, photutils and scikit-image with SciPy's `ndimage`, and again with `halokit.compat`'s.

It prints each whole job's gain, and then what the stand-ins cost on tiny arrays. It fails if results differ.
"""

import importlib
import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from peers.compat import CALLS, arguments_for

from halokit.compat import ndimage

SCIPY = importlib.import_module("scipy.ndimage")


def spots(side: int, count: int, sigma: float) -> Any:
    """Bright ones, on noise."""
    random, points = np.random.default_rng(1), np.zeros((side, side))
    points[tuple(random.integers(side, size=(2, count)))] = random.uniform(300, 900, count) * sigma**2
    return SCIPY.gaussian_filter(points, sigma) + random.normal(20, 2, points.shape)


def swap_imports(package: str) -> None:
    """As if each of its modules had imported from halokit.compat."""
    ours = {id(SCIPY): ndimage} | {id(getattr(SCIPY, name)): getattr(ndimage, name) for name in SCIPY.__all__}
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == package:
            vars(module).update({key: ours[id(value)] for key, value in vars(module).items() if id(value) in ours})


def seconds(run: Callable[[], Any], number: int = 1) -> float:
    return min(timeit.repeat(run, number=number, repeat=5)) / number


def main() -> None:
    trackpy, detection, feature = map(importlib.import_module, ["trackpy", "photutils.detection", "skimage.feature"])
    frame, sky, cells = (
        spots(2048, 1000, 2).clip(0, 255).astype("u1"),
        spots(2048, 1000, 1.5) - 20,
        spots(1024, 300, 4) / 255,
    )
    jobs: dict[str, Callable[[], Any]] = {
        "trackpy": lambda: trackpy.locate(frame, 11, minmass=500).to_numpy(),
        "photutils": lambda: np.array(detection.DAOStarFinder(10, 3.5)(sky).as_array().tolist()),
        "skimage": lambda: feature.blob_log(cells, 2, 8, 7, 0.05),
    }
    for package, job in jobs.items():
        expected, before = job(), seconds(job)
        swap_imports(package)
        found, after = job(), seconds(job)
        # trackpy truncates to bytes, where a last bit can move a pixel by one count.
        np.testing.assert_allclose(found, expected, rtol=1 / 250, atol=1e-9)
        equal = np.isclose(found, expected, 1e-9, 1e-9, equal_nan=True).all(1).sum()
        print(
            f"{package}: {before:.3f} s, then {after:.3f} s: {before / after:.2f}x; {equal} of {len(found)} are equal"
        )

    tiny, added = np.ones((8, 8), "float32"), {}
    for name in CALLS:
        ours, theirs = (partial(getattr(module, name), *arguments_for(name, tiny)) for module in (ndimage, SCIPY))
        # Short runs by turns, since a machine's speed drifts.
        slower, quicker = np.min([(seconds(ours, 4), seconds(theirs, 4)) for _ in range(40)], 0)
        added[name] = slower - quicker
    usual, most = np.percentile([*added.values()], [50, 100]) * 1e6
    print(f"On 8x8, a stand-in takes {usual:.1f} µs more, and at most {most:.1f}.")


if __name__ == "__main__":
    main()
