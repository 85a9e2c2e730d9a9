"""`gaussian` and `box` against SciPy in float64, and the narrow kernels that `convolve` shares with them."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scripts import STRESS

import halokit as hk

BORDERS = ["constant", "nearest", "reflect", "mirror", "wrap"]
TYPES = ["uint8", "uint16", "int16", "float32", "float64"]
SEED = int(os.environ.get("HALOKIT_SEED", "0"))


def noise(rng, shape, dtype):
    if dtype.startswith("float"):
        return rng.uniform(-1, 1, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def random_case(rng):
    """A batch with its samples, its options, and the type of its result."""
    side = lambda: int(rng.choice([1, 2, 15, 33, 64, 65, 100, 200, 400], p=[0.03, 0.03, 0.04, *[0.15] * 6]))  # noqa: E731
    shape = (int(rng.choice([1, 1, 3])), side(), side(), int(rng.choice([1, 1, 2, 3, 3, 4, 5])))
    dtype = str(rng.choice(["uint8", *TYPES]))
    options = {"border": str(rng.choice(BORDERS)), "fill": float(rng.choice([0, 7, 2.5])), "axes": (1, 2)}
    return noise(rng, shape, dtype), options, str(rng.choice([dtype, dtype, dtype, "float32", "int16"]))


def check(found, exact, image, taps, weight=1, counts=0.5):
    """`taps` are those of both axes together."""
    e = 2.0 ** (-53 if "float64" in (image.dtype, found.dtype) else -24)
    bound = (taps + 32) * e * weight * max(np.abs(image.astype(float)).max(), 7)
    if found.dtype.kind == "f":
        bound += np.finfo(found.dtype).eps * np.abs(exact).max()
    else:
        exact, bound = exact.clip(np.iinfo(found.dtype).min, np.iinfo(found.dtype).max), bound + counts
    assert np.abs(found - exact).max() <= bound


def counts_allowed(image, dtype):
    return 1 if image.dtype == dtype == "uint8" else 0.5


@pytest.mark.parametrize("seed", range(4 * STRESS))
def test_random_gaussians(place, seed):
    rng = np.random.default_rng([SEED, seed])
    for _ in range(25):
        image, options, dtype = random_case(rng)
        sigma = rng.choice([0, 0.3, 0.5, 1, 1, 1.5, 2, 3, 5, 12, 70], rng.choice([1, 1, 2])).repeat(2)[[0, -1]]
        order = rng.choice([0, 0, 0, 0, 0, 0, 1, 2], 2).tolist()
        found = place.get(hk.gaussian(place.put(image), sigma.tolist(), order, dtype=dtype, **options))
        exact = ndimage.gaussian_filter(
            image.astype(float), sigma, order, mode=options["border"], cval=options["fill"], axes=(1, 2)
        )
        weight = np.prod([max(1, s**-n) if s else 1 for s, n in zip(sigma, order, strict=True)])
        # SciPy extends each pass by the fill, which a derivative has by then turned into 0.
        if options["border"] == "constant" and any(order):
            lines = [np.pad([1.0], int(4 * s + 0.5)) for s in sigma]
            sums = [
                ndimage.gaussian_filter(line, s, n, mode="constant").sum()
                for line, s, n in zip(lines, sigma, order, strict=True)
            ]
            exact = options["fill"] * np.prod(sums) + ndimage.gaussian_filter(
                image.astype(float) - options["fill"], sigma, order, mode="constant", axes=(1, 2)
            )
        check(found, exact, image, 8 * sigma.sum(), weight, counts_allowed(image, dtype))


@pytest.mark.parametrize("seed", range(4 * STRESS))
def test_random_boxes(place, seed):
    rng = np.random.default_rng([SEED, seed, 1])
    for _ in range(25):
        image, options, dtype = random_case(rng)
        size = rng.choice([1, 2, 3, 5, 9, 15, 16, 17, 31, 32, 33, 51, 64, 101, 700], rng.choice([1, 2])).repeat(2)[
            [0, -1]
        ]
        found = place.get(hk.box(place.put(image), size.tolist(), dtype=dtype, **options))
        exact = ndimage.uniform_filter(
            image.astype(float), size, mode=options["border"], cval=options["fill"], axes=(1, 2)
        )
        check(found, exact, image, size.sum() + 400, counts=counts_allowed(image, dtype))


@pytest.mark.parametrize("seed", range(2 * STRESS))
def test_whole_taps_are_summed_exactly(place, seed):
    rng = np.random.default_rng([SEED, seed, 2])
    for _ in range(25):
        image, options, _ = random_case(rng)
        image, options["fill"] = noise(rng, image.shape, "uint8"), 7
        rows, columns, limit = *rng.choice([1, 2, 3, 3, 5, 7], 2), rng.choice([1, 2, 9])
        draw = lambda *shape: rng.integers(-limit, limit, shape, endpoint=True)  # noqa: B023, E731
        kernel = draw(rows, 1) * draw(1, columns) if rng.random() < 0.5 else draw(rows, columns)
        dtype = str(rng.choice(["uint8", "int16"]))
        found = place.get(hk.correlate(place.put(image), kernel, dtype=dtype, **options))
        exact = ndimage.correlate(image.astype(float), kernel[None, :, :, None], mode=options["border"], cval=7)
        assert_array_equal(found, exact.clip(np.iinfo(dtype).min, np.iinfo(dtype).max))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_along_one_axis(place, rng, axis):
    volume = rng.random((40, 50, 70), "f4")
    for ours, theirs in (
        (hk.gaussian(place.put(volume), 3, 1, axes=axis), ndimage.gaussian_filter1d(volume, 3, axis, 1)),
        (hk.box(place.put(volume), 20, axes=axis), ndimage.uniform_filter1d(volume, 20, axis)),
    ):
        assert_allclose(place.get(ours), theirs, atol=2e-6)


@pytest.mark.parametrize("order", range(9))
def test_every_derivative_and_another_truncation(rng, order):
    signal = rng.random(200)
    assert_allclose(
        hk.gaussian(signal, 2.5, order, truncate=6.1, axes=0),
        ndimage.gaussian_filter1d(signal, 2.5, order=order, truncate=6.1),
        atol=1e-14,
    )


@pytest.mark.parametrize("size", [5, 51, 200])
def test_a_box_forgets_what_it_has_passed(place, size):
    image = np.ones((300, 5000), "f4")
    image[150, 1000], image[20, 3000], image[280, 4000:4002] = 1e30, np.nan, -3e38
    reached = ndimage.maximum_filter(image != 1, size)
    found = place.get(hk.box(place.put(image), size))
    assert_allclose(found[~reached], 1, rtol=2e-5)
    assert_array_equal(~np.isfinite(found), ndimage.maximum_filter(np.isnan(image), size))


def test_a_huge_gaussian_or_box_costs_what_its_image_does(rng):
    image = rng.random((20, 30))
    for found in hk.gaussian(image, 200_000), hk.box(image, 2_000_001):
        assert_allclose(found, image.mean(), rtol=1e-4)


def test_over_chunks(rng):
    array = pytest.importorskip("dask.array")
    import halokit.dask

    image = rng.random((60, 70))
    chunked = array.from_array(image, (25, 30))
    assert_allclose(halokit.dask.gaussian(chunked, (1, 3), (0, 1)), hk.gaussian(image, (1, 3), (0, 1)), atol=1e-14)
    assert_allclose(halokit.dask.box(chunked, 8, "wrap", axes=0), hk.box(image, 8, "wrap", axes=0), atol=1e-14)
    assert_allclose(halokit.dask.box(chunked, (3, 40), axes=(1, 0)), hk.box(image, (40, 3)), atol=1e-14)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: hk.gaussian(x, -1), ValueError, "gaussian: sigma must be finite and at least 0, not -1"),
        (lambda x: hk.gaussian(x, (1, np.nan)), ValueError, "sigma must be finite and at least 0, not nan"),
        (lambda x: hk.gaussian(x, np.inf), ValueError, "sigma must be finite"),
        (lambda x: hk.gaussian(x, 1e9), ValueError, "is over the limit of 1000000 pixels"),
        (lambda x: hk.gaussian(x, ()), ValueError, "sigma has 0 values"),
        (
            lambda x: hk.gaussian(x, (1, 2, 3)),
            ValueError,
            "a value for each of three, needs a volume",
        ),
        (
            lambda x: hk.gaussian(x, (1, 2), axes=0),
            ValueError,
            "sigma has 2 values, but must have one for its one axis",
        ),
        (lambda x: hk.gaussian(x, "wide"), TypeError, "sigma must be a number, or one for each axis, not 'wide'"),
        (lambda x: hk.gaussian(x, 1, -1), ValueError, "order must be from 0 to 8, not -1"),
        (lambda x: hk.gaussian(x, 1, 0.5), TypeError, "order must be an integer"),
        (lambda x: hk.gaussian(x, 1e-9, 8), ValueError, "the taps are too large for float32"),
        (lambda x: hk.gaussian(x, 1, truncate=-1), ValueError, "truncate must be finite and at least 0, not -1"),
        (lambda x: hk.gaussian(x, 1, border="edge"), ValueError, "border"),
        (lambda x: hk.box(x, 0), ValueError, "box: size must be from 1 to 2000001, not 0"),
        (lambda x: hk.box(x, (3, 10**9)), ValueError, "size must be from 1 to 2000001, not 1000000000"),
        (lambda x: hk.box(x, 2.5), TypeError, "size must be an integer, or one for each axis, not 2.5"),
        (lambda x: hk.box(x[..., None].repeat(9, 2), 3), ValueError, "would have 9 channels"),
    ],
)
def test_bad_values_are_refused_by_name(call, error, message):
    with pytest.raises(error, match=message):
        call(np.ones((5, 5), "f4"))
