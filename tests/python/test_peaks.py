"""`find_peaks`, against SciPy's maximum filter and spots whose places are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scripts import STRESS
from volumes import SEED, random_shape, strided

import halokit as hk


@pytest.mark.parametrize("seed", range(2 * STRESS))
def test_random_images(place, seed):
    rng = np.random.default_rng([SEED, seed])
    for _ in range(25):
        shape, axes = random_shape(rng, int(rng.choice([1, 2, 2, 3])))
        if all(shape[axis] == 1 for axis in axes):
            continue
        image = rng.permutation(np.prod(shape)).reshape(shape).astype(rng.choice(["float32", "float64"]))
        distance, threshold, count = (
            rng.choice([1, 2, 5, 40], len(axes)),
            rng.choice([None, image.size // 2]),
            rng.choice([None, 3]),
        )
        found = hk.find_peaks(strided(rng, place, image), distance.tolist(), threshold, count, axes=axes)

        is_peak = (image == ndimage.maximum_filter(image, 2 * distance + 1, mode="nearest", axes=axes)) & (
            image > (threshold or -1)
        )
        items = np.moveaxis(np.where(is_peak, image, -1), axes, range(-len(axes), 0))
        expected = []
        for item, samples in enumerate(items.reshape(-1, *items.shape[-len(axes) :])):
            highest = sorted(map(tuple, np.argwhere(samples >= 0)), key=samples.__getitem__, reverse=True)
            expected += [(item, samples[at], *at[::-1], 0, 0)[:5] for at in highest[:count]]
        columns = np.transpose([place.get(one) for one in (found.item, found.value, found.x, found.y, found.z)])
        assert_allclose(columns, np.reshape(expected, (-1, 5)), rtol=0, atol=0.5)


@pytest.mark.parametrize(("dtype", "error"), [("float64", 1e-6), ("float32", 1e-4), ("uint16", 2e-3)])
def test_gaussian_spots_are_placed_to_a_fraction_of_a_pixel(place, dtype, error):
    spots = np.array([[5.3, 40.8, 9.5], [14.0, 10.45, 60.1], [12.6, 30.2, 31.9]])
    z, y, x = np.ogrid[:20, :50, :70]
    volume = sum(
        height * np.exp(-((z - c) ** 2) / 8 - ((y - b) ** 2 + (x - a) ** 2) / 4)
        for height, (c, b, a) in zip([60000, 40000, 20000], spots, strict=True)
    )
    found = hk.find_peaks(place.put(volume.astype(dtype)), (3, 3, 3), 100)
    assert_allclose(np.transpose([place.get(one) for one in (found.z, found.y, found.x)]), spots, atol=error)


def test_plateaus_gaps_and_flat_images(place):
    image = np.zeros((30, 40), np.float32)
    assert len(hk.find_peaks(place.put(image), 2)) == 0
    image[5:15, 5:25], image[20, 30], image[20, 32], image[25, 10], image[25, 11] = 3, 2, 2, 1, np.nan
    found = hk.find_peaks(place.put(image), 2)
    assert_array_equal(place.get(found.value), [3, 2, 1])
    assert_allclose([place.get(found.x), place.get(found.y)], [[5.5, 30, 10], [5.5, 20, 25]])
    assert hk.find_peaks(np.ma.masked_equal(np.nan_to_num(image), 3), 2).value.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0,), "at least 1"),
        ((1, np.nan), "threshold is NaN"),
        ((1, None, -1), "count"),
        (((1, 1, 1),), "needs a volume"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        hk.find_peaks(np.ones((5, 5)), *arguments)
