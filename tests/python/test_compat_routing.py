"""Which calls go to halokit and which to SciPy, and what a program sees of that."""

import inspect
import os
import pickle
import re
import subprocess
import sys
import weakref
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import skimage.feature
from numpy.testing import assert_allclose, assert_array_equal
from scripts import STRESS

from halokit.compat import match_template, ndimage, signal

IMAGE = np.random.default_rng(0).random((300, 320))
KERNEL = IMAGE[:3, :4]
HOLED = np.where(IMAGE < 0.001, np.nan, IMAGE)
MODULES = {"ndimage": ndimage, "signal": signal}


def described(function):
    return [(it.name, it.kind, it.default) for it in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("module", MODULES)
def test_every_name_is_there_with_its_arguments_and_defaults(module):
    ours, theirs = MODULES[module], getattr(scipy, module)
    assert set(dir(ours)) == set(theirs.__all__) == {*ours.__all__, "convolve", "correlate"}
    for name in theirs.__all__:
        mine, original = getattr(ours, name), getattr(theirs, name)
        assert described(mine) == described(original) if inspect.isfunction(original) else mine is original
    assert not hasattr(ours, "no_such_name")
    assert described(match_template) == described(skimage.feature.match_template)


def test_functions_can_be_pickled():
    for function in ndimage.label, ndimage.gaussian_filter, signal.butter:
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    ("module", "name", "arguments"),
    [
        ("ndimage", "convolve", (IMAGE + 1j, KERNEL)),
        ("ndimage", "convolve", (IMAGE, [[np.nan]])),
        ("ndimage", "convolve", (IMAGE.reshape(15, 20, 16, 20), np.ones((2, 2, 2, 2)))),
        ("ndimage", "correlate", (IMAGE.reshape(2, -1), np.ones((17, 1)))),
        ("ndimage", "median_filter", (HOLED, 3)),
        ("ndimage", "uniform_filter", (HOLED, 3)),
        ("ndimage", "grey_erosion", (IMAGE, None, None, KERNEL)),
        ("ndimage", "shift", (IMAGE, 0.3, None, 1, "wrap")),
        ("ndimage", "rotate", (HOLED, 10)),
        ("ndimage", "affine_transform", (IMAGE, np.ones((2, 2)))),
        ("ndimage", "percentile_filter", (IMAGE, 30, 3)),
        ("signal", "convolve2d", (np.full((300, 320), 2**40), [[2**20]])),
        ("signal", "fftconvolve", (HOLED, KERNEL)),
        ("signal", "lfilter", ([1], [1, 0.5], IMAGE)),
        ("signal", "sosfilt", ([[1, 0, 0, 1, -1, 0]], IMAGE)),
        ("signal", "hilbert", (IMAGE,)),
    ],
)
def test_what_is_not_covered_goes_to_scipy_unless_strict(monkeypatch, module, name, arguments):
    ours = getattr(MODULES[module], name)
    if name != "correlate":  # There SciPy reads past the ends of its data.
        assert_array_equal(ours(*arguments), getattr(getattr(scipy, module), name)(*arguments))
    monkeypatch.setenv("HALOKIT_COMPAT", "strict")
    with pytest.raises(NotImplementedError, match="does not cover"):
        ours(*arguments)


def test_what_halokit_does_not_do_follows_the_arrays(place):
    found = ndimage.percentile_filter(place.put(IMAGE), 30, 3), ndimage.median_filter(place.put(KERNEL), 3)
    expected = scipy.ndimage.percentile_filter(IMAGE, 30, 3), scipy.ndimage.median_filter(KERNEL, 3)
    for mine, theirs in zip(found, expected, strict=True):
        assert type(mine) is type(place.put(theirs))
        assert_array_equal(place.get(mine), theirs)


@pytest.mark.parametrize("policy", ["", "strict"])
@pytest.mark.parametrize(
    ("module", "name", "arguments"),
    [
        ("ndimage", "convolve", (IMAGE, [1, 2])),
        ("ndimage", "convolve", (IMAGE, KERNEL, None, "edge")),
        ("ndimage", "convolve", (KERNEL, KERNEL, None, "edge")),
        ("ndimage", "convolve", (IMAGE, KERNEL, None, "wrap", 0, 2)),
        ("ndimage", "gaussian_filter", (IMAGE, (1, 2, 3))),
        ("ndimage", "gaussian_filter", (IMAGE, 1, -1)),
        ("ndimage", "sobel", (IMAGE, 2)),
        ("ndimage", "minimum_filter1d", (IMAGE, 0)),
        ("ndimage", "zoom", (IMAGE, 2, None, 6)),
        ("ndimage", "rotate", (IMAGE, 9, (0, 1), True, IMAGE.T, 1)),
        ("signal", "convolve2d", (IMAGE, IMAGE.T, "valid")),
        ("signal", "fftconvolve", (IMAGE, IMAGE.T, "full", 0)),
        ("signal", "lfilter", ([1, 2], 1, IMAGE, -1, np.ones((3, 2)))),
        ("signal", "medfilt2d", (IMAGE, 4)),
    ],
)
def test_bad_calls_raise_what_scipy_raises(monkeypatch, policy, module, name, arguments):
    with pytest.raises((ValueError, RuntimeError)) as theirs:
        getattr(getattr(scipy, module), name)(*arguments)
    monkeypatch.setenv("HALOKIT_COMPAT", policy)
    with pytest.raises(theirs.type, match=re.escape(str(theirs.value))) as ours:
        getattr(MODULES[module], name)(*arguments)
    assert ours.type is theirs.type


