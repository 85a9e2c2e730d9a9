"""Pearson's correlation of images, template matching, and tracking."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _native
from ._axes import has_three_axes, shape_of, warn
from ._call import Call
from ._grey import grey, grey_and_mask, without_channels
from ._masks import with_nans
from ._types import Array, Axes, Device, DType, NanPolicy, SumMethod


def _listed(templates: Array | Sequence[Array], operation: str, colour: bool = False) -> tuple[list[Array], bool]:
    """The templates, and whether several could have been given in that form."""
    is_list_of_arrays = isinstance(templates, list | tuple) and any(hasattr(one, "shape") for one in templates)
    several = len(shape_of(templates)) > (3 if colour and not is_list_of_arrays else 2)
    if (several or isinstance(templates, list | tuple)) and len(templates) == 0:
        raise ValueError(f"{operation}: there are no templates")
    return list(templates) if several else [templates], several


def _masks_for(mask: Array | Sequence[Array], templates: int) -> list[Array]:
    if not (has_three_axes(mask) or (isinstance(mask, list | tuple) and any(one is None for one in mask))):
        return [mask] * templates
    if len(mask) != templates:
        raise ValueError(f"match: there are {templates} templates, but {len(mask)} masks")
    return list(mask)


def corr2(
    a: Array,
    b: Array,
    *,
    nan: NanPolicy = "propagate",
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """Pearson's correlation of all the samples of two images of one shape, to within 1e-6.

    It is NaN if either is flat or not finite. The result is a float or, if `a` is a batch, an array of the batch's
    shape; `b` is then a batch too, or one image. `axes` may name one, two or three. With `nan` "skip", each place where
    either is NaN or masked is left out.

    >>> round(corr2([[1, 2, 3]], [[6, 4, 2]]), 6)
    -1.0
    """
    call = Call("corr2", with_nans(a), "first image", locals().copy())
    scores = _native.corr2(call.request, call.input, call.operand(with_nans(b), "second image", most_axes=None))
    batch = call.batch_shape()
    return call.from_host(np.reshape(scores, batch)) if batch else scores[0]


def _check_for_colour(call: Call, templates: Array, axes: Axes) -> None:
    shape = tuple(call.array.shape)
    if len(shape) < 3 or _native.has_doubtful_channels(shape):
        return
    if axes is None:
        warn(
            f"match: an array of {shape} looks like colour, but is taken to be images of {shape[-1]} columns; pass"
            " channels_last=True if it is colour, axes=(-3, -2) to search each channel for grey templates, or else"
            " pass axes=(-2, -1)"
        )
    elif -1 not in call.axes and tuple(getattr(templates, "shape", ())[2:]) == shape[-1:]:
        raise ValueError(
            f"match: a template of {tuple(templates.shape)} looks like colour, which needs channels_last=True; if those"
            " are several templates, pass them as a list"
        )


def match(
    image: Array,
    templates: Array | Sequence[Array],
    mask: Array | Sequence[Array] = None,
    method: SumMethod = "auto",
    dtype: DType = None,
    *,
    nan: NanPolicy = "propagate",
    axes: Axes = None,
    channels_last: bool = False,
    out: Array = None,
    device: Device = "auto",
    threads: int = 0,
) -> Array:
    """map[y, x] = `corr2` of a template and the window of the image whose top-left pixel is (x, y), to within 1e-4.

    One template gives one map. A list of them, or an array of three axes, gives a list of maps, and then takes a list
    for `out`. The image lies along `axes`, by default the last two, and all others are a batch. Only the pixels of a
    template where `mask` is not zero count. A list of masks has one, or None, for each template.

    With `channels_last`, image and templates are colour, which is reduced to luma. A template then counts only where
    its opacity is at least half its highest.

    Maps are float32, or float64 for float64 input. A flat window scores 0, and one that is not finite scores NaN.
    With `nan` "skip", NaN and masked pixels of either side are left out, and only a window that keeps under a quarter
    of the template's pixels scores NaN.

    >>> match([[0, 1, 2, 1, 0]], [[1, 2, 1]]).round(3)
    array([[0., 1., 0.]])
    """
    image, arguments = with_nans(image), {**locals(), "channels_last": False}
    if channels_last:
        image, arguments["axes"] = grey(image), without_channels(axes)
    call = Call("match", image, "image", arguments)
    if not channels_last:
        _check_for_colour(call, templates, axes)
    listed, several = _listed(templates, "match", channels_last)
    listed, masks = list(map(with_nans, listed)), _masks_for(mask, len(listed))
    for index in range(len(listed) if channels_last else 0):
        listed[index], masks[index] = grey_and_mask("match", listed[index], masks[index])
    patterns = [call.operand(template, "template") for template in listed]
    outs = list(out) if several and out is not None else [out] * len(patterns)
    if len(outs) != len(patterns):
        raise ValueError(f"match: there are {len(patterns)} templates, but out has {len(outs)} maps")
    outputs = [
        call.output(given, _native.match_shape(call.request, call.input, pattern), dtype, call.float_type())
        for given, pattern in zip(outs, patterns, strict=True)
    ]
    used = [call.optional(one, "mask") for one in masks]
    _native.match(call.request, call.input, patterns, used, [target for _, target in outputs])
    maps = [call.deliver(result) for result, _ in outputs]
    return maps if several else maps[0]


class TrackResult(NamedTuple):
    """Where a `Tracker` found its target in one frame."""

    x: float
    y: float
    score: float
    """The best of any template, as `match` gives it."""
    template: int
    """The index of that template."""
    votes: int
    """The templates that went into the position."""
    status: str
    """It is "ok"; "lost" under `min_score`; "limit" if the peak is on the edge of the search or of the frame."""


class Tracker:
    """Follows one target through frames, with a template for each of its looks.

    Each template is tried wherever it puts the target within `search` pixels of `center`, or with `follow` of the last
    position. `targets` says where the target lies in each template; by default, in its middle. Templates that score
    `vote` times the best give the position, weighted by score. `blur` is the sigma of a Gaussian for templates and
    frames. `specialize` compiles a kernel for these sizes into the user's cache, and needs the extra `explore`.

    >>> scene = np.random.default_rng(0).random((40, 40))
    >>> tracker = Tracker([scene[10:21, 10:21]], center=(15, 15), search=(4, 4))
    >>> found = tracker.update(np.roll(scene, 2, axis=1))
    >>> round(found.x), round(found.y), found.status
    (17, 15, 'ok')
    """

    def __init__(
        self,
        templates: Array | Sequence[Array],
        center: tuple[float, float],
        search: tuple[int, int],
        targets: Sequence[tuple[float, float]] | None = None,
        *,
        follow: bool = False,
        vote: float = 0.9,
        min_score: float = 0.5,
        blur: float = 0,
        specialize: bool = False,
        device: Device = "auto",
        threads: int = 0,
    ) -> None:
        listed, _ = _listed(templates, "track")
        call = Call("track", listed[0], "template", locals().copy())
        self._tracker = _native.Tracker(call.request, [call.operand(template, "template") for template in listed])
        self._threads = threads
        self._lock = threading.Lock()

    def update(self, frame: Array, *, device: Device = "auto", threads: int = 0) -> TrackResult:
        """Every frame is (rows, columns), of the size of the first. A frame that is refused changes nothing."""
        call = Call("track", frame, "frame", {"device": device, "threads": threads or self._threads})
        call.refuse_batch("frame", 3)
        with self._lock:
            return TrackResult(*self._tracker.update(call.request, call.input))
