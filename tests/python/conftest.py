import os

import numpy as np
import pytest

import halokit as hk

# Kernels in the user's own cache would take the place of the shipped ones.
os.environ["HALOKIT_CACHE"] = "off"
# JAX would keep most of the GPU's memory from the tests that come after it.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"


@pytest.fixture
def rng():
    """Seeded anew, so that a test's data does not depend on which tests ran before it."""
    return np.random.default_rng(0)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    try:
        hk.edges([[0]], device=request.param)
    except ValueError:
        pytest.skip("there is no GPU")
    return request.param


class Host:
    put = get = staticmethod(np.asarray)


class Gpu:
    def __init__(self):
        cupy = pytest.importorskip("cupy")
        if not cupy.is_available():
            pytest.skip("there is no GPU")
        self.put, self.get = cupy.asarray, cupy.asnumpy


@pytest.fixture(params=[Host, Gpu])
def place(request):
    """Where the arrays of a test lie."""
    return request.param()
