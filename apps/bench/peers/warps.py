"""Maps, splines, volumes, resizing and registration. CV-CUDA and cuCIM race if they are installed."""

import importlib
import importlib.util
from functools import partial
from typing import Any

import numpy as np

import halokit as hk
from peers.rows import Comparison, Machine, NamedRow, Row, Run, as_tensor, inner, named_rows, opencv, returning
from peers.volumes import scipy_of, with_all_cores

UHD, HD = (2160, 3840), (1080, 1920)
TILT = np.array([[0.98, 0.1, 0.15], [-0.1, 0.99, 0.05], [-0.15, -0.06, 0.98]])
KEYSTONE = np.array([[0.9, 0.05, 20], [-0.02, 0.95, 10], [-2e-5, 1e-5, 1]])


def smooth(machine: Machine, shape: tuple[int, ...], dtype: str, sigma: float = 4) -> Any:
    """Noise whose neighbours are alike, so that peers with coarser positions or other weights agree on it."""
    noise = hk.gaussian(machine.random(shape, "float32"), sigma, axes=(0, 1))
    spread = (noise - noise.min()) / (noise.max() - noise.min())
    return spread.astype(dtype) if dtype.startswith("float") else (255 * spread).astype(dtype)


def undistort(machine: Machine, shape: tuple[int, ...], dtype: str, interpolation: Any = "linear") -> Comparison:
    xp, image = machine.xp, smooth(machine, shape, dtype)
    y, x = xp.mgrid[: shape[0], : shape[1]] - xp.asarray(shape[:2])[:, None, None] / 2
    bulge = 1 - 0.1 * (x**2 + y**2) / shape[1] ** 2 * 4
    maps = xp.stack([y * bulge + shape[0] / 2, x * bulge + shape[1] / 2]).astype("float32")
    out, theirs = xp.empty_like(image), xp.empty_like(image)
    peers: dict[str, Run] = {}
    if not machine.on_gpu:
        how = getattr(opencv(), f"INTER_{interpolation.upper()}")
        peers["OpenCV"] = partial(opencv().remap, image, maps[1], maps[0], how, theirs)
    elif len(shape) == 2 and interpolation == "linear":
        peers["ndimage"] = partial(scipy_of(machine, "ndimage").map_coordinates, image, maps, theirs, order=1)
    if machine.on_gpu and importlib.util.find_spec("cvcuda"):
        cvcuda = importlib.import_module("cvcuda")
        tensors = map(as_tensor, (theirs, image, xp.stack([maps[1], maps[0]], -1)))
        how = getattr(cvcuda.Interp, interpolation.upper())
        run = partial(cvcuda.remap_into, *tensors, how, cvcuda.Interp.NEAREST, cvcuda.Remap.ABSOLUTE)
        peers["CV-CUDA"] = partial(returning, theirs, run)
    ours = partial(hk.remap, image, maps[1], maps[0], None, interpolation, out=out, device=machine.device)
    moved = 2 * image.nbytes + maps.nbytes
    return Comparison(f"{interpolation}, {shape} {dtype}", ours, peers, moved, 0, 0.02, inner(8))


def keystone(machine: Machine, shape: tuple[int, ...], dtype: str, matrix: Any, border: Any = "reflect") -> Comparison:
    image = smooth(machine, shape, dtype)
    out, peers = machine.xp.empty_like(image), dict[str, Run]()
    if not machine.on_gpu:
        cv2 = opencv()
        how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, getattr(cv2, f"BORDER_{border.upper()}")
        theirs = cv2.warpPerspective if len(matrix) == 3 else cv2.warpAffine
        peers["OpenCV"] = partial(theirs, image, matrix, shape[1::-1], np.empty_like(image), *how)
    warp = hk.warp_perspective if len(matrix) == 3 else hk.warp_affine
    ours = partial(warp, image, matrix, border=border, out=out, device=machine.device)
    return Comparison(f"{border}, {shape} {dtype}", ours, peers, 2 * image.nbytes, 0, 0.03, inner(24))


def spline_rotation(machine: Machine, shape: tuple[int, ...], order: int) -> Comparison:
    image = machine.random(shape, "float32")
    out, theirs = machine.xp.empty_like(image), machine.xp.empty_like(image)
    spline: Any = f"spline{order}"
    ours = partial(hk.rotate, image, 37, spline, border="mirror", out=out, device=machine.device)
    run = partial(
        scipy_of(machine, "ndimage").rotate, image, 37, reshape=False, output=theirs, order=order, mode="mirror"
    )
    return Comparison(f"order {order}, {shape} float32", ours, {"ndimage": run}, 2 * image.nbytes, 0, 2e-3)


