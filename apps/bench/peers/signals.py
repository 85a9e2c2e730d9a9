"""Resampling, recursive filters, complex and interleaved samples, and a whole audio job."""

from functools import partial
from typing import Any

import numpy as np

import halokit as hk
from peers.rows import Comparison, Machine, NamedRow, Row, named_rows
from peers.volumes import scipy_of

BAND = "butter-bandpass:300,3400"


def signals_of(machine: Machine, shape: tuple[int, ...], dtype: str) -> Any:
    if dtype == "complex64":
        return machine.random((*shape, 2), "float32").view(dtype)[..., 0]
    return machine.random(shape, dtype)


def resample(machine: Machine, shape: tuple[int, ...], up: int, down: int, dtype: str = "float32") -> Comparison:
    signals, axis = signals_of(machine, shape, dtype), int(np.argmax(shape))
    out = hk.resample(signals, up, down, axis=axis)
    ours = partial(hk.resample, signals, up, down, axis=axis, out=out, device=machine.device)
    peer = partial(scipy_of(machine, "signal").resample_poly, signals, up, down, axis)
    job = f"{up}/{down}, {shape} {dtype}"
    return Comparison(job, ours, {"resample_poly": peer}, signals.nbytes + out.nbytes, compared=abs)


def recursive(machine: Machine, shape: tuple[int, ...], order: int = 4, zero_phase: bool = False) -> Comparison:
    """The peers get float32 sections, with which they are fastest, and less exact."""
    signals, axis = machine.random(shape, "float32"), int(np.argmax(shape))
    sos, out = hk.iir_sections(BAND, 44100, order), machine.xp.empty_like(signals)
    ours = partial(hk.iir, signals, sos, zero_phase, axis, out=out, device=machine.device)
    name = "sosfiltfilt" if zero_phase else "sosfilt"
    peer = partial(getattr(scipy_of(machine, "signal"), name), machine.xp.asarray(sos, "float32"), signals, axis)
    return Comparison(f"{order} sections, {shape} float32", ours, {name: peer}, 2 * signals.nbytes, tolerance=1e-2)


def finite(machine: Machine, shape: tuple[int, ...], length: int, dtype: str = "float32", step: int = 1) -> Comparison:
    signals, axis = signals_of(machine, shape, dtype), int(np.argmax(shape))
    taps = signals_of(machine, (length,), dtype)
    on_host = taps.get() if machine.on_gpu else taps
    out = hk.fir(signals, on_host, decimate=step, axis=axis)
    ours = partial(hk.fir, signals, on_host, decimate=step, axis=axis, out=out, device=machine.device)
    theirs = scipy_of(machine, "signal")
    if step > 1:
        peers = {"upfirdn": partial(theirs.upfirdn, taps, signals, 1, step, axis)}
    else:
        peers = {"oaconvolve": partial(theirs.oaconvolve, signals, machine.xp.expand_dims(taps, 1 - axis), axes=axis)}
    job = f"{length} taps, 1 in {step}, {shape} {dtype}"
    kept = tuple(map(slice, out.shape))
    return Comparison(job, ours, peers, signals.nbytes + out.nbytes, compared=lambda result: abs(result[kept]))


def audio_job(machine: Machine) -> Comparison:
    """Three minutes of stereo, as a file holds it: a band-pass, a notch, and from 44.1 to 48 kHz."""
    audio, theirs = machine.random((180 * 44100, 2), "float32"), scipy_of(machine, "signal")

    def ours() -> Any:
        sos = np.concatenate([hk.iir_sections(design, 44100) for design in [BAND, "notch:1000"]])
        return hk.resample(hk.iir(audio, sos, axis=0, device=machine.device), 160, 147, axis=0, device=machine.device)

    def peer() -> Any:
        band = theirs.butter(4, [300, 3400], "bandpass", fs=44100, output="sos")
        sos = machine.xp.vstack([band, machine.xp.concatenate(theirs.iirnotch(1000, 30, 44100))]).astype("float32")
        return theirs.resample_poly(theirs.sosfilt(sos, audio, 0), 160, 147, 0)

    return Comparison("180 s of stereo", ours, {"sosfilt and resample_poly": peer}, 4 * audio.nbytes, tolerance=1e-2)


def rows(machine: Machine) -> list[Row]:
    many, planar, stereo = (384, 300001) if machine.on_gpu else (64, 441000), (64, 441000), (6_250_000, 2)
    named: list[NamedRow] = [
        ("resample", resample, (planar, 160, 147), (8, 20, 8, 20)),
        ("iir", recursive, (many,), (12, 40, 6, 15)),
        ("iir-one-channel", recursive, ((30_000_000,),), (5, 20, 3, 10)),
        ("audio-job", audio_job, (), (0, 0, 5, 0)),
        ("also-resample-interleaved", resample, (planar[::-1], 160, 147), ()),
        ("also-resample-stereo", resample, (stereo, 147, 160), ()),
        ("also-resample-to-speech", resample, (planar, 160, 441), ()),
        ("also-resample-tenth", resample, (planar, 1, 10), ()),
        ("also-resample-complex", resample, ((1, 10_000_000), 3, 125, "complex64"), ()),
        ("also-resample-float64", resample, ((16, 441000), 3, 1, "float64"), ()),
        ("also-iir-interleaved", recursive, (many[::-1],), ()),
        ("also-iir-stereo", recursive, (stereo,), ()),
        ("also-iir-one-section", recursive, (planar, 1), ()),
        ("also-iir-eight-sections", recursive, (planar, 8), ()),
        ("also-iir-zero-phase", recursive, (planar, 4, True), ()),
        ("also-fir-planar", finite, ((50, 250_000), 129), ()),
        ("also-fir-interleaved", finite, ((250_000, 50), 129), ()),
        ("also-fir-stereo", finite, (stereo, 129), ()),
        ("also-fir-complex", finite, ((4, 2_000_000), 129, "complex64"), ()),
        *((f"also-fir-decimate-{step}", finite, ((50, 250_000), 129, "float32", step), ()) for step in (4, 16, 64)),
    ]
    return named_rows(machine, "signal", named)
