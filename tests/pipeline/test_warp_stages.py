"""Warps as stages."""

import numpy as np
import pytest
from conftest import assert_fused_equals_plain
from scipy import ndimage

import halokit as hk


@pytest.mark.parametrize(("shape", "dtype"), [((67, 131), "float32"), ((2, 40, 70, 3), "float64")])
def test_fractional_shifts_are_fused(device, rng, shape, dtype):
    def moved(image, fill):
        smooth = hk.shift(2 * image, (0.25, -1.5), "cubic", "mirror")
        return smooth - hk.shift(image, (3, 0.75), fill=fill), hk.shift(image, (-0.6, 2), "nearest", "wrap")

    assert_fused_equals_plain(moved, rng.random(shape).astype(dtype), 0.5, device=device)


@pytest.mark.parametrize(("shape", "dtype"), [((45, 70), "float32"), ((2, 30, 41, 3), "float64")])
def test_other_warps_run_between_the_passes(device, rng, shape, dtype):
    def warped(image, fill):
        turned = hk.rotate(image + 1, 25, "spline3", center=(3, 20), border="reflect")
        sheared = hk.warp_affine(turned * image, [[1, 0.3, -2], [0.1, 0.8, 1]], fill=fill)
        far = hk.warp_perspective(image, [[1, 0, 0], [0, 1, 0], [-0.03, 0, 1]], border="nearest", fill=fill)
        return sheared - hk.shift(far, (0.5, 0), "spline2")

    assert_fused_equals_plain(warped, rng.random(shape).astype(dtype), 0.5, device=device)


@pytest.mark.parametrize("channels", [(), (3,)])
def test_a_map_is_computed_like_any_image(device, rng, channels):
    photo = rng.integers(0, 256, (40, 50, *channels), np.uint8)
    y, x = np.indices((40, 50), np.float32)

    def rippled(photo, x, y, depth):
        return hk.remap(photo, x + depth * np.sin(y / 3), y, fill=300)

    assert_fused_equals_plain(rippled, photo, x, y, 2.5, device=device, tolerance=1 / 255)


def test_each_interpolation_has_its_own_kernel_in_the_cache(halokit, rng):
    image = rng.random((30, 40), np.float32)
    np.save("in.npy", image)
    for how in "linear", "cubic":
        with open("move.hkp", "w") as file:
            file.write(
                f"halokit pipeline 1\ninput a: float32\noutput b = 2 * shift(a, [0.5, 0.25], interpolation={how})\n"
            )
        halokit("run", "move.hkp", "in.npy", "out.npy")
        np.testing.assert_allclose(np.load("out.npy"), 2 * hk.shift(image, (0.5, 0.25), how), atol=1e-6)


def test_a_file_names_its_warps(halokit, rng):
    image = rng.random((30, 40))
    np.save("in.npy", image)
    with open("turn.hkp", "w") as file:
        file.write(
            "halokit pipeline 1\ninput a: float64\noutput b = rotate(a, 20, interpolation=spline3, border=mirror)\n"
        )
    halokit("run", "turn.hkp", "in.npy", "out.npy")
    np.testing.assert_allclose(np.load("out.npy"), ndimage.rotate(image, 20, reshape=False, mode="mirror"), atol=1e-9)


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        (lambda image: hk.rotate(image, 30, expand=True), "one size"),
        (lambda image: hk.resize(image, 5), "resize cannot be traced"),
        (lambda image: hk.rotate(image, 30, "scatter"), "does not scatter"),
        (lambda image: hk.warp_affine(image, [[1, 2, 0], [2, 4, 0]]), "singular"),
        (lambda image: hk.shift(image, (1, 1), fill=(1, 2)), "one fill"),
        (lambda image: hk.shift(image, [(1, 1), (2, 2)]), "all items share the offset"),
    ],
)
def test_bad_stages_name_their_cause(stage, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        hk.pipeline(stage)(np.ones((9, 9)))
