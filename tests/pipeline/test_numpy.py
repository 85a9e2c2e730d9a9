"""A traced function keeps NumPy's types and values."""

import runpy
from collections import namedtuple

import numpy as np
import pytest
import scipy.ndimage
from conftest import ROOT, assert_fused_equals_plain

import halokit as hk

EXAMPLES = runpy.run_path(ROOT / "apps" / "examples" / "pipelines.py")
SPECIAL = [np.nan, np.inf, -np.inf, 0, -0.0, 1, -1, 0.5, -2.5, 3, 1e-4, 30, -80, 1e4, 1e20]

UNARY = [
    "negative",
    "absolute",
    "sqrt",
    "exp",
    "log",
    "sin",
    "cos",
    "tanh",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "isnan",
    "isinf",
    "isfinite",
    "sign",
    "square",
    "reciprocal",
    "tan",
    "arctan",
    "arcsin",
    "arccos",
    "exp2",
    "log2",
    "log10",
    "log1p",
    "expm1",
    "degrees",
    "logical_not",
]
BINARY = [
    "add",
    "subtract",
    "multiply",
    "divide",
    "power",
    "minimum",
    "maximum",
    "fmin",
    "fmax",
    "arctan2",
    "less",
    "less_equal",
    "greater",
    "equal",
    "not_equal",
    "logical_xor",
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("names", [UNARY[:15], UNARY[15:], BINARY], ids=["unary", "more", "binary"])
def test_ufuncs_give_numpys_values_for_nan_and_infinity_too(device, rng, names, dtype):
    values = np.r_[SPECIAL, rng.normal(size=40), rng.normal(size=10) * 20].astype(dtype)
    a, b = np.meshgrid(values, values)

    def every(a, b):
        return tuple(ufunc(*(a, b)[: ufunc.nin]) for ufunc in (getattr(np, name) for name in names))

    with np.errstate(all="ignore"):
        expected = every(a, b)
    for name, ours, theirs in zip(names, hk.pipeline(every)(a, b, device=device), expected, strict=True):
        assert ours.dtype == theirs.dtype
        # An angle of 1e20 has no digits left.
        kept = (np.abs(a) != np.array(1e20, dtype)) | (name not in ("sin", "cos", "tan"))
        share = np.finfo(dtype).eps * (200 if name in ("exp", "exp2", "expm1", "power") else 8)
        np.testing.assert_allclose(ours[kept], theirs[kept], share, 1e-36, err_msg=name)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16"])
def test_integers_wrap_and_promote_as_in_numpy(device, rng, dtype):
    def arithmetic(a, b, n):
        wide = a.astype(np.int32) * 3 - b
        whole = a + b, a - b, a * b, -a, a // b, a % b, a >> 2, a + n, a // 10, wide, wide.astype(np.uint8), a > b
        return (
            *whole,
            a / 255,
            np.floor(a.astype("float32") / 10),
            (a > 9) & ~(b > 99),
            (a * np.float32(0.3)).astype("int16"),
        )

    limits = np.iinfo(dtype)
    a, b = rng.integers(limits.min, limits.max, (2, 90, 130), dtype, endpoint=True)
    b[0] = 0
    assert_fused_equals_plain(arithmetic, a, b, 7, device=device, tolerance=0)


def test_channels_are_taken_stacked_and_broadcast(device, rng):
    def colours(image, mask):
        grey = image[..., :3] @ np.float32([0.3, 0.6, 0.1])
        swapped = np.stack([image[..., 2], hk.box(grey, 3, axes=(-2, -1)), mask], axis=-1)
        tinted = np.concatenate([image[..., ::-2] * np.float32([1, 2]), mask[..., None]], -1)
        return grey, swapped, tinted, image.max(axis=-1), image.mean(-1, keepdims=True), np.mean(image, dtype="f8")

    assert_fused_equals_plain(
        colours, rng.integers(0, 256, (2, 30, 41, 4), "u1"), rng.random((2, 30, 41), "f4"), device=device
    )


def test_a_nan_reaches_the_outputs_that_it_reaches_unfused(device, rng):
    def spread(image):
        slope = hk.convolve(image, "sobel-x") + hk.gaussian(image, 1, order=(0, 1), border="constant", fill=np.nan)
        return slope, np.where(np.isnan(slope), 0, slope), np.max(slope), np.nan_to_num(image, posinf=7)

    image = rng.random((60, 90), "f4")
    image[20, 30] = image[40, 70] = np.nan
    assert_fused_equals_plain(spread, image, device=device)


def test_numpys_other_idioms(device, rng):
    def idioms(image, dark):
        u = image - dark
        u[u < 0] = 0
        u += np.roll(u, (1, -2), (-2, -1))
        return u.round(1) * 0 + u.clip(0.2), np.zeros_like(u), np.sqrt(np.mean(u**2)), (u > 0.5).sum()

    assert_fused_equals_plain(idioms, rng.random((3, 20, 30), "f4"), rng.random((20, 30), "f4"), device=device)


@pytest.mark.parametrize(
    ("name", "inputs", "numbers"),
    [
        ("difference_of_gaussians", 1, ()),
        ("ssim_map", 2, ()),
        ("sobel_magnitude", 1, ()),
        ("harris", 1, ()),
        ("perona_malik", 1, (0.3, 11)),
        ("gray_scott", 2, (0.035, 0.06, 19)),
    ],
)
def test_the_examples_equal_their_unfused_form(device, rng, name, inputs, numbers):
    for shape in (2, 3), (131, 277):
        assert_fused_equals_plain(EXAMPLES[name], *rng.random((inputs, *shape), "f4") / 2, *numbers, device=device)


def test_the_unsharp_mask_equals_scipys(device, rng):
    photo = rng.integers(0, 256, (2, 70, 101, 3), "u1")
    exact = np.clip(photo + 1.5 * (photo - scipy.ndimage.gaussian_filter(photo / 1, (0, 2, 2, 0))), 0, 255)
    sharp = EXAMPLES["unsharp"](photo, 1.5, device=device)
    assert sharp.dtype == np.uint8
    assert np.abs(sharp - exact).max() < 0.501


def test_filters_too_large_to_fuse_go_to_the_library(device, rng):
    image = rng.random((60, 90, 2), "f4")
    assert_fused_equals_plain(lambda a: hk.gaussian(a, 40), image, device=device)
    assert_fused_equals_plain(lambda a: hk.repeat(lambda u: hk.box(u, 99), a, 3), image, device=device)
    assert_fused_equals_plain(lambda a: a[..., 0] - hk.convolve(a[..., 1], "disk:9"), image, device=device)


def test_a_tile_may_start_within_the_last_pixel(device, rng):
    blur = hk.pipeline(lambda a: hk.gaussian(a * a, 1, border="mirror"))
    for columns in 11, 22, 43, 54, 86, 171:
        assert_fused_equals_plain(blur, rng.random((9, columns, 3), "f4"), device=device)


@pytest.mark.parametrize("steps", [0, 1, 2, 3, 4, 9, 17])
def test_a_loop_of_any_length_leaves_its_start_alone(device, rng, steps):
    u, v = rng.random((2, 20, 40), "f4")
    before = u.copy(), v.copy()
    assert_fused_equals_plain(EXAMPLES["gray_scott"], u, v, 0.035, 0.06, steps, device=device)
    np.testing.assert_array_equal((u, v), before)


def test_a_step_may_change_the_type_and_loops_may_nest(rng):
    def settle(image, steps):
        return hk.repeat(lambda u: hk.repeat(lambda v: hk.box(v, 3), u, 2) * 0.9, image, steps)

    assert_fused_equals_plain(settle, rng.integers(0, 256, (20, 30), "u1"), 4)


def test_results_come_back_as_the_function_returns_them(rng):
    Pair = namedtuple("Pair", "low high")
    image = rng.random((5, 6), "f4")
    pair = hk.pipeline(lambda a: Pair(a - 1, a + 1))(image)
    named = hk.pipeline(lambda a: {"low": a - 1, "high": a + 1})(image)
    np.testing.assert_array_equal([pair.low, pair.high, named["low"], named["high"]], [image - 1, image + 1] * 2)


def test_out_dtype_strides_and_empty_batches(device, rng):
    blur = hk.pipeline(lambda a: hk.box(a, 3, axes=(-2, -1)) * 300)
    stack = rng.random((3, 40, 60), "f4")
    turned = stack.transpose(0, 2, 1)[::-1, ::2]
    expected = scipy.ndimage.uniform_filter(turned, (1, 3, 3)) * 300
    assert np.abs(blur(turned, dtype="uint8", device=device) - expected.clip(0, 255)).max() < 0.501
    assert blur(turned, out=turned, device=device) is turned
    np.testing.assert_allclose(turned, expected, 1e-5)
    assert blur(stack[:0], device=device).shape == (0, 40, 60)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_arrays_on_the_gpu_stay_there(rng, library):
    module, cupy = pytest.importorskip(library), pytest.importorskip("cupy")
    image = rng.random((90, 120), "f4")
    there = module.from_dlpack(cupy.asarray(image))
    result = EXAMPLES["sobel_magnitude"](there)
    assert type(result) is type(there)
    np.testing.assert_allclose(cupy.from_dlpack(result).get(), EXAMPLES["sobel_magnitude"].__wrapped__(image), 0, 1e-5)


def test_a_graph_captures_a_pipeline_after_one_call(rng):
    cupy, diffuse = pytest.importorskip("cupy"), EXAMPLES["perona_malik"]
    image = rng.random((90, 120), "f4")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        there = cupy.zeros_like(cupy.asarray(image))
        out = diffuse(there, 0.3, 11)
        stream.begin_capture()
        diffuse(there, 0.3, 11, out=out)
        graph = stream.end_capture()
        there.set(image)
        graph.launch(stream)
        np.testing.assert_allclose(out.get(), diffuse.__wrapped__(image, 0.3, 11), 0, 1e-5)


@pytest.mark.parametrize("border", ["constant", "nearest", "reflect", "mirror", "wrap"])
def test_shift_by_itself_equals_padding_and_cropping(device, rng, border):
    photos = rng.integers(0, 256, (2, 7, 9, 3), "u1")
    mode = {"nearest": "edge", "reflect": "symmetric", "mirror": "reflect"}.get(border, border)
    padded = np.pad(
        photos, [(0, 0), (30, 30), (30, 30), (0, 0)], mode, **({"constant_values": 5} if mode == "constant" else {})
    )
    for dx, dy in (0, 0), (2, -1), (-9, 7), (25, -30):
        shifted = hk.shift(photos, (dx, dy), border=border, fill=5, device=device)
        np.testing.assert_array_equal(shifted, padded[:, 30 - dy : 37 - dy, 30 - dx : 39 - dx], strict=True)
