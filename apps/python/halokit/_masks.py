"""NumPy's masked arrays, whose masked samples count as NaN."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._call import READ_AS
from ._libraries import is_masked_array, type_name
from ._types import Array
from ._warps import shift


def with_nans(array: Array) -> Array:
    """Any array, with NaN for the samples that are masked. Integers then become floats that hold them."""
    if not is_masked_array(array) or not np.ma.is_masked(array):
        return array
    return np.ma.filled(array.astype(np.promote_types(array.dtype, np.float32)), np.nan)


def filter_masked(run: Callable[[str, dict[str, Any]], Array], operation: str, arguments: dict[str, Any]) -> Array:
    """What `run` makes of a masked image. It is masked where it is NaN, and masked samples come back as they came."""
    image = arguments["image"]
    if not np.ma.is_masked(image):
        result = run(operation, {**arguments, "image": image.data})
        return np.ma.asarray(result) if arguments["out"] is None else result
    if arguments["out"] is not None:
        raise ValueError(f"{operation}: an image with masked samples gives a new masked array, so it takes no out")

    # The result has the type that the plain samples would give.
    trial = {**arguments, "image": np.zeros((1,) * image.ndim, image.dtype), "mode": "same", "device": "cpu"}
    dtype = run(operation, {**trial, "channels_last": bool(arguments["channels_last"])}).dtype
    floats = "float64" if "float64" in (dtype.name, READ_AS[type_name(image.dtype)]) else "float32"
    result = run(operation, {**arguments, "image": with_nans(image), "dtype": floats})
    mask = np.isnan(result)
    if result.shape == image.shape:
        mask |= image.mask
        np.copyto(result, image.data, casting="unsafe", where=image.mask)
    if dtype != result.dtype:
        result = shift(result.reshape(-1, result.shape[-1]), (0, 0), dtype=dtype).reshape(result.shape)
    return np.ma.array(result, mask=mask, fill_value=image.fill_value if dtype == image.dtype else None)
