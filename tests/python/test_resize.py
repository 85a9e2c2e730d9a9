"""`resize`, against Pillow's float mode and SciPy's zoom."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from scripts import STRESS
from volumes import SEED, TYPES, noise, random_shape, strided

import halokit as hk

FILTERS = {"linear": Image.Resampling.BILINEAR, "cubic": Image.Resampling.BICUBIC}


def by_pillow(array, sides, axes, interpolation):
    """One axis at a time, as the rows of a float picture."""
    for axis, side in zip(axes, sides, strict=True):
        rows = np.moveaxis(array, axis, -1)
        picture = Image.fromarray(np.ascontiguousarray(rows.reshape(-1, rows.shape[-1]), np.float32))
        resized = np.asarray(picture.resize((side, picture.height), FILTERS[interpolation]))
        array = np.moveaxis(resized.reshape(*rows.shape[:-1], side), -1, axis)
    return array


def check_resized(found, image, sides, axes, interpolation):
    exact, bound = by_pillow(image, sides, axes, interpolation), 3e-6 * np.abs(image.astype(float)).max()
    if found.dtype.kind != "f":
        exact, bound = exact.clip(np.iinfo(found.dtype).min, np.iinfo(found.dtype).max), bound + 0.5
    assert_allclose(found, exact, rtol=0, atol=bound)


@pytest.mark.parametrize("seed", range(4 * STRESS))
def test_random_sizes(place, seed):
    rng = np.random.default_rng([SEED, seed])
    for _ in range(40):
        rank = int(rng.choice([2, 2, 3]))
        shape, axes = random_shape(rng, rank)
        image, dtype = noise(rng, shape, rng.choice(TYPES)), rng.choice([None, None, None, "float32", "uint16"])
        sides = [rng.choice([shape[axis], 1, 3, 16, 37, *[101, 300][: 6 - 2 * rank]]) for axis in axes]
        interpolation = rng.choice(list(FILTERS))
        found = place.get(hk.resize(strided(rng, place, image), sides, interpolation, dtype=dtype, axes=axes))
        assert found.dtype == (dtype or image.dtype)
        check_resized(found, image, sides, axes, interpolation)


@pytest.mark.parametrize("size", [(111, 185), (510, 850), (2, 3), (300, 40)])
@pytest.mark.parametrize("channels", [1, 3, 4, 5])
def test_whole_pictures_equal_pillows(place, rng, size, channels):
    photos = noise(rng, (2, 300, 500, channels), "uint8")
    found = place.get(hk.resize(place.put(photos), size, channels_last=True))
    for item, channel in np.ndindex(2, channels):
        exact = Image.fromarray(photos[item, ..., channel].astype(np.float32)).resize(size[::-1], FILTERS["linear"])
        assert_allclose(found[item, ..., channel], exact, rtol=0, atol=0.501)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("interpolation", FILTERS)
def test_rows_of_any_length_at_any_scale(place, rng, dtype, interpolation):
    for columns in 127, 128, 256, 300, 512, 1500:
        image = noise(rng, (20, columns), dtype)
        for sides in (7, 4 * columns), (8, columns // 9), (17, columns + 1), (45, columns // 2), (33, 6 * columns):
            found = place.get(hk.resize(place.put(image), sides, interpolation))
            check_resized(found, image, sides, (0, 1), interpolation)


def test_the_rows_of_a_wide_photograph_shrink(place, rng):
    image, sides = noise(rng, (30, 3841, 3), "uint8"), (11, 1421)
    check_resized(place.get(hk.resize(place.put(image), sides)), image, sides, (0, 1), "linear")


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_halving(place, rng, dtype, channels):
    for sides in (2, 32), (3, 33), (35, 101), (1, 64), (20, 31):
        image = noise(rng, (2, 2 * sides[0], 2 * sides[1], channels), dtype)
        image[1, :, : sides[1]] = np.iinfo(dtype).max
        found = place.get(hk.resize(strided(rng, place, image), sides, axes=(1, 2)))
        check_resized(found, image, sides, (1, 2), "linear")


def test_halving_rounds_half_to_even():
    stripes = np.tile(np.array([[10, 11, 10, 11], [11, 12, 11, 12]], np.uint8).repeat(8, 0), (1, 20))
    halved = hk.resize(stripes, (8, 40))
    assert_array_equal(halved[:3, 1:-1], 10)
    assert_array_equal(halved[5:, 1:-1], 12)


@pytest.mark.parametrize("order", [0, 1, 2, 3, 4, 5])
@pytest.mark.parametrize(("shape", "sides"), [((41, 53), (64, 23)), ((31, 37, 41), (16, 50, 44))])
def test_without_smoothing_it_is_scipys_zoom(place, rng, order, shape, sides):
    image, interpolation = rng.random(shape), ["nearest", "linear", *(f"spline{n}" for n in range(2, 6))][order]
    exact = ndimage.zoom(image, np.divide(sides, shape), order=order, mode="reflect", grid_mode=True)
    assert_allclose(place.get(hk.resize(place.put(image), sides, interpolation, False)), exact, rtol=0, atol=1e-9)


@pytest.mark.parametrize("interpolation", ["linear", "cubic", "spline3"])
def test_shrinking_smooths_what_would_alias(place, interpolation):
    stripes = place.put(np.tile(np.cos(np.arange(400) * 2.9), (8, 1)))
    assert np.abs(place.get(hk.resize(stripes, (8, 133), interpolation))[:, 8:-8]).max() < 0.13
    assert np.abs(place.get(hk.resize(stripes, (8, 133), interpolation, antialias=False))).max() > 0.9


def test_nearest_repeats_labels_and_takes_the_later_pixel_at_an_edge(place, rng):
    labels = noise(rng, (12, 18), "int64")
    assert_array_equal(
        place.get(hk.resize(place.put(labels), (36, 9), "nearest", dtype="int64")), labels.repeat(3, 0)[:, 1::2]
    )


@pytest.mark.parametrize(
    ("shape", "cause"), [((0, 4), "at least 1"), ((2, 3, 4), "needs a volume"), ((1, 2, 3, 4), "must have 2 sides")]
)
def test_a_bad_shape_names_its_cause(shape, cause):
    with pytest.raises(ValueError, match=cause):
        hk.resize(np.ones((5, 5)), shape)
