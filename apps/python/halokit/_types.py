"""Names for annotations."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

Array: TypeAlias = Any
"""An array of NumPy, CuPy, PyTorch or JAX, or what `numpy.asarray` takes."""

DType: TypeAlias = Any
"""A type of one of those libraries, or its name."""

Footprint: TypeAlias = Any
"""One size, one for each axis, or an array that is true for the samples that count."""

Shape = tuple[int, ...]
Sides = int | Sequence[int]
Fill = float | Sequence[float]
Axes = int | Sequence[int] | None
Device = Literal["auto", "cpu", "cuda"]
Border = Literal["constant", "nearest", "reflect", "mirror", "wrap"]
NanPolicy = Literal["propagate", "skip"]
Mode = Literal["same", "full", "valid"]
ConvolveMethod = Literal["auto", "direct", "separable", "fft", "matrix"]
SumMethod = Literal["auto", "direct", "fft"]
Interpolation = Literal["nearest", "linear", "cubic", "scatter", "spline2", "spline3", "spline4", "spline5"]
