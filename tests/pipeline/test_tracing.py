"""What is compiled in, what is refused, and what happens without a compiler."""

import operator
import os
import pickle
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from conftest import assert_fused_equals_plain

import halokit as hk
import halokit.dask

IMAGE = np.arange(48, dtype="f4").reshape(6, 8)
COLOUR = np.dstack([IMAGE] * 3)


@hk.pipeline
def blend(image, share, sigma=1):
    return image + share * (hk.gaussian(image, sigma) - image)


def text_of(function, tmp_path, *arguments):
    function.save(tmp_path / "saved.hkp", *arguments)
    return (tmp_path / "saved.hkp").read_text()


def test_numbers_are_parameters_unless_python_needs_their_value(tmp_path, capfd):
    assert text_of(blend, tmp_path, IMAGE, 0.25, 2).splitlines() == [
        "halokit pipeline 1",
        "input image: float32",
        "param share = 0.25",
        "t3 = image + (share * (gaussian(image, [2, 2], border=reflect) - image))",
        "output blend: float32 = t3",
    ]
    for share, sigma, compiles in (0.25, 3, 1), (0.5, 3, 0), (0.5, 1.5, 1):
        assert_fused_equals_plain(blend, IMAGE, share, sigma)
        assert capfd.readouterr().err.count("compiling a pipeline") == compiles


def test_a_kernel_and_a_branch_on_an_argument_are_compiled_in():
    def filtered(image, kernel, gain, input):
        return hk.convolve(image, kernel / kernel.sum()) * (gain if gain > 1 else 1) + input

    fused = hk.pipeline(filtered)
    for kernel, gain in (np.ones((2, 3)), 2), (np.eye(3), 0):
        assert_fused_equals_plain(fused, IMAGE, kernel, gain, 5)


def test_a_pipeline_may_call_another_and_be_pickled():
    assert_fused_equals_plain(lambda image: blend(blend(image, 0.5), 0.25), IMAGE)
    assert pickle.loads(pickle.dumps(blend)) is blend


def test_values_that_are_used_again_and_again_compile_soon():
    def folded(u):
        for _ in range(60):
            u = np.minimum(u * u, 1 - u)
        return u

    assert_fused_equals_plain(folded, IMAGE / 48)


def leaks(image):
    inner = []
    hk.repeat(lambda u: inner.append(u + 1) or inner[0], image, 2)
    return inner[0] + 1


@pytest.mark.parametrize(
    ("function", "image", "error", "cause"),
    [
        (lambda a: a if a > 0 else -a, IMAGE, TypeError, "numpy.where"),
        (lambda a: a if a.max() > 0 else -a, IMAGE, TypeError, "cannot see pixels"),
        (lambda a: np.sort(a), IMAGE, TypeError, "numpy.sort cannot be traced"),
        (lambda a: np.asarray(a), IMAGE, TypeError, "needs its pixels"),
        (lambda a: hk.edges(a), IMAGE, TypeError, "halokit.edges cannot be traced"),
        (lambda a: a[1:] - a[:-1], IMAGE, TypeError, "halokit.shift"),
        (lambda a: a / a.shape[0], IMAGE, TypeError, "every size"),
        (lambda a: a - a.mean(), IMAGE, ValueError, "is final"),
        (lambda a: a.sum(axis=0), IMAGE, TypeError, "only along the last axis"),
        (lambda a: a + IMAGE, IMAGE, TypeError, "pass it as one"),
        (lambda a: a * a[..., 0], COLOUR, TypeError, r"\[\.\.\., None\]"),
        (lambda a: operator.iadd(a[..., 0], 1) + a[..., 0], COLOUR, TypeError, "shares memory"),
        (lambda a: a[..., 0] + operator.iadd(a, 1)[..., 0], COLOUR, TypeError, "shares memory"),
        (lambda a: a * 1j, IMAGE, TypeError, "no real number"),
        (lambda a: hk.convolve(a, "edge", mode="valid"), IMAGE, TypeError, "mode is same"),
        (lambda a: hk.box(a, 3, axes=(0, 2)), COLOUR, TypeError, "rows and the columns"),
        (lambda a: 3, IMAGE, TypeError, "must return"),
        (lambda a: a, [1, 2], TypeError, "takes no image"),
        (lambda a: hk.gaussian(a, -1), IMAGE, ValueError, "sigma must be"),
        (lambda a: hk.convolve(a, 'edge") + ("'), IMAGE, ValueError, "no kernel named"),
        (lambda a: hk.box(a, 3, border="wrap) + (1"), IMAGE, ValueError, "border must be"),
        (lambda a: hk.repeat(np.sin, a, -1), IMAGE, ValueError, "at least 0"),
        (lambda a: sum(a * n for n in range(30_000)), IMAGE, ValueError, "halokit.repeat"),
        (leaks, IMAGE, ValueError, "from inside repeat"),
    ],
)
def test_what_cannot_be_traced_is_a_clear_error(function, image, error, cause):
    with pytest.raises(error, match=cause):
        hk.pipeline(function)(image)


