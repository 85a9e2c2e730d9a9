"""Convolution, stencils and FIR filters over chunks."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from .. import _convolution, _fir, _stencils
from .._axes import axes_of, has_three_axes
from .._libraries import to_host
from .._signals import warn_of_short_signals
from .._types import Array, Axes, Border, ConvolveMethod, Device, DType, Mode, NanPolicy, SumMethod
from ._halos import filter_and_cut, with_halos
from ._windows import (
    Window,
    as_chunked,
    bounds,
    chunked_like,
    map_windows,
    name_axes,
    one_pixel,
    options_in,
    sizes_between,
)


def _filter(function: Callable[..., Array], image: Array, kernel: Array | str, options: dict[str, Any]) -> Array:
    operation, mode = function.__name__, options["mode"]
    image = as_chunked(image, operation, 2 if options["axes"] is None else 1)
    kernel = np.atleast_2d(to_host(_convolution.kernel_array(kernel)))
    axes = name_axes(operation, image, options, volumes=has_three_axes(kernel))
    # The kernel's columns go with the last of the axes.
    sides = dict(zip(axes[::-1], kernel.shape[max(len(axes), 2) - 1 :: -1], strict=False))
    trial = [sides.get(axis, 1) if mode == "valid" else 1 for axis in range(-image.ndim, 0)]
    dtype = function(np.zeros(trial, image.dtype), kernel, **{**options, "device": "cpu"}).dtype

    chunks, halos = list(image.chunks), {}
    for (axis, taps), shift in zip(sides.items(), (*options["origin"], 0), strict=False):
        side = image.shape[axis] + {"same": 0, "full": taps - 1, "valid": 1 - taps}[mode]
        if side < 1:
            raise ValueError(f"{operation}: mode valid has no output: {kernel.shape} does not fit in {image.shape}")
        chunks[axis] = sizes_between([*(min(edge, side) for edge in bounds(chunks[axis])[:-1]), side])
        # A reflection takes from one side what the kernel needs on the other, so the halos are alike.
        reach = max(taps // 2 + shift, taps - 1 - taps // 2 - shift) if mode == "same" else taps - 1
        halos[axis] = (0 if mode == "valid" else reach, reach)
    plan = partial(with_halos, partial(function, kernel=kernel, **options), halos, image, options["border"])
    return map_windows(operation, [image], chunks, dtype, plan, (kernel, options))


def convolve(
    image: Array,
    kernel: Array | str,
    mode: Mode = "same",
    border: Border = "constant",
    fill: float = 0,
    method: ConvolveMethod = "auto",
    dtype: DType = None,
    *,
    origin: Sequence[int] = (0, 0),
    nan: NanPolicy = "propagate",
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.convolve`, chunk by chunk. Chunks may be smaller than the kernel."""
    return _filter(_convolution.convolve, image, kernel, options_in(locals(), "image", "kernel"))