def tilted_volume(machine: Machine, shape: tuple[int, ...], dtype: str, order: int) -> Comparison:
    volume = machine.random(shape, dtype)
    out, theirs = machine.xp.empty_like(volume), machine.xp.empty_like(volume)
    matrix = np.column_stack([TILT[::-1, ::-1], np.zeros(3)])
    how: Any = "linear" if order == 1 else f"spline{order}"
    ours = partial(hk.warp_affine, volume, matrix, None, how, out=out, device=machine.device)
    transform = scipy_of(machine, "ndimage").affine_transform
    run = partial(transform, volume, machine.xp.asarray(TILT), output=theirs, order=order, mode="grid-constant")
    return Comparison(f"order {order}, {shape} {dtype}", ours, {"ndimage": run}, 2 * volume.nbytes, 0, 5e-3)


def resize(machine: Machine, shape: tuple[int, ...], dtype: str, scale: float) -> Comparison:
    image, size = smooth(machine, shape, dtype, max(8, 3 / scale)), (round(shape[0] * scale), round(shape[1] * scale))
    out, theirs = (machine.xp.empty((*size, *shape[2:]), dtype) for _ in range(2))
    peers: dict[str, Run] = {}
    if not machine.on_gpu:
        how = opencv().INTER_AREA if scale < 1 else opencv().INTER_LINEAR
        peers["OpenCV"] = partial(opencv().resize, image, size[::-1], theirs, interpolation=how)
        pillow = importlib.import_module("PIL.Image")
        peers["Pillow"] = partial(pillow.fromarray(image).resize, size[::-1], pillow.Resampling.BILINEAR)
    elif importlib.util.find_spec("cvcuda"):
        cvcuda = importlib.import_module("cvcuda")
        tensors = as_tensor(theirs), as_tensor(image)
        run = partial(cvcuda.hq_resize_into, *tensors, antialias=True, interpolation=cvcuda.Interp.LINEAR)
        peers["CV-CUDA hq_resize"] = partial(returning, theirs, run)
        how = cvcuda.Interp.AREA if scale < 1 else cvcuda.Interp.LINEAR
        peers["CV-CUDA resize"] = partial(returning, theirs, partial(cvcuda.resize_into, *tensors, how))
    ours = partial(hk.resize, image, size, out=out, device=machine.device)
    job = f"by {scale}, {shape} {dtype}"
    return Comparison(job, ours, peers, image.nbytes + out.nbytes, 0, 0.02, machine.xp.asarray)


def stabilise(machine: Machine, count: int, side: int) -> Comparison:
    xp, scene = machine.xp, smooth(machine, (side + 32, side + 32), "float32", 0.8)
    drifts = np.random.default_rng(1).uniform(-8, 8, (count, 2))
    moved = hk.shift(xp.broadcast_to(scene, (count, *scene.shape)), drifts, "spline3", axes=(1, 2))
    frames = xp.ascontiguousarray(moved[:, 16:-16, 16:-16])
    out, theirs = xp.empty_like(frames), xp.empty_like(frames)

    def ours() -> Any:
        found = hk.register(frames, device=machine.device)
        return hk.shift(frames, -xp.stack([found.x, found.y], -1), axes=(1, 2), out=out, device=machine.device)

    def by_library(library: str) -> Any:
        correlate = importlib.import_module(f"{library}.registration").phase_cross_correlation
        for frame, aligned in zip(frames, theirs, strict=True):
            drift = correlate(frames[0], frame, upsample_factor=20)[0]
            scipy_of(machine, "ndimage").shift(frame, drift, aligned, order=1)
        return theirs

    library = "cucim.skimage" if machine.on_gpu else "skimage"
    is_installed = importlib.util.find_spec(library.partition(".")[0])
    peers = {library: partial(with_all_cores, partial(by_library, library))} if is_installed else {}
    job = f"{count} of {side}² float32"
    # The peers' shifts are less exact, and these frames are steep.
    return Comparison(job, ours, peers, 3 * frames.nbytes, 0, 0.15, lambda stack: stack[:, 20:-20, 20:-20])


