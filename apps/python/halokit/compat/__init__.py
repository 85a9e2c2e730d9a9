"""`scipy.ndimage` and `scipy.signal`, for switching by changing an import, and scikit-image's `match_template`.

Both modules offer every name of SciPy's. What halokit does not do, or would do more slowly, goes to SciPy, or to
`cupyx.scipy` for CuPy arrays. Results differ only by rounding. With HALOKIT_COMPAT=log, standard error says what went
where. With HALOKIT_COMPAT=strict, or without SciPy, what halokit does not do raises NotImplementedError.

>>> from halokit.compat import signal
>>> signal.convolve2d([[1, 2, 3]], [[1, -1]])
array([[ 1,  1,  1, -3]])
"""

from . import ndimage, signal
from ._template import match_template

__all__ = ["match_template", "ndimage", "signal"]
