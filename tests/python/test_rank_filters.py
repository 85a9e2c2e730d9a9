"""`median`, `minimum` and `maximum`, which are exact."""

import warnings

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from scipy import ndimage
from scripts import STRESS
from volumes import BORDERS, SEED, TYPES, along, around, extended, noise, random_shape, strided

import halokit as hk

NAMES = ["minimum", "median", "maximum"]


def by_sorting(name, image, kept, border, fill, nan):
    windows = sliding_window_view(extended(image, around(kept.shape), border, fill), kept.shape)[..., kept]
    ordered = np.sort(windows)
    count = np.sum(ordered == ordered, axis=-1, keepdims=True)
    index = {"minimum": 0 * count, "median": count // 2, "maximum": count - 1}[name]
    found = np.take_along_axis(ordered, index, -1)[..., 0]
    return np.where(count[..., 0] < kept.sum(), np.nan, found) if nan == "propagate" else found


@pytest.mark.parametrize("seed", range(3 * STRESS))
@pytest.mark.parametrize("name", NAMES)
def test_random_windows(place, name, seed):
    rng = np.random.default_rng([SEED, seed, NAMES.index(name)])
    for _ in range(40):
        count = int(rng.choice([1, 2, 2, 2, 3]))
        sides = (
            [int(rng.choice([3, 5, 7]))] * count
            if rng.random() < 0.4
            else rng.choice([1, 2, 3, 4, 9, 16, 35], count).tolist()
        )
        shape, axes = random_shape(rng, count, max(200_000 // np.prod(sides), 30))
        image, border, fill = noise(rng, shape, rng.choice(TYPES)), rng.choice(BORDERS), rng.choice([0, 7])
        if rng.random() < 0.3:
            image = (image // 50 if image.dtype.kind != "f" else image.round(1)).astype(image.dtype)
        if image.dtype.kind == "f" and rng.random() < 0.5:
            odd = rng.random(shape) < rng.choice([0.01, 0.6])
            image[odd] = rng.choice([np.nan, -np.nan, np.inf, -np.inf], odd.sum())
        kept, nan = rng.random(sides) < rng.choice([1, 1, 0.6]), rng.choice(["propagate", "skip"])
        kept.flat[rng.integers(kept.size)] = True

        size = sides if kept.all() and rng.random() < 0.8 else kept
        found = getattr(hk, name)(strided(rng, place, image), size, border, fill, nan=nan, axes=axes)
        assert found.dtype == image.dtype
        assert_array_equal(place.get(found), by_sorting(name, image, along(kept, axes, image.ndim), border, fill, nan))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float32", "float64"])
def test_whole_images_equal_those_of_ndimage(place, rng, name, dtype):
    ours, theirs = getattr(hk, name), getattr(ndimage, f"{name}_filter")
    image, colour, volume = (noise(rng, shape, dtype) for shape in [(150, 1100), (70, 130, 3), (19, 30, 70)])
    disk = np.hypot(*np.ogrid[-3:4, -3:4]) <= 3
    for size in 3, 5, (2, 4), (1, 9), *([] if name == "median" else [15, 51, (140, 300)]):
        assert_array_equal(place.get(ours(place.put(image), size)), theirs(image, size))
    for size in 3, 5, 11:
        assert_array_equal(
            place.get(ours(place.put(colour), size, "nearest")), theirs(colour, size, mode="nearest", axes=(0, 1))
        )
    assert_array_equal(place.get(ours(place.put(image), place.put(disk))), theirs(image, footprint=disk))
    assert_array_equal(place.get(ours(place.put(volume), (3, 3, 3))), theirs(volume, 3))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
@pytest.mark.parametrize("nan", ["propagate", "skip"])
def test_the_medians_of_long_lines(place, rng, dtype, nan):
    image = noise(rng, (2, 40, 300, 2), dtype)
    if image.dtype.kind == "f":
        image[rng.random(image.shape) < 0.002] = image[0, :9, 10:290] = np.nan
    for size, axes in ((1, 260), (1, 2)), ((70, 1, 1), (0, 1, 2)), (101, (1,)):
        kept = along(np.ones(size, bool), axes, 4)
        part = image if len(axes) > 1 else image[..., :30, :]
        found = hk.median(place.put(part), size, nan=nan, axes=axes)
        assert_array_equal(place.get(found), by_sorting("median", part, kept, "reflect", 0, nan))


@pytest.mark.parametrize("size", [(16, 16), (31, 9), (2, 130), (45, 45)])
def test_the_medians_of_large_boxes_of_bytes(place, rng, size):
    rough = noise(rng, (2, 30, 40, 3), "uint8")
    ramp = np.clip(np.arange(600) // 2 - 20 + rng.integers(-9, 9, (1, 12, 600)), 0, 255).astype("uint8")[..., None]
    for image, border in (rough, "reflect"), (ramp, "nearest"), (rough // 128 * 255, "constant"):
        found = hk.median(place.put(image), size, border, 255, axes=(1, 2))
        kept = along(np.ones(size, bool), (1, 2), 4)
        assert_array_equal(place.get(found), by_sorting("median", image, kept, border, 255, "propagate"))


def test_the_largest_window_overflows_no_count(place, rng):
    image = noise(rng, (5, 6), "uint8") // 16
    exact = by_sorting("median", image, np.ones((255, 257), bool), "wrap", 0, "propagate")
    assert_array_equal(place.get(hk.median(place.put(image), (255, 257), "wrap")), exact)


def test_a_window_far_larger_than_the_image(place, rng):
    image = noise(rng, (9, 11), "float32")
    for border in BORDERS[1:]:
        assert (place.get(hk.maximum(place.put(image), 2_000_001, border)) == image.max()).all()


@pytest.mark.parametrize("name", NAMES)
def test_the_result_may_have_another_type_or_replace_the_image(place, rng, name):
    image = noise(rng, (90, 200), "int16")
    exact, given = getattr(ndimage, f"{name}_filter")(image, 5), place.put(image.copy())
    with warnings.catch_warnings(action="error"):
        assert_array_equal(place.get(getattr(hk, name)(given, 5, dtype="uint8")), exact.clip(0, 255))
    assert_array_equal(place.get(getattr(hk, name)(given, 5, out=given)), exact)


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        (0, "size"),
        ((3, 3, 3), "needs a volume"),
        (np.zeros((3, 3), bool), "footprint"),
        (np.ones((0, 3), bool), "size|footprint"),
        (np.ones(3, bool), "footprint"),
        ([[1, 2], [0, 1]], "only true and false"),
        (257, "65535"),
        (2_000_002, "2000001|2,000,001"),
    ],
)
def test_a_bad_window_names_its_cause(size, cause):
    with pytest.raises(ValueError, match=cause):
        hk.median(np.ones((300, 300)), size)
