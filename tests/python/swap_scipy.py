"""A pytest plugin that puts the stand-ins in the place of SciPy's functions, for SciPy's own tests.

Those have tiny arrays, which would all go back to SciPy. So halokit is given every call that it covers.
"""

import functools
import importlib

import pytest

from halokit import compat
from halokit.compat import _routing

called = []


def noting_calls(function):
    @functools.wraps(function)
    def noted(*args, **kwargs):
        called.append(function.__name__)
        return function(*args, **kwargs)

    return noted


def pytest_configure():
    _routing.FEWEST_SAMPLES = 0
    _routing.may_leave = lambda: False
    for module in "ndimage", "signal":
        theirs = importlib.import_module(f"scipy.{module}")
        for name, ours in list(vars(getattr(compat, module)).items()):
            if not name.startswith("_"):
                original = _routing._original("scipy", module, name)
                swapped = noting_calls(ours)
                # SciPy's tests look up what each function can do by its identity.
                capabilities = importlib.import_module("scipy._lib._array_api").xp_capabilities_table
                if original in capabilities:
                    capabilities[swapped] = capabilities[original]
                setattr(theirs, name, swapped)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    called.clear()
    try:
        return (yield)
    finally:
        item.user_properties.append(("calls", bool(called)))
