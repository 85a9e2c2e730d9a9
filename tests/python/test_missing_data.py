"""nan="skip" and masked arrays."""

import warnings

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scripts import STRESS
from volumes import BORDERS, SEED, along, around, extended, noise, random_shape, strided

import halokit as hk


def with_gaps(rng, shape, dtype, share):
    return np.where(rng.random(shape) < share, np.nan, noise(rng, shape, dtype)).astype(dtype)


@pytest.mark.parametrize("shape", [(61, 83), (11, 23, 37)])
@pytest.mark.parametrize(("border", "boundary"), [("constant", "fill"), ("nearest", "extend"), ("wrap", "wrap")])
@pytest.mark.parametrize("method", ["auto", "direct", "fft"])
def test_it_equals_astropy(place, rng, shape, border, boundary, method):
    convolution = pytest.importorskip("astropy.convolution")
    image, kernel = with_gaps(rng, shape, "float32", 0.2), rng.uniform(0.1, 1, (3, 5, 7)[-len(shape) :])
    image[..., 2:11, 10:25] = np.nan
    with warnings.catch_warnings(action="ignore"):
        exact = convolution.convolve(image.astype(float), kernel, boundary, 0.5, normalize_kernel=False)
    found = hk.convolve(place.put(image), kernel, border=border, fill=0.5, method=method, nan="skip")
    assert np.isnan(exact).any()
    assert_allclose(place.get(found), exact, atol=1e-5 * kernel.sum())


@pytest.mark.parametrize("seed", range(3 * STRESS))
def test_random_weighted_means(place, seed):
    rng = np.random.default_rng([SEED, seed])
    for _ in range(25):
        count = int(rng.choice([1, 2, 2, 3]))
        shape, axes = random_shape(rng, count, 6000)
        image = with_gaps(rng, shape, rng.choice(["float32", "float64"]), rng.choice([0, 0.1, 0.9]))
        options = {"border": rng.choice(BORDERS), "fill": rng.choice([0, 2, np.nan]), "nan": "skip", "axes": axes}
        given, kind, sides = (
            strided(rng, place, image),
            rng.integers(3),
            rng.choice([1, 2, 3, 8, [0, 99, 31, 11][count]], count),
        )
        if kind == 0:
            kernel = rng.uniform(0.1, 1, sides)
            found = hk.correlate(given, kernel, **options)
        elif kind == 1:
            kernel, found = np.full(sides, 1 / sides.prod()), hk.box(given, sides.tolist(), **options)
        else:
            kernel = ndimage.gaussian_filter(np.pad(np.ones((1,) * count), 4), 1, mode="constant")
            found = hk.gaussian(given, 1, **options)
        taps = along(kernel, axes, image.ndim)
        wide = extended(image.astype(float), around(taps.shape), options["border"], options["fill"])
        cut = tuple(slice(side // 2, side // 2 + own) for side, own in zip(taps.shape, shape, strict=True))
        sums, weights = (ndimage.correlate(one, taps)[cut] for one in (np.nan_to_num(wide), 1.0 - np.isnan(wide)))
        with np.errstate(invalid="ignore"):
            exact = np.where(weights > 2**-40 * kernel.sum(), kernel.sum() * sums / weights, np.nan)
        assert_allclose(place.get(found), exact, rtol=0, atol=300 * np.finfo(image.dtype).eps * kernel.sum())


def test_taps_that_sum_to_zero_are_refused():
    with pytest.raises(ValueError, match="sum to 0"):
        hk.convolve(np.ones((4, 4)), "sobel-x", nan="skip")
    with pytest.raises(ValueError, match="derivative"):
        hk.gaussian(np.ones((4, 4)), 1, 1, nan="skip")


def pearson(a, b):
    both = ~np.isnan(a + b)
    return np.corrcoef(a[both], b[both])[0, 1]


def test_corr2_leaves_out_the_gaps_of_either(place, rng):
    a = with_gaps(rng, (3, 150, 210), "float32", 0.2) + 100
    b = a + with_gaps(rng, a.shape, "float32", 0.1)
    found = hk.corr2(place.put(a), place.put(b), nan="skip", axes=(1, 2))
    assert_allclose(place.get(found), list(map(pearson, a, b)), atol=1e-6)
    assert np.isnan(hk.corr2(place.put(a[0]), place.put(b[0])))
    assert np.isnan(hk.corr2(place.put(a[0] * np.nan), place.put(b[0]), nan="skip"))
    masked = np.ma.array(np.nan_to_num(a[0], nan=1e6), mask=np.isnan(a[0]))
    assert hk.corr2(masked, b[0], nan="skip") == pytest.approx(pearson(a[0], b[0]), abs=1e-6)


@pytest.mark.parametrize("method", ["auto", "direct", "fft"])
@pytest.mark.parametrize("masks", [False, True])
def test_match_scores_what_both_have(place, rng, method, masks):
    image = with_gaps(rng, (40, 57), "float32", 0.1) + 50
    template = image[20:29, 30:42] + with_gaps(rng, (9, 12), "float32", 0.1) / 9
    image[:14, :20] = np.nan
    mask = rng.random(template.shape) < 0.9 if masks else np.ones(template.shape, bool)
    found = hk.match(place.put(image), place.put(template), place.put(mask) if masks else None, method, nan="skip")

    kept = np.where(mask, template, np.nan)
    exact = [
        [pearson(one, kept) if 4 * np.isfinite(one + kept).sum() >= np.isfinite(kept).sum() else np.nan for one in row]
        for row in sliding_window_view(image, template.shape)
    ]
    assert_allclose(place.get(found), exact, atol=1e-4)


FILTERS = {
    "convolve": lambda image, **options: hk.convolve(image, "box:3", border="reflect", **options),
    "gaussian": lambda image, **options: hk.gaussian(image, 0.3, **options),
    **{
        name: lambda image, name=name, **options: getattr(hk, name)(image, 3, **options)
        for name in ("box", "median", "minimum", "maximum")
    },
}


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("dtype", ["float64", "uint16", "int32"])
def test_masked_samples_reach_no_result_and_come_back(name, dtype):
    image = np.ma.masked_equal(np.pad([[60000]], 4, constant_values=5).astype(dtype), 60000)
    spread, skipped = FILTERS[name](image), FILTERS[name](image, nan="skip")
    assert_array_equal(spread.mask, ndimage.maximum_filter(image.mask, 3))
    assert_array_equal(skipped.mask, image.mask)
    for result in spread, skipped:
        assert result.dtype == FILTERS[name](image.data).dtype
        assert_allclose(result.compressed(), 5, 1e-6)
        assert result.data[4, 4] == 60000
    assert isinstance(FILTERS[name](image[:3]), np.ma.MaskedArray)


@pytest.mark.parametrize(
    "call",
    [
        lambda image: hk.rotate(image, 30),
        lambda image: hk.shift(image, (1, 0)),
        lambda image: hk.stencil(image, "box:3", 1),
        lambda image: hk.reconstruct(image),
        lambda image: hk.fir(image, [1, 1]),
        lambda image: hk.deconvolve(image, [[1, 1]], 1),
        lambda image: hk.piv(image, image, 8),
        lambda image: hk.convolve(image.data, image),
        lambda image: hk.box(image, 3, out=np.empty(image.shape)),
    ],
)
def test_what_cannot_leave_them_out_refuses_them(call):
    with pytest.raises(ValueError, match="masked samples"):
        call(np.ma.masked_equal(np.eye(20), 1))
