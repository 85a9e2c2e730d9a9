"""How far frames have drifted, and where a part lies at any angle."""

from dataclasses import dataclass
from typing import Any

from . import _native
from ._axes import shape_of
from ._call import Call
from ._grey import grey, grey_and_mask, without_channels
from ._masks import with_nans
from ._types import Array, Axes, Device


@dataclass(frozen=True, eq=False)
class Drifts:
    """What `register` found. Each field has the shape of the batch."""

    x: Array
    """How far the picture lies to the right of the reference's. NaN for a frame that is flat or not finite."""
    y: Array
    score: Array
    """Pearson's correlation of their detail: 1 for a copy, near 0 for another scene, and 0 for a flat frame."""


@dataclass(frozen=True, eq=False)
class Placements:
    """What `locate` found, best first. Each field is an array with an element for each hit."""

    x: Array
    """Of the template's middle."""
    y: Array
    angle: Array
    """In degrees, by which `rotate` turns the template into what the image shows."""
    score: Array
    """`corr2` of the template and the image under it."""

    def __len__(self) -> int:
        return len(self.x)


def register(
    frames: Array,
    reference: Array = None,
    max_shift: float | None = None,
    *,
    blur: float = 1,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 0,
) -> Drifts:
    """How far each frame lies from `reference`, by default the first. `shift` by (-x, -y) aligns it.

    Frames lie along `axes`, by default the last two, and have sides of at least 16. A last axis of up to 4 is colour,
    which is reduced to luma. The search reaches `max_shift` pixels along x and y, and at most half the frame.

    Both pictures are filtered by the difference of Gaussians of `blur` and 4 `blur`, which drops noise and uneven
    light. Without noise, the result is within 0.01 pixel for frames of 64 a side or more. A reference that is flat or
    not finite is refused. On a GPU the call waits for the stream.

    >>> import numpy as np
    >>> scene = np.random.default_rng(0).random((64, 64))
    >>> found = register([scene, np.roll(scene, 3, axis=1)])
    >>> found.x.round(2) + 0
    array([0., 3.])
    """
    shape = shape_of(frames)
    if channels_last or (channels_last is None and axes is None and len(shape) > 2 and 0 < shape[-1] <= 4):
        frames, axes = grey(with_nans(frames)), without_channels(axes)
    arguments: dict[str, Any] = {**locals(), "channels_last": False}
    call = Call("register", with_nans(frames), "frames", arguments)
    if len(shape_of(reference)) == 3 and shape_of(reference)[-1] <= 4:
        reference = grey(with_nans(reference))
    fields = _native.register(call.request, call.input, call.optional(with_nans(reference), "reference", 2))
    return Drifts(*(call.from_host(field.reshape(call.batch_shape())) for field in fields.T.copy()))


def locate(
    image: Array,
    template: Array,
    angles: tuple[float, float] = (0, 360),
    hits: int = 1,
    mask: Array = None,
    *,
    device: Device = "auto",
    threads: int = 0,
) -> Placements:
    """Up to `hits` places of a template that is turned by any of `angles`, a range of degrees.

    Colour is reduced to luma. Only the pixels of the template count where `mask` is not zero, and where its opacity is
    at least half its highest. No two hits lie within half the template's shorter side.

    The search goes from coarse to fine, so it can miss a part whose only mark is a few pixels. A clean copy of a
    textured part, 30 pixels or more across, is found to within 0.1 pixel and 0.3 degrees. On a GPU the call waits for
    the stream.

    >>> import numpy as np
    >>> scene = np.random.default_rng(0).random((60, 80))
    >>> found = locate(scene, np.rot90(scene[10:31, 40:61], -1))
    >>> found.x.round(1), found.y.round(1), found.angle.round(1)
    (array([50.]), array([20.]), array([90.]))
    """
    shape = shape_of(image)
    if len(shape) != 2 and not (len(shape) == 3 and 0 < shape[-1] <= 4):
        raise ValueError(f"locate: the image is {shape}, but must be one grey or colour picture")
    image = with_nans(image)
    call = Call("locate", grey(image) if len(shape) == 3 else image, "image", locals().copy())
    template, mask = grey_and_mask("locate", with_nans(template), mask)
    fields = _native.locate(call.request, call.input, call.operand(template, "template"), call.optional(mask, "mask"))
    return Placements(*map(call.from_host, fields.T.copy()))
