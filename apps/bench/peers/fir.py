"""A causal FIR filter over a batch of channels."""

import os
from functools import partial
from typing import Any

import halokit as hk
from peers import ipp
from peers.rows import Comparison, Machine, Row, Run, Target, opencv

CHANNELS, SAMPLES = 50, 250_000


def cpu_peers(signals: Any, taps: Any) -> dict[str, Run]:
    from scipy import fft, signal

    cores = len(os.sched_getaffinity(0))
    cv2 = opencv()
    out, flipped, anchor = signals.copy(), taps[:, ::-1].copy(), (taps.size - 1, 0)

    def by_fft(function: Any) -> Any:
        with fft.set_workers(cores):
            return function(signals, taps, axes=1)[:, :SAMPLES]

    peers: dict[str, Run] = {
        "SciPy oaconvolve": partial(by_fft, signal.oaconvolve),
        "SciPy fftconvolve": partial(by_fft, signal.fftconvolve),
        "OpenCV filter2D": lambda: cv2.filter2D(signals, -1, flipped, out, anchor, borderType=cv2.BORDER_CONSTANT),
    }
    if taps.size < 1000:
        peers["SciPy lfilter"] = lambda: signal.lfilter(taps[0], taps.dtype.type(1), signals)
    for method in ["direct", "fft"][taps.size >= 1000 :] if ipp.library() else []:
        peers[f"IPP {method}"] = ipp.fir(signals, taps, method)
    return peers


def gpu_peers(signals: Any, taps: Any) -> dict[str, Run]:
    import cupy
    from cupyx.scipy import ndimage, signal

    from peers import npp

    out = cupy.empty_like(signals)
    # NPP has no zero border, so it gets signals that are padded beforehand, for free.
    padded = cupy.pad(signals, ((0, 0), (taps.size - 1, taps.size - 1)))[:, taps.size - 1 :]

    def by_npp() -> Any:
        source, destination = (npp.pointer(padded), padded.strides[0]), (npp.pointer(out), out.strides[0])
        row = (npp.pointer(taps), taps.size, 0)
        npp.call("nppif", "nppiFilterRow_32f_C1R", *source, *destination, npp.size(out), *row)
        return out

    return {
        "NPP": by_npp,
        "CuPy fftconvolve": lambda: signal.fftconvolve(signals, taps, axes=1)[:, :SAMPLES],
        "CuPy oaconvolve": lambda: signal.oaconvolve(signals, taps, axes=1)[:, :SAMPLES],
        "CuPy ndimage": lambda: ndimage.convolve1d(signals, taps[0], 1, out, "constant", origin=-(taps.size // 2)),
    }


def prepare(machine: Machine, length: int) -> Comparison:
    signals = machine.random((CHANNELS, SAMPLES), "float32")
    taps = machine.random((1, length), "float32", seed=2)
    out = machine.xp.empty_like(signals)
    ours = partial(hk.fir, signals, taps.get() if machine.on_gpu else taps, out=out, device=machine.device)
    peers = (gpu_peers if machine.on_gpu else cpu_peers)(signals, taps)
    return Comparison(f"{CHANNELS} x {SAMPLES}", ours, peers, 2 * signals.nbytes)


def rows(machine: Machine) -> list[Row]:
    def row(length: int, required: float, goal: float) -> Row:
        return Row(f"fir-{length}", partial(prepare, machine, length), Target(required), Target(goal))

    if machine.on_gpu:
        return [row(129, 5.99, 8.5), row(4097, 5.04, 9)]
    return [row(length, 1, 2.5) for length in (31, 129, 4097)]