def test_an_image_may_change_in_place_once_its_views_are_gone():
    def tinted(image):
        scaled = image * 2
        red = scaled[..., 0].copy()
        red += 1
        scaled += red[..., None]
        return scaled

    np.testing.assert_array_equal(hk.pipeline(tinted)(COLOUR), tinted(COLOUR))


def test_bad_arguments_of_a_call_are_refused_before_it_compiles(capfd):
    settle = hk.pipeline(lambda a, b, steps: hk.repeat(lambda u: u * b, a, steps))
    with pytest.raises(ValueError, match="one size"):
        settle(IMAGE, IMAGE.T, 1)
    with pytest.raises(ValueError, match="whole number"):
        settle(IMAGE, IMAGE, 1.5)
    with pytest.raises(ValueError, match="out has shape"):
        settle(IMAGE, IMAGE, 1, out=IMAGE.T.copy())
    assert not capfd.readouterr().err


SCRIPT = """
import warnings, numpy as np, halokit as hk
from concurrent.futures import ThreadPoolExecutor
twice = hk.pipeline(lambda a: hk.box(a, 3) * 2)
image = np.ones((5, 6), "f4")
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    sums = [twice(image, dtype="uint8").sum()] if THREADS == 1 else []
    sums += ThreadPoolExecutor(THREADS).map(lambda _: twice(image, dtype="uint8").sum(), range(4))
print(*set(sums), *(warning.message for warning in seen))
"""


def run_script(threads, **variables):
    command = [sys.executable, "-c", f"THREADS = {threads}" + textwrap.dedent(SCRIPT)]
    done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=True)
    return done.stdout.strip(), done.stderr.count("compiling a pipeline")


def test_a_kernel_is_compiled_once_and_without_a_compiler_the_function_runs_as_it_is(tmp_path):
    cache = str(tmp_path / "cache")
    assert run_script(4, HALOKIT_CACHE=cache) == ("60", 1)
    assert [path.suffix for path in Path(cache).iterdir()] == [".kernel"]

    shutil.copytree(Path(hk.__file__).parent, tmp_path / "halokit", ignore=shutil.ignore_patterns("bin"))
    assert run_script(1, HALOKIT_CACHE=cache, PYTHONPATH=str(tmp_path)) == ("60", 0)
    printed, compiled = run_script(1, PYTHONPATH=str(tmp_path))
    assert (printed.count("runs unfused"), compiled) == (1, 0)
    assert printed.startswith("60 ")


@pytest.mark.parametrize("border", ["mirror", "wrap"])
def test_dask_gives_what_one_call_gives(rng, border):
    def spread(photo, mask, steps):
        u = hk.repeat(lambda u: hk.box(u, (3, 5), border=border) * mask[..., None], photo, steps)
        return hk.shift(u, (2, -1), border=border), u[..., 0] > 2

    photo, mask = rng.random((2, 41, 50, 3), "f4"), 1 - rng.random((41, 50), "f4") / 4
    chunked = da.from_array(photo, (1, 13, (20, 27, 3), 2)), da.from_array(mask, 17)
    for ours, theirs in zip(halokit.dask.pipeline(spread)(*chunked, 3), spread(photo, mask, 3), strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours.compute(), theirs, 0, 1e-5)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda a: a.sum(), "only images"),
        (lambda a: hk.box(hk.box(a, 3), 3, border="wrap"), "cannot be mixed"),
        (lambda a: 2 * hk.rotate(a, 30), "cannot go by chunks"),
        (lambda a: 2 * hk.shift(a, (0.5, 0), "spline3"), "cannot go by chunks"),
    ],
)
def test_dask_refuses_what_chunks_cannot_give(function, cause):
    with pytest.raises(ValueError, match=cause):
        halokit.dask.pipeline(function)(da.from_array(IMAGE, 3))
