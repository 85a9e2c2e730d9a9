"""Seeded random calls of a stand-in and its original."""

import os

import numpy as np
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

from halokit.compat._interpolation import _cosine_and_sine

CASES = int(os.environ.get("HALOKIT_COMPAT_CASES", "200"))
TYPES = ["uint8", "int8", "uint16", "int16", "int32", "uint32", "int64", "float32", "float64"]
MODES = ["reflect", "nearest", "mirror", "wrap", "constant", "grid-mirror", "grid-wrap", "grid-constant"]


class Draw:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def one(self, *choices):
        return choices[self.random.integers(len(choices))]

    def shape(self, axes, most):
        return tuple(self.one(1, 2, *self.random.integers(1, most + 1, 5).tolist()) for _ in range(axes))

    def array(self, shape, dtype=None):
        dtype = np.dtype(dtype or self.one(*TYPES))
        values = self.random.uniform(0 if dtype.kind in "ub" else -100, 100, shape)
        return self.one(values, values, values // 50 * 45).astype(dtype)

    def weights(self, shape):
        normal = self.random.normal(size=shape)
        box = np.full(shape, 1 / np.prod(shape))
        return self.one(normal, normal.round().astype(int), normal.round(1), box, box.astype("f4"), normal > 0)

    def angle(self):
        """One whose sine and cosine are SciPy's to the last bit, so that even ties must fall alike."""
        while True:
            degrees = self.random.uniform(-400, 400)
            ours, theirs = _cosine_and_sine(degrees), (scipy.special.cosdg(degrees), scipy.special.sindg(degrees))
            assert_allclose(ours, theirs, rtol=3e-16)
            if ours == theirs:
                return degrees

    def add_non_finite(self, array):
        if array.dtype.kind == "f" and self.one(True, False, False):
            array.flat[self.random.integers(array.size, size=2)] = self.one(np.nan, np.inf), self.one(np.nan, -np.inf)
        return array


def draws():
    return map(Draw, range(CASES))


def assert_alike(place, ours, theirs, *arguments, scale=1e4, digits=None, **options):
    """Integers exactly, and floats to rounding. `scale` is about the sum of the magnitudes that make an output."""
    placed = (place.put(value) if isinstance(value, np.ndarray) else value for value in arguments)
    expected, given = theirs(*arguments, **options), ours(*placed, **options)
    context = f"{[(np.shape(array), np.asarray(array).dtype) for array in arguments]}, {options}"
    pairs = zip(given, expected, strict=True) if isinstance(expected, tuple) else [(given, expected)]
    for mine, other in pairs:
        assert type(mine) is type(place.put(other))
        mine = place.get(mine)
        if other.dtype.kind in "fc":
            tolerance = scale * 10.0 ** -(digits or np.finfo(other.dtype).precision)
            assert_allclose(mine, other, rtol=0, atol=tolerance, strict=True, err_msg=context)
        else:
            assert_array_equal(mine, other, strict=True, err_msg=context)
