"""Richardson-Lucy, against scikit-image and a plain loop in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal
from scripts import STRESS
from skimage.restoration import richardson_lucy
from volumes import BORDERS, SEED, along, around, extended, random_shape, strided

import halokit as hk


def bell(sides):
    grid = np.meshgrid(*(np.linspace(-2.5, 2.5, side) for side in sides), indexing="ij")
    psf = np.exp(-(np.sqrt(sum(axis**2 for axis in grid)) ** 1.5))
    return psf / psf.sum()


def plain_loop(image, psf, iterations, border):
    psf, estimate = psf / psf.sum(), np.ones(image.shape)
    widths = around(psf.shape)
    for _ in range(iterations):
        blurred = signal.fftconvolve(extended(estimate, [pair[::-1] for pair in widths], border), psf, "valid")
        estimate *= signal.fftconvolve(extended(image / blurred, widths, border), np.flip(psf), "valid")
    return estimate


@pytest.mark.parametrize(
    ("shape", "sides"),
    [
        ((5, 7), (3, 3)),
        ((131, 259), (21, 21)),
        ((300, 97), (5, 45)),
        ((9, 8), (15, 15)),
        ((17, 37, 67), (5, 7, 3)),
        ((23, 70, 61), (15, 13, 17)),
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_it_equals_scikit_image(place, rng, shape, sides, dtype):
    image, psf = rng.uniform(100, 1000, shape).astype(dtype), bell(sides) * rng.uniform(0.8, 1, sides)
    exact = richardson_lucy(image.astype(float), psf, 10, clip=False)
    found = place.get(hk.deconvolve(place.put(image), psf, 10, "constant"))
    assert found.dtype == dtype
    assert_allclose(found, exact, rtol=0, atol=max(320 * np.finfo(dtype).eps, 1e-11) * exact.max())


@pytest.mark.parametrize("seed", range(3 * STRESS))
def test_random_problems(place, seed):
    rng = np.random.default_rng([SEED, seed])
    for _ in range(12):
        count = int(rng.choice([2, 3]))
        shape, axes = random_shape(rng, count, 20_000)
        image = rng.uniform(20, 250, shape).astype(rng.choice(["uint8", "uint16", "float32", "float64"]))
        sides, border, iterations = (
            rng.choice([1, 2, 3, 5, 12, 19], count),
            rng.choice(BORDERS),
            int(rng.integers(1, 6)),
        )
        psf = rng.uniform(0.2, 1, sides) if rng.random() < 0.7 else np.ones(sides)
        found = place.get(hk.deconvolve(strided(rng, place, image), psf, iterations, border, axes=axes))
        exact = plain_loop(image, along(psf, axes, image.ndim), iterations, border)
        assert_allclose(found, exact, rtol=0, atol=32 * iterations * np.finfo(found.dtype).eps * exact.max())


@pytest.mark.parametrize("shape", [(200, 260), (20, 60, 70)])
def test_spots_on_nothing_are_never_negative_and_keep_their_light(place, rng, shape):
    psf, truth = bell((15,) * len(shape)), np.zeros(shape)
    truth[(10, 30, 30)[-len(shape) :]] = 60000
    image = signal.fftconvolve(truth, psf, "same").round().astype(np.float32)
    image[0, :3] = -5
    found = place.get(hk.deconvolve(place.put(image), psf, 30))
    assert found.min() >= 0
    assert found.argmax() == truth.argmax()
    assert found.max() > 5 * image.max()
    assert found.sum() == pytest.approx(image.clip(0).sum(), 1e-3)
    assert not place.get(hk.deconvolve(place.put(0 * image), psf, 3)).any()


def test_borders_do_not_ring(place):
    assert_allclose(place.get(hk.deconvolve(place.put(np.full((90, 110), 7, np.uint8)), bell((21, 21)), 30)), 7, 1e-4)


def test_a_result_can_go_on_and_may_replace_the_image(place, rng):
    image, psf = place.put(rng.uniform(1, 9, (40, 50))), bell((5, 5))
    whole = place.get(hk.deconvolve(image, psf, 7))
    half = hk.deconvolve(image, psf, 3)
    assert_allclose(place.get(hk.deconvolve(image, psf, 4, start=half, out=half)), whole, 1e-12)
    assert_array_equal(place.get(hk.deconvolve(image, psf, 7, out=image)), whole)


def test_progress_rises_and_its_exception_ends_the_run(rng):
    shares = []

    def watch(share):
        shares.append(share)
        if len(shares) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        hk.deconvolve(rng.random((200, 200)), bell((9, 9)), 10**8, progress=watch)
    assert 0 < shares[0] < shares[1] < shares[2] < 1


@pytest.mark.parametrize(
    ("psf", "options", "cause"),
    [
        ([[1, -0.5]], {}, "must not be negative, but holds -0.5"),
        (np.ones((0, 3)), {}, "PSF is empty"),
        (np.zeros((3, 3)), {}, "zero everywhere"),
        ([[1, np.nan]], {}, "PSF holds nan"),
        ([1, 1], {}, "must have 2 axes or 3"),
        (np.ones((1, 1, 1, 1)), {}, "must have 2 axes or 3"),
        (np.ones((3, 3, 3)), {}, "needs a volume"),
        (np.ones((3, 3, 3)), {"axes": (0, 1)}, "PSF has 3 axes, but axes names 2"),
        ([[1]], {"iterations": -1}, "0 or more"),
        ([[1]], {"start": np.ones((2, 2))}, "bad start"),
        ([[1]], {"image": np.full((4, 4), np.nan)}, "holds a NaN"),
        ([[1]], {"image": np.broadcast_to(np.uint8(1), (2**16, 2**15)), "dtype": "uint8"}, "limit is 2147483647"),
        (np.broadcast_to(1.0, (2**14, 2**14)), {}, "limit"),
    ],
)
def test_bad_input_names_its_cause(psf, options, cause):
    with pytest.raises(ValueError, match=cause):
        hk.deconvolve(**{"image": np.ones((4, 4)), "psf": psf, "iterations": 1, **options})
