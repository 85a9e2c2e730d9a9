"""Every name of `scipy.signal`. Those that are imported here are done by halokit where it can."""

# ruff: noqa: F401
from ._convolutions import convolve, convolve2d, correlate, correlate2d, fftconvolve, oaconvolve
from ._routing import offer_all_names as _offer_all_names
from ._signals import lfilter, medfilt2d, resample_poly, sosfilt, sosfiltfilt, upfirdn

# A program that imports * from both modules has always got these two from ndimage.
__getattr__, __dir__ = _offer_all_names("signal", globals(), unlisted=("convolve", "correlate"))
