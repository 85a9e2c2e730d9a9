"""Convolution and smoothing along three axes, against SciPy in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal
from scripts import STRESS
from volumes import BORDERS, SEED, TYPES, along, around, extended, noise, random_shape, strided

import halokit as hk


def check(found, exact, scale, terms, types):
    assert found.shape == exact.shape
    bound = (terms + 8) * scale * 2.0 ** (-53 if "float64" in types else -24)
    if found.dtype.kind == "f":
        bound += np.finfo(found.dtype).eps * np.abs(exact).max()
    else:
        exact, bound = exact.clip(np.iinfo(found.dtype).min, np.iinfo(found.dtype).max), bound + 1
    assert np.abs(found - exact).max() <= bound


@pytest.mark.parametrize("seed", range(3 * STRESS))
@pytest.mark.parametrize("method", ["auto", "direct", "separable", "fft"])
def test_random_kernels(place, method, seed):
    rng = np.random.default_rng([SEED, seed, len(method)])
    for _ in range(12):
        shape, axes = random_shape(rng, 3)
        image, dtype = noise(rng, shape, rng.choice(TYPES)), rng.choice([None, None, None, "float64", "int16"])
        sides = (
            [int(rng.choice([3, 3, 5, 7]))] * 3 if rng.random() < 0.4 else rng.choice([1, 2, 3, 4, 9, 14], 3).tolist()
        )
        kernel = rng.uniform(-1, 1, sides)
        if method == "separable" or rng.random() < 0.3:
            kernel = np.einsum("i,j,k", *(rng.uniform(-1, 1, side) for side in sides))
        fits = all(shape[axis] >= side for axis, side in zip(axes, sides, strict=True))
        mode = rng.choice(["same", "same", "full", "valid" if fits else "same"])
        border, fill, flips = rng.choice(BORDERS), rng.choice([0, 0.5]), rng.random() < 0.5
        origin = [
            int(rng.integers(-(side // 2), (side + 1) // 2)) if mode == "same" and rng.random() < 0.3 else 0
            for side in sides
        ]

        function = hk.convolve if flips else hk.correlate
        found = function(
            strided(rng, place, image), kernel, mode, border, fill, method, dtype, origin=origin[::-1], axes=axes
        )
        widths = [(0, 0)] * image.ndim
        for axis, side, shift in zip(axes, sides, origin, strict=True):
            centred = (side // 2 + shift, side - 1 - side // 2 - shift)
            widths[axis] = {"same": centred[:: -1 if flips else 1], "full": (side - 1,) * 2, "valid": (0, 0)}[mode]
        taps = along(kernel if flips else np.flip(kernel), axes, image.ndim)
        exact = signal.fftconvolve(extended(image.astype(float), widths, border, fill), taps, "valid")
        scale = np.abs(kernel).sum() * max(np.abs(image.astype(float)).max(), 1)
        check(place.get(found), exact, scale, 32 + (method != "fft") * kernel.size, (image.dtype, dtype))


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("sides", [(3, 3, 3), (4, 2, 5), (7, 7, 7)])
def test_the_anchor_and_the_borders_are_those_of_ndimage(place, rng, border, sides):
    volume, kernel = rng.random((9, 20, 37)), rng.random(sides)
    for name in "convolve", "correlate":
        found = getattr(hk, name)(place.put(volume), kernel, border=border, fill=2, origin=(1, 0, -1))
        exact = getattr(ndimage, name)(volume, kernel, mode=border, cval=2, origin=(-1, 0, 1))
        assert_allclose(place.get(found), exact, atol=1e-11)


@pytest.mark.parametrize("seed", range(4 * STRESS))
def test_random_gaussians_and_boxes(place, seed):
    rng = np.random.default_rng([SEED, seed])
    for _ in range(20):
        shape, axes = random_shape(rng, 3)
        image, dtype = noise(rng, shape, rng.choice(TYPES)), rng.choice([None, None, "float64", "uint8"])
        border, given = rng.choice(BORDERS), strided(rng, place, image)
        if rng.random() < 0.6:
            sigma = rng.choice([0, 0.5, 1, 2, 2, 3, 9], rng.choice([1, 3])).repeat(3)[[0, -1, 1]]
            order = rng.choice([0, 0, 0, 0, 1], 3).tolist()
            found = hk.gaussian(given, sigma.tolist(), order, border, dtype=dtype, axes=axes)
            exact, terms = (
                ndimage.gaussian_filter(image.astype(float), sigma, order, mode=border, axes=axes),
                8 * sigma.sum(),
            )
        else:
            size = rng.choice([1, 2, 3, 5, 16, 70], 3)
            found = hk.box(given, size.tolist(), border, 3, dtype, axes=axes)
            exact, terms = ndimage.uniform_filter(image.astype(float), size, mode=border, cval=3, axes=axes), size.sum()
        check(place.get(found), exact, max(np.abs(image.astype(float)).max(), 3), terms + 32, (image.dtype, dtype))


def test_three_values_or_a_kernel_of_three_axes_mean_the_last_three_axes(rng):
    stack, kernel = rng.random((2, 6, 7, 8)), rng.random((3, 3, 3))
    assert_array_equal(hk.gaussian(stack, (1, 2, 3)), hk.gaussian(stack, (1, 2, 3), axes=(1, 2, 3)))
    assert_array_equal(hk.box(stack, (1, 2, 3), channels_last=True), hk.box(stack, (1, 2, 3), axes=(0, 1, 2)))
    assert_array_equal(hk.convolve(stack, kernel), hk.convolve(stack, kernel, axes=(1, 2, 3)))
    colour = stack[..., :3]
    assert_array_equal(hk.convolve(colour, kernel[..., :1]), hk.convolve(colour, kernel[..., 0]))


@pytest.mark.parametrize("method", ["auto", "direct", "separable", "fft"])
def test_a_nan_reaches_only_the_outputs_whose_kernel_covers_it(place, rng, method):
    volume, kernel = rng.random((20, 30, 40), np.float32), np.ones((3, 5, 4))
    volume[7, 0, 21] = np.nan
    found = place.get(hk.correlate(place.put(volume), kernel, method=method))
    assert_allclose(found, ndimage.correlate(volume, kernel, mode="constant"), atol=1e-3)


@pytest.mark.parametrize("method", ["auto", "fft"])
def test_one_huge_sample_does_not_swamp_a_volume(place, rng, method):
    volume, kernel = rng.random((24, 150, 160), np.float32), rng.random((9, 13, 13))
    volume[3, 5, 5] = 1e30
    found = place.get(hk.correlate(place.put(volume), kernel, border="nearest", method=method))
    exact = signal.fftconvolve(
        extended(np.minimum(volume, 1.0, dtype=float), around(kernel.shape), "nearest"), np.flip(kernel), "valid"
    )
    assert np.isfinite(found).all()
    if method == "auto":
        assert_allclose(found[:, 50:], exact[:, 50:], atol=2e-4 * kernel.sum())


def test_a_volume_may_be_filtered_in_place(place, rng):
    volume, kernel = rng.random((40, 50, 60), np.float32), rng.random((3, 3, 3))
    for run in lambda v, **o: hk.gaussian(v, (1, 1, 1), **o), lambda v, **o: hk.convolve(v, kernel, **o):
        given = place.put(volume.copy())
        assert_array_equal(place.get(run(given, out=given)), place.get(run(place.put(volume))))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda v: hk.convolve(v[0], np.ones((3, 3, 3))), r"needs a volume, but the array is \(6, 7\)"),
        (lambda v: hk.convolve(v, np.ones((3, 3, 3)), axes=(0, 1)), "3 axes"),
        (lambda v: hk.convolve(v, np.ones((3, 3)), axes=(0, 1, 2)), "axes"),
        (lambda v: hk.convolve(v, np.ones((0, 3, 3))), "kernel is empty"),
        (lambda v: hk.convolve(v, np.ones((9, 3, 3)), "valid"), "does not fit"),
        (lambda v: hk.convolve(v, np.ones((3, 3, 3)), method="matrix"), "no kernel of three axes"),
        (lambda v: hk.convolve(v, v, method="separable"), "not separable"),
        (lambda v: hk.convolve(v, np.ones((3, 3, 3)), origin=(0, 0, 2)), "origin"),
        (lambda v: hk.convolve(v, np.broadcast_to(1.0, (600, 600, 600))), "limit"),
        (lambda v: hk.gaussian(v, (1, 2), axes=(0, 1, 2)), "one for each of the three axes"),
        (lambda v: hk.gaussian(v, 1), r"axes=\(-3, -2, -1\) for a volume"),
        (lambda v: hk.box(v[None], 3, axes=(0, 1, 2, 3)), "axes"),
    ],
)
def test_bad_input_names_its_cause(rng, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(rng.random((5, 6, 7)))