def masked_match(machine: Machine, side: int, pattern_side: int) -> Comparison:
    image = machine.random((side, side), "float32")
    pattern = image[100 : 100 + pattern_side, 200 : 200 + pattern_side].copy()
    mask = (np.hypot(*np.mgrid[-1 : 1 : pattern_side * 1j, -1 : 1 : pattern_side * 1j]) <= 1).astype("uint8")
    out = machine.xp.empty((side - pattern_side + 1,) * 2, "float32")
    peers: dict[str, Run] = {}
    if not machine.on_gpu:
        peers["OpenCV"] = partial(opencv().matchTemplate, image, pattern, opencv().TM_CCOEFF_NORMED, out.copy(), mask)
    ours = partial(hk.match, image, pattern, mask, out=out, device=machine.device)
    return Comparison(f"{pattern_side}² in {side}² float32", ours, peers, image.nbytes + out.nbytes, 0, 1e-3)


def part_at_an_angle(machine: Machine, shape: tuple[int, ...], side: int) -> Comparison:
    """OpenCV tries every fifth degree, with the mask that turning needs."""
    image = smooth(machine, shape, "uint8", 2)
    pattern = hk.rotate(image, -130, center=(200 + side // 2, 100 + side // 2))[100 : 100 + side, 200 : 200 + side]
    mask = (np.hypot(*np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]) <= 1).astype("uint8")

    def ours() -> Any:
        found = hk.locate(image, pattern, mask=mask, device=machine.device)
        return machine.xp.concatenate([found.x, found.y, found.angle])

    def every_fifth_degree() -> Any:
        cv2, hits = opencv(), []
        for angle in range(0, 360, 5):
            turned = cv2.warpAffine(pattern, cv2.getRotationMatrix2D((side // 2, side // 2), angle, 1), (side, side))
            _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(image, turned, cv2.TM_CCOEFF_NORMED, mask=mask))
            hits.append((score, x + side // 2, y + side // 2, angle))
        return np.array(max(hits)[1:])

    peers = {} if machine.on_gpu else {"OpenCV": every_fifth_degree}
    return Comparison(f"{side}² in {shape} uint8", ours, peers, image.nbytes, 0, 1e-3)


def rows(machine: Machine) -> list[Row]:
    volume = (200, 600, 700) if machine.on_gpu else (64, 400, 500)
    turn = np.array([[0.8, -0.6, 500], [0.6, 0.8, -400]])
    named: list[NamedRow] = [
        ("remap", undistort, (UHD, "float32"), (1, 1.3, 1.2, 2)),
        ("spline", spline_rotation, ((4000, 6000) if machine.on_gpu else UHD, 3), (12, 30, 15, 40)),
        ("volume", tilted_volume, (volume, "float32", 1), (1.2, 2, 8, 20)),
        ("shrink", resize, ((*UHD, 3), "uint8", 0.37), (1, 2, 1, 2)),
        ("enlarge", resize, ((*HD, 3), "uint8", 1.7), (1, 2, 1, 2)),
        ("register", stabilise, (100, 512), (40, 150, 6, 20)),
        ("masked-match", masked_match, (1024, 128), (0, 0, 2, 4)),
        ("locate", part_at_an_angle, ((600, 800), 61), (0, 0, 10, 0)),
        ("also-remap-colour", undistort, ((*HD, 3), "uint8"), ()),
        ("also-remap-colour-cubic", undistort, ((*HD, 3), "uint8", "cubic"), ()),
        ("also-remap-uint8", undistort, (HD, "uint8"), ()),
        ("also-remap-float-colour", undistort, ((*HD, 3), "float32"), ()),
        ("also-perspective", keystone, ((*HD, 3), "uint8", KEYSTONE, "constant"), ()),
        ("also-perspective-uint16", keystone, (HD, "uint16", KEYSTONE), ()),
        ("also-reflected", keystone, ((*HD, 3), "uint8", turn), ()),
        ("also-reflected-float32", keystone, (HD, "float32", turn), ()),
        ("also-shrinking-affine", keystone, (HD, "float32", 2 * turn, "constant"), ()),
        ("also-spline5", spline_rotation, (HD, 5), ()),
        ("also-volume-int16", tilted_volume, ((64, 200, 250), "int16", 1), ()),
        ("also-volume-spline", tilted_volume, ((64, 200, 250), "float32", 3), ()),
        ("also-halve", resize, ((*HD, 3), "uint8", 0.5), ()),
        ("also-thumbnail", resize, ((*UHD, 3), "uint8", 0.06), ()),
        ("also-shrink-float32", resize, (UHD, "float32", 0.37), ()),
        ("also-enlarge-grey", resize, (HD, "uint8", 1.7), ()),
    ]
    return named_rows(machine, "warp", named)
