"""Convolution in mode `same` with a zero border."""

import importlib.util
import os
from functools import partial
from typing import Any, Literal

import halokit as hk
from peers.rows import Comparison, Machine, Row, Run, Target, inner, opencv, returning


def cpu_peers(image: Any, kernel: Any) -> dict[str, Run]:
    from scipy import fft, ndimage, signal

    side = len(kernel)
    out = image.copy()
    flipped = kernel[::-1, ::-1].copy()
    anchor = ((side - 1) // 2,) * 2
    same = tuple(slice(side // 2, side // 2 + extent) for extent in image.shape)
    cores = len(os.sched_getaffinity(0))
    cv2 = opencv()

    def by_fft(function: Any) -> Any:
        with fft.set_workers(cores):
            return function(image, kernel)[same]

    peers: dict[str, Run] = {
        "OpenCV filter2D": lambda: cv2.filter2D(image, -1, flipped, out, anchor, borderType=cv2.BORDER_CONSTANT)
    }
    if side <= 7:
        peers["SciPy ndimage"] = lambda: ndimage.convolve(image, kernel, mode="constant")
    else:
        peers["SciPy fftconvolve"] = partial(by_fft, signal.fftconvolve)
        peers["SciPy oaconvolve"] = partial(by_fft, signal.oaconvolve)
    return peers


def gpu_peers(image: Any, kernel: Any) -> dict[str, Run]:
    import cupy
    import torch
    from cupyx.scipy import ndimage, signal

    from peers import npp
    from peers.everyday.gpu import cvcuda_correlation

    side = len(kernel)
    out = cupy.empty_like(image)
    same = tuple(slice(side // 2, side // 2 + extent) for extent in image.shape)
    peers: dict[str, Run] = {}

    # NPP has no zero border, so it gets an image that is padded beforehand, for free.
    padded = cupy.pad(image, 32)
    unpadded = padded[32:-32, 32:-32]
    anchor = npp.Pair(side // 2, side // 2)

    def by_npp() -> Any:
        source, destination = (npp.pointer(unpadded), unpadded.strides[0]), (npp.pointer(out), out.strides[0])
        taps = (npp.pointer(kernel), npp.size(kernel), anchor)
        npp.call("nppif", f"nppiFilter_{8 * image.itemsize}f_C1R", *source, *destination, npp.size(out), *taps)
        return out

    def by_npp_with_border() -> Any:
        corner, replicate = 32, 2
        source = (npp.pointer(unpadded), unpadded.strides[0], npp.size(padded), npp.Pair(corner, corner))
        destination = (npp.pointer(out), out.strides[0], npp.size(out))
        taps = (npp.pointer(kernel), npp.size(kernel), anchor)
        npp.call("nppif", "nppiFilterBorder_32f_C1R", *source, *destination, *taps, replicate)
        return out

    torch.backends.cudnn.allow_tf32 = False
    tensor, weights = torch.from_dlpack(image)[None, None], torch.from_dlpack(kernel).flip(0, 1)[None, None]
    extra = 1 - side % 2

    def by_torch() -> Any:
        return cupy.from_dlpack(torch.nn.functional.conv2d(tensor, weights, padding=side // 2)[0, 0, extra:, extra:])

    if side < 64:
        peers["NPP"] = by_npp
        if image.itemsize == 4:
            peers["NPP with border"] = by_npp_with_border
    if side < 64 and side % 2 == 1 and image.itemsize == 4 and importlib.util.find_spec("cvcuda"):
        call = cvcuda_correlation(image[None, ..., None], kernel[::-1, ::-1].copy(), out[None, ..., None])
        peers["CV-CUDA conv2d"] = partial(returning, out, call)
    if side > 7:
        peers["CuPy fftconvolve"] = lambda: signal.fftconvolve(image, kernel)[same]
        peers["CuPy oaconvolve"] = lambda: signal.oaconvolve(image, kernel)[same]
    if side <= 16:
        peers["CuPy ndimage"] = lambda: ndimage.convolve(image, kernel, output=out, mode="constant")
    if side <= 7:
        peers["PyTorch conv2d"] = by_torch
    return peers


def prepare(machine: Machine, shape: tuple[int, int], side: int, dtype: str, direct: bool) -> Comparison:
    image = machine.random(shape, dtype)
    kernel = machine.random((side, side), dtype, seed=2)
    out = machine.xp.empty_like(image)
    # Each side takes its taps where it prefers them. For us that is the host, unless they are an image themselves.
    our_kernel = kernel.get() if machine.on_gpu and side < len(image) else kernel
    method: Literal["direct", "auto"] = "direct" if direct else "auto"
    ours = partial(hk.convolve, image, our_kernel, method=method, out=out, device=machine.device)
    peers = (gpu_peers if machine.on_gpu else cpu_peers)(image, kernel)
    flops = 2.0 * image.size * kernel.size if direct else 0
    # NPP's 3x3 path replicates the edge whatever lies beyond it.
    compared = inner(1 if machine.on_gpu and side == 3 else 0)
    job = f"{side}x{side}, {shape} {dtype}"
    return Comparison(job, ours, peers, 2 * image.nbytes, flops, 1e-5 if dtype == "float32" else 1e-13, compared)


def rows(machine: Machine) -> list[Row]:
    def row(name: str, shape: tuple[int, int], side: int, required: Target, goal: Target | None = None) -> Row:
        dtype = "float64" if "float64" in name else "float32"
        return Row(
            f"convolve-{name}", partial(prepare, machine, shape, side, dtype, "auto" not in name), required, goal
        )

    square, odd = (4096, 4096), (15001, 14003)
    whole = row("1024x1024-auto", (1024, 1024), 1024, Target(2.19 if machine.on_gpu else 2), Target(4))
    # The goals for wide kernels lie beyond the FMA peak, so they are for `auto`.
    if machine.on_gpu:
        return [
            row("3x3", odd, 3, Target(copy=0.84), Target(copy=0.98)),
            row("7x7", odd, 7, Target(2.81), Target(3.6)),
            row("15x15", odd, 15, Target(1)),
            row("15x15-auto", odd, 15, Target(5.7), Target(9)),
            row("16x16-float64-auto", (16384, 16384), 16, Target(6)),
            row("63x63-auto", square, 63, Target(4.47), Target(7)),
            whole,
        ]
    return [
        row("3x3", square, 3, Target(1.5, copy=0.85), Target(copy=0.97)),
        row("7x7", square, 7, Target(1.7), Target(4)),
        row("16x16", square, 16, Target(2, fma=0.8)),
        row("16x16-auto", square, 16, Target(2.2), Target(10)),
        row("63x63-auto", square, 63, Target(2), Target(10)),
        whole,
    ]