def correlate(
    image: Array,
    kernel: Array | str,
    mode: Mode = "same",
    border: Border = "constant",
    fill: float = 0,
    method: ConvolveMethod = "auto",
    dtype: DType = None,
    *,
    origin: Sequence[int] = (0, 0),
    nan: NanPolicy = "propagate",
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.correlate`, chunk by chunk. Chunks may be smaller than the kernel."""
    return _filter(_convolution.correlate, image, kernel, options_in(locals(), "image", "kernel"))


def _take_steps(options: dict[str, Any], names: list[str], image: Array, *others: Array) -> Array:
    return _stencils.stencil(image, **dict(zip(names, others, strict=True)), **options)


def stencil(
    image: Array,
    weights: Array | str,
    iterations: int,
    *,
    source: Array = None,
    fixed: Array = None,
    border: Border = "constant",
    dtype: DType = None,
    steps_per_exchange: int | None = None,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.stencil` without a tolerance, in rounds of `steps_per_exchange` steps on halos of so many pixels.

    By default a round is a 16th of the shorter side of a chunk, or 16 steps. Each adds its tasks to the graph.
    """
    image = as_chunked(image, "stencil", 2)
    given = {name: array for name, array in {"source": source, "fixed": fixed}.items() if array is not None}
    names, added = list(given), [chunked_like(array, image, "stencil", name) for name, array in given.items()]
    options: dict[str, Any] = {"axes": axes, "channels_last": channels_last, "border": border, "threads": threads}
    plane = name_axes("stencil", image, options, volumes=has_three_axes(weights))
    if steps_per_exchange is None:
        steps_per_exchange = max(min(image.chunksize[axis] for axis in plane) // 16, 16)
    if operator.index(steps_per_exchange) < 1 or operator.index(iterations) < 0:
        raise ValueError(f"stencil: {iterations} iterations cannot be taken in rounds of {steps_per_exchange}")

    options["weights"] = to_host(_convolution.kernel_array(weights))
    pixels = [one_pixel(array) for array in (image, *added)]
    final = _take_steps({**options, "iterations": 0, "dtype": dtype}, names, *pixels).dtype
    # Between rounds the image keeps the type of the arithmetic, which depends on the result's type too.
    arithmetic = np.result_type(
        _take_steps({**options, "iterations": 0}, names, *pixels), _stencils.arithmetic_type(final.name)
    )
    for done in range(0, max(iterations, 1), steps_per_exchange):
        steps = min(steps_per_exchange, iterations - done)
        kind = final if done + steps == iterations else arithmetic
        settings = {**options, "iterations": steps, "dtype": kind, "device": device}
        plan = partial(
            with_halos, partial(_take_steps, settings, names), dict.fromkeys(plane, (steps, steps)), image, border
        )
        image = map_windows("stencil", [image, *added], image.chunks, kind, plan, (settings, names))
    return image


def fir(
    signals: Array,
    taps: Array,
    method: SumMethod = "auto",
    dtype: DType = None,
    *,
    decimate: int = 1,
    zero_phase: bool = False,
    bank: bool = False,
    border: Border = "constant",
    axis: int | None = None,
    device: Device = "auto",
    threads: int = 1,
) -> Array:
    """`halokit.fir`, over chunks of channels and of samples. Chunks may be shorter than the taps."""
    options = {**options_in(locals(), "signals", "taps"), "axis": -1}
    signals, taps = as_chunked(signals, "fir", 1), np.atleast_2d(to_host(taps))
    (time,), _ = axes_of("fir", signals.shape, {"axis": axis})
    if axis is None:
        warn_of_short_signals(signals.shape, taps.shape[1])
    if time != -1:
        return da.moveaxis(fir(da.moveaxis(signals, time, -1), taps, **options), -1, time)
    trial = _fir.fir(np.zeros((*signals.shape[-2:-1], 1), signals.dtype), taps, **{**options, "device": "cpu"})
    if trial.ndim > signals.ndim:
        signals = signals[None]
    length, delay = signals.shape[-1], taps.shape[1] // 2 if zero_phase else 0
    if border == "wrap" and length > 0:
        # A chunk's window cannot go round, so the other end is joined on. The first output stays one that is kept.
        skipped = -(-taps.shape[1] // decimate)
        ends = [signals[..., np.arange(*span) % length] for span in [(-skipped * decimate, 0), (0, delay + 1)]]
        joined = fir(da.concatenate([ends[0], signals, ends[1]], -1), taps, **{**options, "border": "constant"})
        return joined[..., skipped : skipped - (-length // decimate)]
    chunks = [*signals.chunks[:-1], sizes_between([-(-edge // decimate) for edge in bounds(signals.chunks[-1])])]
    if bank and signals.ndim > 1:
        chunks[-2] = (len(taps),)

    def plan(region: Window) -> tuple[Window, Callable[..., Array]]:
        *rows, outputs = region
        own_taps = taps[rows[-1].start : rows[-1].stop] if len(taps) > 1 else taps
        if bank and rows:
            rows[-1] = range(1)
        # The window starts on a sample that is kept.
        # At an end, it holds all the samples that a border folds in.
        skipped = max(min(outputs.start * decimate + delay, length - 1) - (taps.shape[1] - 1), 0) // decimate
        samples = range(skipped * decimate, min(max((outputs.stop - 1) * decimate + delay + 1, taps.shape[1]), length))
        kept = (*(slice(None) for _ in rows), slice(outputs.start - skipped, outputs.stop - skipped))
        return (*rows, samples), partial(filter_and_cut, partial(_fir.fir, taps=own_taps, **options), kept)

    return map_windows("fir", [signals], chunks, trial.dtype, plan, (taps, options))
