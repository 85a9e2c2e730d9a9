"""The package's signatures say what the library declares."""

import inspect
import pickle
from collections.abc import Sequence
from typing import Literal

import pytest

import halokit as hk
import halokit.dask

DECLARED = hk._native.declared_options()
EXECUTION = DECLARED.pop("execution")
DECLARED.update({entry.name: entry.options() for entry in hk._native.catalog()})
NOT_IN_DASK = {"tolerance", "steps_per_pass"}
FUNCTIONS = [(module, name) for module in (hk, hk.dask) for name in DECLARED if name in module.__all__]


@pytest.mark.parametrize(("module", "name"), FUNCTIONS, ids=[f"{module.__name__}.{name}" for module, name in FUNCTIONS])
def test_keywords_defaults_and_types(module, name):
    function = getattr(module, name)
    parameters = inspect.signature(function).parameters
    for option, _, default, annotation in DECLARED[name] + EXECUTION:
        if module is hk.dask and option in NOT_IN_DASK:
            continue
        assert parameters[option].default == (1 if (module, option) == (hk.dask, "threads") else default), option
        assert parameters[option].annotation == eval(
            annotation, {"Literal": Literal, "Sequence": Sequence, **vars(hk._types)}
        ), option
    assert pickle.loads(pickle.dumps(function)) is function


def test_every_entry_of_the_catalog_is_offered_and_documented():
    for entry in hk._native.catalog():
        assert entry.name in set(hk.__all__) & set(hk.dask.__all__)
        assert entry.documentation in getattr(hk, entry.name).__doc__
