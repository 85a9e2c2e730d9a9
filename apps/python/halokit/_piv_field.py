"""A vector field, and what is derived from it."""

from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np

from . import _native
from ._libraries import library_of, to_host
from ._piv_files import save_field
from ._types import Array

STATUSES = np.array(_native.piv_statuses)

FURTHER = ("uncertainty", "correlation", "raw_u", "raw_v")
"""The arrays that a field has besides the six of its tuple."""


class Strain(NamedTuple):
    """The small-strain tensor; or its rate, if `dt` was given."""

    xx: Array
    yy: Array
    xy: Array
    """(du/dy + dv/dx) / 2"""


class _Vectors(NamedTuple):
    x: Array
    """The window's centre, or the centroid of its pixels if some are masked; times `scale`."""
    y: Array
    u: Array
    """The displacement from the first frame to the second, times `scale` / `dt`."""
    v: Array
    quality: Array
    """The peak over the highest point outside the 5x5 points around it."""
    status: Array
    """Strings, and so of NumPy: "ok", "outlier" (replaced from its neighbours), "blank" or "masked" (both NaN)."""


class PivField(_Vectors):
    """Arrays of (rows, columns) vectors, after the axes of a batch. It unpacks as x, y, u, v, quality, status.

    Derivatives are along the field's own x and y, by central differences, which are one-sided at an edge or beside
    a NaN. They are exact for a linear field.
    """

    _pending: Array = None
    """FURTHER on the host. Few callers want them, so each goes to the device when it is asked for."""

    @classmethod
    def _of(cls, *arrays: Array, pending: Array = None) -> Self:
        """From the six of the tuple, and then some of FURTHER."""
        field = cls._make(arrays[:6])
        vars(field).update(zip(FURTHER, arrays[6:], strict=False), _pending=pending)
        return field

    @cached_property
    def uncertainty(self) -> Array:
        """About two in three vectors that are ok lie within this of the displacement. It is NaN for the others."""
        return self._further("uncertainty")

    @cached_property
    def correlation(self) -> Array:
        """The windows' correlation coefficient at the peak. It is None in a dense field, as are the next two."""
        return self._further("correlation")

    @cached_property
    def raw_u(self) -> Array:
        """Of the highest peak, whether it was rejected or not."""
        return self._further("raw_u")

    @cached_property
    def raw_v(self) -> Array:
        return self._further("raw_v")

    def vorticity(self) -> Array:
        """dv/dx - du/dy. With y down, a clockwise turn on the screen is positive."""
        _, du_dy, dv_dx, _ = self._gradients()
        return self._beside_u(dv_dx - du_dy)

    def divergence(self) -> Array:
        """du/dx + dv/dy"""
        du_dx, _, _, dv_dy = self._gradients()
        return self._beside_u(du_dx + dv_dy)

    def strain(self) -> Strain:
        du_dx, du_dy, dv_dx, dv_dy = self._gradients()
        return Strain._make(map(self._beside_u, (du_dx, dv_dy, (du_dy + dv_dx) / 2)))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes one pair's field as the command does: .csv, OpenPIV's .txt, .vtk or .npz, which also takes a batch."""
        arrays = {name: getattr(self, name) for name in (*self._fields, *FURTHER)}
        save_field(path, {name: to_host(array) for name, array in arrays.items() if array is not None})

    def _further(self, name: str) -> Array:
        return None if self._pending is None else self._beside_u(self._pending[FURTHER.index(name)])

    def _beside_u(self, values: Array) -> Array:
        return library_of(self.u.__class__).from_host(values, self.u)

    def _gradients(self) -> Array:
        planes = np.array([to_host(part) for part in (self.x, self.y, self.u, self.v)], np.float64)
        return _native.piv_gradients(planes.reshape(4, -1, *planes.shape[-2:])).T.reshape(planes.shape)


class DenseField(PivField):
    """Its statuses stay numbers until they are asked for, as a string for each pixel takes longer than the field."""

    @cached_property
    def status(self) -> Array:
        codes = to_host(super().__getitem__(5))
        return codes if codes.dtype.kind == "U" else STATUSES[codes.astype(np.intp)]

    def __iter__(self) -> Iterator[Array]:
        return (getattr(self, name) for name in self._fields)

    def __getitem__(self, index: Any) -> Any:
        names = self._fields[index]
        return getattr(self, names) if isinstance(names, str) else tuple(getattr(self, name) for name in names)
