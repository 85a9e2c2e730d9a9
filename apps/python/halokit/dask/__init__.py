"""halokit over Dask arrays, for data past one machine. Needs the extra `dask`.

Each function builds a graph for any of Dask's schedulers, and returns at once. Options are those of the function of
the same name in `halokit`, and results equal that function's within its error bound, however the chunks are cut.
A task takes one thread unless `threads` says otherwise, since Dask's workers already fill the cores.

>>> import dask.array as da, halokit.dask
>>> image = da.ones((4, 6), chunks=(2, 4))
>>> halokit.dask.convolve(image, [[1, 1, 1]]).compute()[0]
array([2., 3., 3., 3., 3., 2.])
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _catalog
from ._deconvolution import deconvolve
from ._filters import convolve, correlate, fir, stencil
from ._peaks import find_peaks
from ._pipeline import pipeline
from ._piv import piv
from ._warps import resize, rotate, shift, warp_affine

__all__ = [
    "convolve",
    "correlate",
    "deconvolve",
    "find_peaks",
    "fir",
    "pipeline",
    "piv",
    "resize",
    "rotate",
    "shift",
    "stencil",
    "warp_affine",
]

globals().update(_catalog.FUNCTIONS)
__all__ += _catalog.FUNCTIONS

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Any]:
        """The catalog's functions are made on import, where a type checker cannot see them."""
