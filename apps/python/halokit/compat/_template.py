"""`skimage.feature.match_template`."""

from typing import Any

import numpy as np

from .._convolution import correlate
from .._types import Array
from ._checks import require_finite, require_numbers
from ._routing import require


def match_template(
    image: Any, template: Any, pad_input: bool = False, mode: Any = "constant", constant_values: Any = 0
) -> Array:
    """`skimage.feature.match_template` for two axes, with sums in float64. `halokit.match` is faster, and within 1e-4.

    >>> match_template(np.array([[0, 1, 2, 1]]), np.array([[1, 2, 1]])).round(6) + 0
    array([[0., 1.]])
    """
    image, template = np.asarray(image), np.asarray(template)
    if image.ndim not in {2, 3} or template.ndim > image.ndim:
        raise ValueError(f"the image has {image.ndim} axes and the template {template.ndim}, but both need 2")
    require(image.ndim == template.ndim == 2, "anything but two axes")
    if any(np.less(image.shape, template.shape)):
        raise ValueError(f"the template is {template.shape}, which does not fit in the image, {image.shape}")
    require_numbers(image, template)
    dtype = np.float32 if image.dtype.char in "ef" else np.float64

    if pad_input:
        # Ramps and statistics depend on the width that is padded, which is there the template's.
        constants = {"constant_values": constant_values} if mode == "constant" else {}
        image = np.pad(image.astype(dtype), [(side, side) for side in template.shape], mode, **constants)
        image = image[tuple(slice((side + 1) // 2, -1 - side // 2) for side in template.shape)]
    for operand in image, template:
        require_finite(operand, "the image or the template")

    pixels, pattern = (operand - operand.mean(dtype=np.float64) for operand in (image, template))
    box = np.ones(template.shape)
    spread = correlate(pixels**2, box, "valid") - correlate(pixels, box, "valid") ** 2 / box.size
    scale = np.sqrt(spread.clip(0) * (pattern**2).sum())
    scores = np.zeros(scale.shape, dtype)
    return np.divide(correlate(pixels, pattern, "valid"), scale, out=scores, where=scale > np.finfo(dtype).eps)
