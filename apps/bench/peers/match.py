"""Template matching: the best score of a frame for each tracking set, and one whole map."""

import importlib.util
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import halokit as hk
from peers.rows import Comparison, Machine, Row, Run, Target, opencv

# Templates, their rows and columns, and the search in rows and columns.
SETS = [
    (12, 53, 54, 18, 9),
    (13, 23, 21, 11, 5),
    (10, 76, 45, 9, 4),
    (11, 156, 116, 9, 3),
    (12, 86, 78, 11, 6),
    (14, 141, 107, 9, 2),
]


def cpu_trackers(region: Any, templates: Any) -> dict[str, Run]:
    cv2, cores = opencv(), len(os.sched_getaffinity(0))
    pool = ThreadPoolExecutor(cores)

    def best_of(image: Any, patterns: Any) -> float:
        return max(float(cv2.minMaxLoc(cv2.matchTemplate(image, one, cv2.TM_CCOEFF_NORMED))[1]) for one in patterns)

    def on_threads(image: Any, patterns: Any) -> float:
        shares = np.array_split(patterns, min(cores, len(patterns)))
        return max(pool.map(partial(best_of, image), shares))

    return {
        f"OpenCV matchTemplate, {dtype}, {name}": partial(way, region.astype(dtype), templates.astype(dtype))
        for name, way in [("templates on threads", on_threads), ("in turn", best_of)]
        for dtype in ["uint8", "float32"]
    }


def gpu_trackers(region: Any, templates: Any) -> dict[str, Run]:
    import torch

    image, patterns = (torch.from_numpy(array.astype("float32")).cuda() for array in (region, templates))
    rows, columns = templates.shape[1:]
    patterns -= patterns.mean((1, 2), keepdim=True)
    patterns /= patterns.square().sum((1, 2), keepdim=True).sqrt()
    size = [1 << (side - 1).bit_length() for side in region.shape]
    # A box among the templates gives the window sums in the same transforms.
    spectra = torch.fft.rfft2(torch.cat([patterns, torch.ones_like(patterns[:1])]), size).conj().resolve_conj()
    valid = (..., slice(region.shape[0] - rows + 1), slice(region.shape[1] - columns + 1))

    def by_fft() -> Any:
        centred = image - image.mean()
        sums = torch.fft.irfft2(torch.fft.rfft2(centred, size) * spectra, size)[valid]
        squares = torch.fft.irfft2(torch.fft.rfft2(centred.square(), size) * spectra[-1], size)[valid]
        scores = sums[:-1] * (squares - sums[-1].square() / (rows * columns)).rsqrt()
        return scores.flatten().max(0).values

    return {"PyTorch FFT": by_fft}


def tracking(machine: Machine, count: int, rows: int, columns: int, dy: int, dx: int) -> Comparison:
    random = np.random.default_rng(1)
    frame = random.integers(0, 256, (768, 1024), np.uint8)
    region = frame[300 - dy : 300 + rows + dy, 400 - dx : 400 + columns + dx]
    noise = random.integers(0, 128, (count, rows, columns), np.uint8)
    templates = frame[301 : 301 + rows, 399 : 399 + columns] // 2 + noise

    center = (400 + (columns - 1) / 2, 300 + (rows - 1) / 2)
    tracker = hk.Tracker(templates, center, (dx, dy), device=machine.device)
    return Comparison(
        f"{count} of {columns}x{rows}, ±{dx}, ±{dy}",
        lambda: tracker.update(frame).score,
        (gpu_trackers if machine.on_gpu else cpu_trackers)(region, templates),
        region.nbytes,
        flops=2 * templates.size * (2 * dy + 1) * (2 * dx + 1),
        tolerance=1e-4,
        compared=lambda score: np.float32(float(score)),
    )


def whole_map(machine: Machine, dtype: str) -> Comparison:
    cv2 = opencv()
    image = machine.random((2048, 2048), dtype)
    pattern = image[700:764, 900:964].copy()
    out, theirs = np.empty((2, 1985, 1985), np.float32)
    ours = partial(hk.match, image, pattern, out=out, device=machine.device)
    peer = partial(cv2.matchTemplate, image, pattern, cv2.TM_CCOEFF_NORMED, theirs)
    return Comparison("2048²", ours, {"OpenCV matchTemplate": peer}, image.nbytes + out.nbytes, tolerance=1e-4)


def dense_map(machine: Machine, shape: tuple[int, int], side: int) -> Comparison:
    image = machine.random(shape, "float32")
    pattern = image[700 : 700 + side, 900 : 900 + side].copy()
    out = machine.xp.empty([extent - side + 1 for extent in shape], "float32")
    peers: dict[str, Run] = {}
    if importlib.util.find_spec("cucim"):
        peers["cuCIM"] = partial(importlib.import_module("cucim.skimage.feature").match_template, image, pattern)
    ours = partial(hk.match, image, pattern, out=out, device=machine.device)
    return Comparison(f"{shape} float32", ours, peers, image.nbytes + out.nbytes, tolerance=1e-2)


def rows(machine: Machine) -> list[Row]:
    # On the CPU, the geometric mean of the six ratios must also reach 3.
    required, goal = (Target(8), Target(20)) if machine.on_gpu else (Target(1.5), Target(10))
    sets = [Row(f"track-{i + 1}", partial(tracking, machine, *sizes), required, goal) for i, sizes in enumerate(SETS)]
    if machine.on_gpu:
        return sets + [
            Row(f"match-{side}x{side}", partial(dense_map, machine, shape, side), Target(8), Target(15))
            for shape, side in [((1080, 1920), 48), ((2160, 3840), 16)]
        ]
    types = ["uint8", "float32"]
    return sets + [Row(f"match-64x64-{one}", partial(whole_map, machine, one), Target(2), Target(4)) for one in types]
