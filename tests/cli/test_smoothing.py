import numpy as np
import pytest
from PIL import Image
from scipy import ndimage


def test_sigmas_go_in_the_order_of_the_axes_and_sizes_as_width_by_height(halokit):
    image = np.random.default_rng(0).random((30, 80))
    np.save("in.npy", image)
    halokit(
        "gaussian", "in.npy", "blurred.npy", "--sigma", "1,3", "--order", "0,1", "--truncate", 3, "--border", "wrap"
    )
    np.testing.assert_allclose(
        np.load("blurred.npy"), ndimage.gaussian_filter(image, (1, 3), (0, 1), mode="wrap", truncate=3), atol=1e-14
    )
    halokit("box", "--size", "21x4", "in.npy", "mean.npy")
    np.testing.assert_allclose(np.load("mean.npy"), ndimage.uniform_filter(image, (4, 21)), atol=1e-14)


@pytest.mark.parametrize("filters_alpha", [False, True])
def test_opacity_is_kept_unless_it_is_to_be_filtered(halokit, filters_alpha):
    pixels = np.random.default_rng(1).integers(0, 256, (9, 11, 4), np.uint8)
    Image.fromarray(pixels).save("in.png")
    halokit("box", "in.png", "out.png", "--size", 3, *(["--filter-alpha"] if filters_alpha else []))
    expected = np.rint(ndimage.uniform_filter(pixels.astype(float), (3, 3, 1)))
    if not filters_alpha:
        expected[..., 3] = pixels[..., 3]
    np.testing.assert_array_equal(np.asarray(Image.open("out.png")), expected)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("gaussian", 2, "--sigma is required"),
        ("gaussian --sigma wide", 2, "--sigma"),
        ("gaussian --sigma=-1", 1, "sigma must be finite and at least 0, not -1"),
        ("gaussian --sigma 1,2,3", 1, "this works on volumes"),
        ("box", 2, "--size is required"),
        ("box --size 0x3", 2, "'0x3' is not N or WxH"),
    ],
)
def test_bad_values_are_refused_by_name(halokit, camera, arguments, status, cause):
    assert cause in halokit(*arguments.split(), camera, "out.png", status=status).stderr
