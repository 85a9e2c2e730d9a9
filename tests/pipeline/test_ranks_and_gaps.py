"""Rank filters and nan="skip" as stages."""

import numpy as np
import pytest
from conftest import assert_fused_equals_plain

import halokit as hk

DISK = np.hypot(*np.ogrid[-2:3, -3:4]) <= 2.5


@pytest.mark.parametrize(("shape", "dtype"), [((67, 131), "float32"), ((2, 40, 70, 3), "uint8"), ((33, 50), "float64")])
def test_rank_filters_are_exact(device, rng, shape, dtype):
    image = rng.uniform(0, 255, shape).astype(dtype)
    if image.dtype.kind == "f":
        image[rng.random(shape) < 0.002] = np.nan

    def ranks(image):
        opened = hk.maximum(hk.minimum(image, (3, 6), "nearest"), DISK, "constant", 300.5)
        return hk.median(opened, 3), hk.median(image, (2, 5), "mirror", dtype="float32")

    assert_fused_equals_plain(ranks, image, device=device, tolerance=0)


def test_large_windows_and_gaps_go_to_the_library(device, rng):
    image = np.where(rng.random((60, 90)) < 0.1, np.nan, rng.random((60, 90))).astype("float32")

    def top_hat(image):
        clean = hk.median(image, 3, nan="skip")
        return clean - hk.maximum(hk.minimum(clean, 31), DISK[1], axes=-2), hk.median(clean, 7)

    assert_fused_equals_plain(top_hat, image, device=device, tolerance=0)


def test_weighted_means_skip_gaps(device, rng):
    image = np.where(rng.random((50, 70)) < 0.3, np.nan, rng.random((50, 70))).astype("float32")
    image[10:30, 10:30] = np.nan

    def filled(image, fill):
        return hk.gaussian(image, 1, nan="skip"), hk.convolve(image, [[1, 2], [3, 4]], fill=fill, nan="skip")

    for fill in 2.0, np.nan:
        assert_fused_equals_plain(filled, image, fill, device=device)


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        (lambda image: hk.convolve(image, "sobel-x", nan="skip"), "must not sum to 0"),
        (lambda image: hk.median(image, 3, nan="omit"), "nan must be one of"),
        (lambda image: hk.median(image, np.ones((3, 3, 3), bool)), "does not suit 2 axes"),
        (lambda image: hk.gaussian(image, (1, 1, 1)), "3 values"),
    ],
)
def test_bad_stages_name_their_cause(stage, cause):
    with pytest.raises(ValueError, match=cause):
        hk.pipeline(stage)(np.ones((9, 9)))
