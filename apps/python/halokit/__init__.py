"""Fast filters, deconvolution, warps, stencils, registration, matching, tracking and PIV, on CPUs and NVIDIA GPUs.

`pipeline` fuses a chain of your own into one kernel.

Arrays come from NumPy, CuPy, PyTorch or JAX, with any strides, and results are of the same kind on the same device.
Positions are (x, y), with y down.

`axes` names the rows and columns of the images, and `axis` the time of signals; every other axis is a batch. Without
them an image is (rows, columns) or (..., rows, columns, channels), and signals are (..., channels, samples). A guess of
over 4 channels gets a warning or a refusal, unless `channels_last=True` confirms it. `channels_last=False` is short for
`axes=(-2, -1)`. A kernel of three axes, or a value for each of three, means volumes along the last three axes.

A masked array's masked samples count as NaN, which `nan="skip"` leaves out. A filter gives a masked array back.

Samples are uint8, uint16, int16, float32 or float64. Bool is converted to uint8, int8 to int16, 16-bit floats to
float32, and wider integers to float64. Integer results are rounded half to even and saturated.

These options are the same everywhere:

- `dtype`: the result's type.
- `out`: an array to write the result to, which is then returned.
- `device`: "auto" leaves GPU data there, and sends host data only if that pays. "cpu" and "cuda" are obeyed or refused.
- `threads`: CPU threads; 0 takes all that the process may use.

Bad input raises ValueError or TypeError, and running out of memory MemoryError. Ctrl-C ends a long call. The error
bounds below hold against a double-precision reference, where e is 2^-24 for sums in float32 and 2^-53 for sums in
float64.

>>> import numpy as np, halokit as hk
>>> hk.convolve(np.eye(3, dtype=np.uint8), [[1, 1]])
array([[1., 0., 0.],
       [1., 1., 0.],
       [0., 1., 1.]], dtype=float32)
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _catalog, _native
from ._convolution import convolve, correlate
from ._deconvolution import deconvolve
from ._fir import FirStream, fir, fir_taps
from ._iir import IirStream, iir, iir_sections
from ._matching import Tracker, TrackResult, corr2, match
from ._peaks import Peaks, find_peaks
from ._pipelines import pipeline, repeat
from ._piv import piv
from ._piv_field import PivField
from ._process import release_memory, use_cached_kernels
from ._registration import Drifts, Placements, locate, register
from ._resample import ResampleStream, resample
from ._rotation import rotate
from ._stencils import reconstruct, stencil
from ._warps import remap, resize, shift, warp_affine, warp_perspective

__version__ = _native.version

__all__ = [
    "Drifts",
    "FirStream",
    "IirStream",
    "Peaks",
    "PivField",
    "Placements",
    "ResampleStream",
    "TrackResult",
    "Tracker",
    "convolve",
    "corr2",
    "correlate",
    "deconvolve",
    "find_peaks",
    "fir",
    "fir_taps",
    "iir",
    "iir_sections",
    "locate",
    "match",
    "pipeline",
    "piv",
    "reconstruct",
    "register",
    "release_memory",
    "remap",
    "repeat",
    "resample",
    "resize",
    "rotate",
    "shift",
    "stencil",
    "use_cached_kernels",
    "warp_affine",
    "warp_perspective",
]

globals().update(_catalog.FUNCTIONS)
__all__ += _catalog.FUNCTIONS

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Any]:
        """The catalog's functions are made on import, where a type checker cannot see them."""
