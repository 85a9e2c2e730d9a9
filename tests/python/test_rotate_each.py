"""An angle for each image of a batch gives what a call for each image gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import halokit as hk

ANGLES = [37, -120.5, 0, 90, 200, 315, 1e-3]


@pytest.mark.parametrize("interpolation", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize(
    ("dtype", "channels"), [("uint8", 3), ("uint8", 4), ("uint16", 1), ("float32", 3), ("float64", 2)]
)
def test_each_image_gets_its_own_angle(place, rng, interpolation, dtype, channels):
    images = (255 * rng.random((len(ANGLES), 70, 150, channels))).astype(dtype)
    if dtype.startswith("float"):
        images[:, 30, 70] = np.nan
    found = place.get(hk.rotate(place.put(images), ANGLES, interpolation, fill=9))
    # A GPU has other code for a batch, which may round floats differently. Each side has the documented bound.
    tolerance = 2 * 16 * np.finfo(dtype).eps * 255 if dtype.startswith("float") else 0
    for image, angle, result in zip(images, ANGLES, found, strict=True):
        alone = place.get(hk.rotate(place.put(image), angle, interpolation, fill=9))
        assert_allclose(result, alone, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("shape", "axes"), [((4, 3, 20, 30), (2, 3)), ((4, 20, 30, 3), (1, 2)), ((20, 30, 4, 3), (0, 1))]
)
@pytest.mark.parametrize("angles_shape", [(4,), (4, 1), (4, 3), (1, 3)])
def test_angles_go_with_the_first_axes_of_the_batch(place, rng, shape, axes, angles_shape):
    images, angles = rng.random(shape), rng.uniform(0, 360, angles_shape)
    found = np.moveaxis(place.get(hk.rotate(place.put(images), place.put(angles), axes=axes)), axes, (2, 3))
    for index, angle in np.ndenumerate(np.broadcast_to(angles.reshape(len(angles), -1), (4, 3))):
        assert_allclose(found[index], hk.rotate(np.moveaxis(images, axes, (2, 3))[index], angle), atol=1e-9)


def test_expand_centres_every_picture_on_one_canvas(place, rng):
    images = rng.random((2, 4, 10))
    found = place.get(hk.rotate(place.put(images), [180, 90], expand=True, axes=(1, 2)))
    assert_array_equal(
        found, [np.pad(images[0, ::-1, ::-1], [(3, 3), (0, 0)]), np.pad(np.rot90(images[1]), [(0, 0), (3, 3)])]
    )


def test_in_place_and_with_opacity(place, rng):
    images = rng.random((3, 40, 50, 4), "f4")
    expected = [hk.rotate(image, angle, has_alpha=True) for image, angle in zip(images, ANGLES[:3], strict=True)]
    changed = place.put(images.copy())
    hk.rotate(changed, ANGLES[:3], has_alpha=True, out=changed)
    assert_allclose(place.get(changed), expected, atol=1e-4)


def test_one_angle_in_an_array_serves_all(rng):
    images = rng.random((3, 8, 9, 1))
    assert_array_equal(hk.rotate(images, np.array([30])), hk.rotate(images, 30))
    assert hk.rotate(images[:0], []).shape == (0, 8, 9, 1)


@pytest.mark.parametrize(
    ("angle", "options", "error", "message"),
    [
        ([1, 2], {}, ValueError, r"angle has the shape \(2,\), but the batch has \(3,\)"),
        ([[1, 2, 3]], {}, ValueError, "angle has the shape"),
        ([1, np.nan, 3], {}, ValueError, "the angle must be finite"),
        (["1", "2", "3"], {}, TypeError, "angle must be a number"),
        ([1, 2, 3], {"interpolation": "scatter"}, ValueError, "scatter takes only one angle"),
    ],
)
def test_bad_angles_are_refused(angle, options, error, message):
    with pytest.raises(error, match=message):
        hk.rotate(np.ones((3, 8, 9, 1)), angle, **options)
