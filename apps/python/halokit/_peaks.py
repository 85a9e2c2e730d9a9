"""Local maxima, to a fraction of a pixel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import _native
from ._axes import has_three_values
from ._call import Call
from ._masks import with_nans
from ._types import Array, Axes, Device


@dataclass(frozen=True, eq=False)
class Peaks:
    """What `find_peaks` found. Each field is an array with an element for each peak."""

    x: Array
    """Along the last of the axes."""
    y: Array
    z: Array
    """0 in an image."""
    value: Array
    """The highest sample itself."""
    item: Array
    """Which image or volume of a batch, counted in row-major order. Channels are a batch too."""

    def __len__(self) -> int:
        return len(self.x)


def find_peaks(
    image: Array,
    distance: int | Sequence[int],
    threshold: float | None = None,
    count: int | None = None,
    *,
    axes: Axes = None,
    channels_last: bool | None = None,
    device: Device = "auto",
    threads: int = 0,
) -> Peaks:
    """The samples above `threshold` that none exceeds within `distance` along each axis, highest first.

    `distance` is one number or one for each axis, so three mean a volume. Each item of a batch gives at most `count`
    peaks. A plateau counts once, at its first corner, and a flat image has none. Of equal peaks within `distance`, the
    first stays. NaN and masked samples are missing.

    Along each axis, the position is the summit of a Gaussian through three samples, or of a parabola unless they are
    positive. At the edge it is the sample's own. On a GPU the call waits for the stream.

    >>> peaks = find_peaks([[0, 1, 0, 0, 0], [0, 0, 0, 2, 2], [0, 0, 0, 0, 0]], 1)
    >>> peaks.x.tolist(), peaks.y.tolist(), peaks.value.tolist()
    ([3.5, 1.0], [1.0, 0.0], [2.0, 1.0])
    """
    arguments = locals().copy()
    call = Call("find_peaks", with_nans(image), "image", arguments, guess=False, volumes=has_three_values(distance))
    *fields, item = _native.find_peaks(call.request, call.input).T.copy()
    return Peaks(*map(call.from_host, (*fields, item.astype(np.int64))))