@pytest.mark.parametrize("name", ["gaussian_filter", "uniform_filter", "median_filter", "grey_opening", "shift"])
def test_an_output_may_be_the_input(name):
    image = IMAGE.copy()
    assert getattr(ndimage, name)(image, 3, output=image) is image
    assert_allclose(image, getattr(scipy.ndimage, name)(IMAGE, 3), atol=1e-9)


def test_a_call_that_comes_again_sees_what_has_changed(place, monkeypatch):
    monkeypatch.setenv("HALOKIT_COMPAT", "strict")
    image, weights, shift, output = place.put(IMAGE.copy()), place.put(KERNEL.copy()), [1.5, 2], place.put(IMAGE * 0)
    for turn in range(6):
        image += 1
        weights[0, 0], shift[0] = turn // 2, turn // 3
        data, taps = place.get(image), place.get(weights)
        found = ndimage.correlate(image, weights, output if turn % 2 else None), ndimage.shift(image, shift)
        assert (found[0] is output) == bool(turn % 2)
        for mine, theirs in zip(
            found, [scipy.ndimage.correlate(data, taps), scipy.ndimage.shift(data, shift)], strict=True
        ):
            assert_allclose(place.get(mine), theirs, atol=1e-9)


def test_a_remembered_call_keeps_no_array_and_still_looks_for_nan():
    for name in ["gaussian_laplace", "uniform_filter", "grey_opening", "rotate"]:
        arrays = [image := IMAGE.copy(), getattr(ndimage, name)(image, 3)]
        references = list(map(weakref.ref, arrays))
        del image, arrays
        assert [reference() for reference in references] == [None, None]
        assert_allclose(getattr(ndimage, name)(HOLED, 3), getattr(scipy.ndimage, name)(HOLED, 3), atol=1e-9)


def run(program, policy):
    start = "import numpy as np; from halokit.compat import ndimage, signal; image = np.ones((300, 300), 'f4')\n"
    environment = {**os.environ, "HALOKIT_COMPAT": policy}
    return subprocess.run(
        [sys.executable, "-c", program.replace("START", start)], env=environment, capture_output=True, text=True
    )


def test_the_log_says_once_what_went_where_and_why():
    calls = "ndimage.sobel(image); ndimage.sobel(image[:9]); ndimage.label(image); signal.lfilter([1], [1, 0.5], image)"
    assert run(f"START{calls}; {calls}", "log").stderr.splitlines() == [
        "halokit.compat: ndimage.sobel went to halokit",
        "halokit.compat: ndimage.sobel went to scipy: halokit would be slower for small arrays and lists",
        "halokit.compat: ndimage.label went to scipy: halokit has no such function",
        "halokit.compat: signal.lfilter went to scipy: halokit.compat does not cover IIR filters: a must be one number",
    ]
    assert "must be log or strict" in run("STARTndimage.sobel(image)", "verbose").stderr


@pytest.mark.parametrize("call", ["ndimage.label(image)", "signal.lfilter([1], [1, 0.5], image)"])
def test_without_scipy_only_halokit_is_left(call):
    done = run(f"import sys; sys.modules['scipy'] = None\nSTARTprint(ndimage.sobel([1, 2, 4])); {call}", "")
    assert done.stdout == "[1 3 2]\n"
    assert re.search("NotCoveredError: .* does not cover", done.stderr)


LAST_BITS = {
    "test_gauss03": "It wants a total of float32 within 3e-8.",
    "test_multiple_modes_sequentially": "It wants a filter of two axes to equal two of one, to the bit.",
    "test_gaussian_radius": "It wants a radius and a truncation to give the same bits.",
    "test_complex_fir_dlti": "It wants upfirdn to equal SciPy's decimate to the bit.",
}


@pytest.mark.skipif(STRESS == 1, reason="set HALOKIT_STRESS to run SciPy's tests")
@pytest.mark.parametrize("policy", ["", "strict"])
def test_scipys_own_tests_pass_with_the_stand_ins(tmp_path, policy):
    suites = ["ndimage.tests.test_filters", "ndimage.tests.test_interpolation", "signal.tests.test_signaltools"]
    paths = os.pathsep.join([str(Path(__file__).parent), *map(os.path.abspath, sys.path)])
    command = [sys.executable, "-m", "pytest", "-p", "swap_scipy", "--junitxml=results.xml", "--tb=no", "--pyargs"]
    environment = {**os.environ, "PYTHONPATH": paths, "HALOKIT_COMPAT": policy}
    subprocess.run([*command, *(f"scipy.{suite}" for suite in suites)], cwd=tmp_path, env=environment, check=False)
    cases = ElementTree.parse(tmp_path / "results.xml").findall(".//property[@value='True']/../..")
    failed = [case.get("name").partition("[")[0] for case in cases if case.find("failure") is not None]
    assert len(cases) > 2000
    assert len(failed) <= len(cases) / 4 if policy else set(failed) <= set(LAST_BITS)
