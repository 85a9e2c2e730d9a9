"""Every name of `scipy.ndimage`. Those that are imported here are done by halokit where it can."""

# ruff: noqa: F401
from ._interpolation import affine_transform, map_coordinates, rotate, shift, spline_filter, zoom
from ._linear import (
    convolve,
    convolve1d,
    correlate,
    correlate1d,
    gaussian_filter,
    gaussian_filter1d,
    gaussian_gradient_magnitude,
    gaussian_laplace,
    laplace,
    prewitt,
    sobel,
    uniform_filter,
    uniform_filter1d,
)
from ._ranks import (
    grey_closing,
    grey_dilation,
    grey_erosion,
    grey_opening,
    maximum_filter,
    maximum_filter1d,
    median_filter,
    minimum_filter,
    minimum_filter1d,
)
from ._routing import offer_all_names as _offer_all_names

__getattr__, __dir__ = _offer_all_names("ndimage", globals())
