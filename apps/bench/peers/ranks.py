"""Medians and maxima, against OpenCV and SciPy, or CuPy and, if it is installed, CV-CUDA."""

import importlib
import importlib.util
from functools import partial
from typing import Any

import numpy as np

import halokit as hk
from peers.rows import Comparison, Machine, Row, Run, Target, as_tensor, opencv
from peers.volumes import scipy_of

UHD, HD, SMALL, VOLUME = (2160, 3840), (1080, 1920), (512, 512), (40, 200, 250)

ROWS: list[tuple[str, str, Any, tuple[int, ...], str, tuple[float, ...]]] = [
    # The last are the ratios that are required and those that are the goal: on a GPU, and on a CPU.
    ("median-3", "median", 3, UHD, "uint16", (2, 5, 1.2, 3)),
    ("median-5", "median", 5, UHD, "float32", (2, 5, 1.2, 3)),
    ("maximum-15", "maximum", 15, UHD, "uint16", (4, 12, 1.5, 4)),
    ("maximum-51", "maximum", 51, UHD, "float32", (4, 12, 1.5, 4)),
    ("also-median-3-colour", "median", 3, (*HD, 3), "uint8", ()),
    ("also-median-5-colour", "median", 5, (*HD, 3), "uint8", ()),
    ("also-median-7", "median", 7, HD, "uint8", ()),
    ("also-median-15", "median", 15, SMALL, "float32", ()),
    ("also-median-31", "median", 31, SMALL, "uint16", ()),
    ("also-median-31-uint8", "median", 31, SMALL, "uint8", ()),
    ("also-median-line", "median", (1, 201), SMALL, "float64", ()),
    ("also-median-signal", "median", (1001,), (1_000_000,), "float64", ()),
    ("also-median-volume", "median", (3, 3, 3), VOLUME, "uint16", ()),
    ("also-maximum-3-colour", "maximum", 3, (*HD, 3), "uint8", ()),
    ("also-maximum-5", "maximum", 5, UHD, "float32", ()),
    ("also-maximum-301", "maximum", 301, UHD, "float32", ()),
    ("also-maximum-volume", "maximum", (9, 9, 9), VOLUME, "float32", ()),
]


def opencv_peers(name: str, side: int, image: Any) -> dict[str, Run]:
    cv2, out = opencv(), np.empty_like(image)
    if name == "maximum":
        return {"OpenCV": partial(cv2.dilate, image, np.ones((side, side), np.uint8), out)}
    return {"OpenCV": partial(cv2.medianBlur, image, side, out)} if side <= 5 or image.dtype == "uint8" else {}


def cvcuda_peers(name: str, side: int, image: Any, out: Any) -> dict[str, Run]:
    cvcuda = importlib.import_module("cvcuda")
    tensors = as_tensor(out), as_tensor(image)

    def run() -> Any:
        if name == "median":
            cvcuda.median_blur_into(*tensors, (side, side))
        else:
            cvcuda.morphology_into(*tensors, cvcuda.MorphologyType.DILATE, (side, side), (-1, -1))
        return out

    # Its dilation takes time in proportion to the window's area.
    return {"CV-CUDA": run} if side <= 51 else {}


def compare(machine: Machine, name: str, size: Any, shape: tuple[int, ...], dtype: str) -> Comparison:
    image, xp = machine.random(shape, dtype), machine.xp
    if dtype == "uint16":
        image = image * 256 + machine.random(shape, dtype, seed=2)
    peers: dict[str, Run] = {}
    if isinstance(size, int) and not machine.on_gpu:
        peers = opencv_peers(name, size, image)
    elif isinstance(size, int) and importlib.util.find_spec("cvcuda"):
        peers = cvcuda_peers(name, size, image, xp.empty_like(image))
    if machine.on_gpu or not peers:
        sides = (size, size, 1)[: image.ndim] if isinstance(size, int) else size
        theirs = getattr(scipy_of(machine, "ndimage"), f"{name}_filter")
        peers["ndimage"] = partial(theirs, image, sides, output=xp.empty_like(image), mode="nearest")
    ours = partial(
        getattr(hk, name),
        image,
        size,
        "nearest",
        out=xp.empty_like(image),
        axes=range(np.size(size)) if np.ndim(size) else None,
        device=machine.device,
    )
    return Comparison(f"{size}, {shape} {dtype}", ours, peers, 2 * image.nbytes, 0, 0)


def rows(machine: Machine) -> list[Row]:
    return [
        Row(
            f"rank-{row}",
            partial(compare, machine, name, size, shape, dtype),
            *map(Target, (ratios[:2] if machine.on_gpu else ratios[2:]) or [1]),
        )
        for row, name, size, shape, dtype, ratios in ROWS
    ]
