"""Shifts, affine and perspective warps and maps, against SciPy in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scripts import STRESS
from volumes import BORDERS, SEED, TYPES, extended, noise, random_shape, strided

import halokit as hk

INTERPOLATIONS = ["nearest", "linear", "cubic", "spline2", "spline3", "spline4", "spline5"]
BY_ORDER = [name for name in INTERPOLATIONS if name != "cubic"]
MODES = {"constant": "grid-constant", "wrap": "grid-wrap"}


def catmull_rom(image, places, border, fill):
    total = 0
    for corner in np.ndindex((4,) * image.ndim):
        at = [np.floor(place) - 1 + step for place, step in zip(places, corner, strict=True)]
        d = np.abs(np.subtract(at, places))
        weight = np.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2).prod(axis=0)
        total += weight * ndimage.map_coordinates(image, at, order=0, mode=MODES.get(border, border), cval=fill)
    return total


def sampled(image, places, interpolation, border, fill):
    """`places` has the last axis first. SciPy's own prefilter is inexact at the ends of short axes."""
    image, places = image.astype(float), np.array(places[::-1], float)
    if interpolation == "cubic":
        return catmull_rom(image, places, border, fill)
    order = BY_ORDER.index(interpolation)
    if order < 2:
        return ndimage.map_coordinates(image, places, order=order, mode=MODES.get(border, border), cval=fill)
    for axis in range(image.ndim):
        widths = [(96, 96) if other == axis else (0, 0) for other in range(image.ndim)]
        margin = 96 if border in BORDERS[2:] else 48
        wide = ndimage.spline_filter1d(extended(image, widths, border, fill), order, axis)
        image, places[axis] = wide.take(range(margin, wide.shape[axis] - margin), axis), places[axis] + 96 - margin
    return ndimage.map_coordinates(
        image, places, order=order, mode=MODES.get(border, border), cval=fill, prefilter=False
    )


def check(found, exact, image, interpolation):
    assert found.shape == exact.shape
    scale = max(np.abs(image.astype(float)).max(), 9)
    bound = scale * (1e-11 if "float64" in (image.dtype, found.dtype) else 2e-4)
    if found.dtype.kind == "f":
        bound += np.finfo(found.dtype).eps * scale
    else:
        exact, bound = exact.clip(np.iinfo(found.dtype).min, np.iinfo(found.dtype).max), bound + 0.5
    assert np.abs(found - exact).max() <= bound, interpolation


def random_warp(rng, kind, sides, leading):
    """The arguments that follow the image, and the places for each transform."""
    rank = len(sides)
    size = tuple(sides if kind == "shift" else rng.choice([1, 5, 17, 33, 140][: 7 - rank], rank).tolist())
    grid = np.concatenate([np.indices(size)[::-1], np.ones((1, *size))])
    matrix = np.zeros((*leading, rank + 1, rank + 1)) + np.eye(rank + 1)
    matrix[..., :rank, rank] = rng.uniform(-1, 1, (*leading, rank)) * rng.choice([0.9, 3, 40])
    if kind == "shift":
        whole = rng.random(rank) < 0.3
        matrix[..., :rank, rank][..., whole] //= 1
    else:
        matrix[..., :rank, :rank] += rng.uniform(-1, 1, (*leading, rank, rank)) * rng.choice([0.1, 0.7, 3])
    if kind == "warp_perspective":
        matrix[..., 2, :2] = rng.uniform(-0.003, 0.01, (*leading, 2))
    places = np.tensordot(matrix, grid, 1)
    places = np.moveaxis(places, len(leading), 0)
    places = places[:rank] / places[rank]
    if kind == "remap":
        places = (places + rng.uniform(-2, 2, places.shape)).astype(rng.choice(["float32", "float64"]))
    arguments = {
        "shift": (-matrix[..., :rank, rank],),
        "warp_affine": (matrix[..., : rank + rng.integers(2), :], size),
        "warp_perspective": (matrix, size),
        "remap": (*places, None)[:3],
    }
    return arguments[kind], places


@pytest.mark.parametrize("seed", range(3 * STRESS))
@pytest.mark.parametrize("kind", ["shift", "warp_affine", "warp_perspective", "remap"])
def test_random_warps(place, kind, seed):
    rng = np.random.default_rng([SEED, seed, len(kind)])
    for _ in range(40):
        rank = 2 if kind == "warp_perspective" else int(rng.choice([2, 2, 3]))
        shape, axes = random_shape(rng, rank, 4000)
        image, dtype = noise(rng, shape, rng.choice(TYPES)), rng.choice([None, None, None, "float32", "float64"])
        interpolation, border, fill = rng.choice(INTERPOLATIONS), rng.choice(BORDERS), rng.choice([0, 7])
        items = np.moveaxis(image, axes, range(-rank, 0))
        batch = items.shape[:-rank]
        leading = batch[: rng.integers(len(batch) + 1)]
        arguments, places = random_warp(rng, kind, items.shape[-rank:], leading)
        if kind == "remap":
            arguments = [one if one is None else strided(rng, place, one) for one in arguments]

        given = strided(rng, place, image)
        found = getattr(hk, kind)(given, *arguments, interpolation, border, fill, dtype, axes=axes)
        assert found.dtype == (dtype or image.dtype)
        found = np.moveaxis(place.get(found), axes, range(-rank, 0))
        for item in np.ndindex(batch):
            own = places[(slice(None), *item[: len(leading)])]
            exact = sampled(items[item], own, interpolation, border, fill)
            # Within the bound on positions, either pixel is the nearest.
            is_tied = (np.abs(own % 1 - 0.5) < 1e-4).any(axis=0) & (interpolation == "nearest")
            check(found[item], np.where(is_tied, found[item], exact), image, interpolation)


@pytest.mark.parametrize("order", range(6))
@pytest.mark.parametrize("border", BORDERS)
def test_scipy_itself_gives_the_same(place, rng, order, border):
    """Its splines under `constant` and `nearest` are those of an image with only 12 pixels more."""
    image, volume = rng.random((45, 150)), rng.random((30, 31, 33))
    ours = {"interpolation": BY_ORDER[order], "border": border, "fill": 0.5}
    theirs = {"order": order, "mode": MODES.get(border, border), "cval": 0.5}
    tilt, offset = np.eye(3) + rng.uniform(-0.1, 0.1, (3, 3)), np.array([1.3, -2.1, 0.6])
    pairs = [
        (hk.rotate(place.put(image), 11, **ours), ndimage.rotate(image, 11, reshape=False, **theirs)),
        (hk.shift(place.put(image), (2.3, -4.6), **ours), ndimage.shift(image, (-4.6, 2.3), **theirs)),
        (
            hk.warp_affine(place.put(volume), np.column_stack([tilt[::-1, ::-1], offset[::-1]]), **ours),
            ndimage.affine_transform(volume, tilt, offset, **theirs),
        ),
    ]
    for found, exact in pairs:
        assert_allclose(place.get(found), exact, rtol=0, atol=1e-4 if order > 1 and border in BORDERS[:2] else 1e-9)


@pytest.mark.parametrize("channels", [2, 3, 4])
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("interpolation", INTERPOLATIONS[:5])
def test_each_channel_has_its_fill(place, rng, channels, dtype, interpolation):
    fills = [200, 9, 70, 255][:channels]
    for shape in (2, 37, 150, channels), (1, 3, 2, channels), (1, 4, 1, channels):
        photos = noise(rng, shape, dtype)
        for kind in "shift", "warp_affine", "warp_perspective", "remap":
            arguments, places = random_warp(rng, kind, shape[1:3], ())
            found = place.get(getattr(hk, kind)(place.put(photos), *arguments, interpolation, fill=fills))
            for item, channel in np.ndindex(shape[0], channels):
                exact = sampled(photos[item, ..., channel], places, interpolation, "constant", fills[channel])
                check(found[item, ..., channel], exact, np.array([255], dtype), kind)


def test_the_channels_of_a_volume_have_theirs_too(place, rng):
    volume = rng.random((5, 6, 7, 2))
    found = place.get(hk.shift(place.put(volume), (0.5, 1, -1.5), fill=(3, 4), channels_last=True))
    for channel in 0, 1:
        exact = ndimage.shift(volume[..., channel], (-1.5, 1, 0.5), order=1, mode="grid-constant", cval=3 + channel)
        assert_allclose(found[..., channel], exact, atol=1e-12)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_what_has_no_place_is_the_fill(place, border, interpolation):
    image, options = place.put(np.ones((9, 20), np.float32)), {"interpolation": interpolation, "border": border}
    for dtype in "float32", "float64":
        x = place.put(np.array([[np.nan, np.inf, -np.inf, 3, 3, 1e30, -1e30]], dtype))
        y = place.put(np.array([[1, 1, 1, np.nan, 4, 1, 1]], dtype))
        far = 5 if border == "constant" else 1
        assert_allclose(place.get(hk.remap(image, x, y, fill=5, **options)), [[5, 5, 5, 5, 1, far, far]], 1e-5)
    found = place.get(hk.warp_perspective(image, [[1, 0, 0], [0, 1, 0], [-0.125, 0, 1]], fill=np.nan, **options))
    assert np.isnan(found[:, 8:]).all()
    assert_allclose(found[3, 2], 1, 1e-5)


@pytest.mark.parametrize("interpolation", INTERPOLATIONS[:3])
@pytest.mark.parametrize(
    "matrix",
    [
        pytest.param([[1.01, 0.1, -90.3], [-0.1, 0.99, -40.7]], id="inside"),
        pytest.param([[3.1, -2.2, 10.3], [2.2, 3.1, 12.7]], id="shrunk across a corner"),
        pytest.param([[0.21, 0, -46.33], [0, -0.43, 50.14]], id="enlarged across an edge"),
        pytest.param([[1, 0.1, 900.3], [0, 1, -900.7]], id="outside"),
        pytest.param([[1, 2, -200.3], [0.5, 1 + 1e-7, -100.2]], id="nearly singular"),
    ],
)
def test_a_picture_that_covers_little_of_the_output_is_framed_by_the_fill(place, rng, matrix, interpolation):
    size = 150, 260
    places = np.tensordot(matrix, [*np.indices(size)[::-1], np.ones(size)], 1)
    is_tied = (np.abs(places % 1 - 0.5) < 1e-3).any(axis=0) & (interpolation == "nearest")
    for channels, source, dtype, fill in (3, "uint8", None, 7), (1, "float32", "int16", -3), (2, "float64", None, 0.1):
        photos = noise(rng, (2, 31, 45, channels), source)
        found = hk.warp_affine(place.put(photos), matrix, size, interpolation, fill=fill, dtype=dtype, axes=(1, 2))
        for item, channel in np.ndindex(2, channels):
            ours, image = place.get(found)[item, ..., channel], photos[item, ..., channel]
            exact = sampled(image, places, interpolation, "constant", fill)
            check(ours, np.where(is_tied, ours, exact), image, interpolation)


@pytest.mark.parametrize("stretch", [0.3, 3.9, 7.9, 90])
@pytest.mark.parametrize("deepening", [0, -2e-4, 3e-3, 0.2])
def test_positions_keep_their_bound_however_far_and_steep(place, stretch, deepening):
    """Between stripes of 0 and 1, the error of a sample is that of its position."""
    stripes, size = np.tile(np.float32([0, 1]), (2, 32)), (3, 1500)
    far = [[1, 0, 1234567.89], [0, 1, 0], [0, 0, 1]]
    matrix = far @ np.array([[stretch * 0.987654, 0.377, 0.3], [0, 1, 0], [deepening, 1e-3, 1]])
    x, _, depth = np.tensordot(matrix, [*np.indices(size)[::-1], np.ones(size)], 1)
    found = hk.warp_perspective(place.put(stripes), matrix, size, border="wrap")
    assert_allclose(place.get(found), 1 - np.abs(x / depth % 2 - 1), rtol=0, atol=1e-4)


def test_the_sign_and_the_scale_of_a_perspective_make_no_difference(rng):
    image, matrix = rng.random((20, 30)), np.array([[1, 0.1, 2], [0, 0.9, 1], [0.002, 0, 1]])
    for factor in -1, 2.0**-300, 2.0**300:
        assert_array_equal(hk.warp_perspective(image, factor * matrix), hk.warp_perspective(image, matrix))


def test_whole_pixels_are_copied_and_a_nan_stays_near_its_place(place, rng):
    stack = rng.random((2, 70, 80), np.float32)
    stack[:, 30, 40] = np.nan
    for interpolation in INTERPOLATIONS:
        found = place.get(hk.shift(place.put(stack), [(3, -2), (0.5, 0.25)], interpolation, "wrap", axes=(1, 2)))
        assert_array_equal(found[0], np.roll(stack[0], (-2, 3), (0, 1)))
        assert np.abs(np.argwhere(np.isnan(found[1])) - (30.25, 40.5)).max() <= (24 if "spline" in interpolation else 2)


@pytest.mark.parametrize("interpolation", ["linear", "cubic", "spline3"])
@pytest.mark.parametrize("order", "CF")
def test_a_shift_may_leave_any_width_of_the_image(place, rng, interpolation, order):
    for shape, axis in ((3, 131), 0), ((3, 131, 1), 1):
        image = np.asarray(rng.random(shape, np.float32), order=order)
        for distance in np.r_[-133:133:1.25]:
            offset = distance * np.eye(len(shape))[axis]
            places = np.indices(shape)[::-1] - offset.reshape(-1, *[1] * len(shape))
            found = hk.shift(place.put(image), offset, interpolation, channels_last=False)
            check(place.get(found), sampled(image, places, interpolation, "constant", 0), image, distance)


def test_a_nan_fill_does_not_spread_through_a_spline(place, rng):
    image = rng.random((40, 50))
    found = place.get(hk.shift(place.put(image), (0.5, 0.5), "spline3", fill=np.nan))
    assert_allclose(found[2:-1, 2:-1], ndimage.shift(image, 0.5, mode="mirror")[2:-1, 2:-1], atol=1e-12)
    assert np.isnan(found[:2]).all()


def test_opacity_weighs_the_colours(place, rng):
    picture = rng.random((20, 30, 4))
    weighted = np.dstack([picture[..., :3] * picture[..., 3:], picture[..., 3]])
    for warp in (
        lambda image, **options: hk.shift(image, (0.3, 1.6), border="reflect", **options),
        lambda image, **options: hk.warp_perspective(image, np.eye(3) + 0.001, border="nearest", **options),
        lambda image, **options: hk.resize(image, (9, 41), **options),
    ):
        exact = warp(weighted)
        exact[..., :3] /= exact[..., 3:]
        assert_allclose(place.get(warp(place.put(picture), has_alpha=True)), exact, atol=1e-12)


KEYSTONE = np.eye(3) + np.pi / 300  # No position lies midway between two pixels.
LABEL_WARPS = {
    "rotate": lambda labels, **options: hk.rotate(labels, 30, "nearest", **options),
    "turn": lambda labels, **options: hk.rotate(labels, 90, "nearest", expand=True, **options),
    "shift": lambda labels, **options: hk.shift(labels, (2.2, -1), "nearest", **options),
    "perspective": lambda labels, **options: hk.warp_perspective(labels, KEYSTONE, None, "nearest", **options),
}


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "uint32", "int64", "uint64"])
@pytest.mark.parametrize("name", LABEL_WARPS)
def test_labels_and_masks_keep_their_type_on_request(place, rng, dtype, name):
    labels = rng.random((40, 50)) < 0.5 if dtype == "bool" else noise(rng, (40, 50), dtype)
    if dtype != "bool":
        labels[::3] = np.iinfo(dtype).min, *range(1, 49), np.iinfo(dtype).max
    warp, numbered = LABEL_WARPS[name], np.arange(1.0, labels.size + 1).reshape(labels.shape)
    for fill in 0, 1:
        exact = np.concatenate([np.array([fill], dtype), labels.ravel()])[warp(numbered).astype(int)]
        found, out = warp(place.put(labels), fill=fill, dtype=dtype), place.put(np.empty_like(exact))
        assert found.dtype == dtype
        assert warp(place.put(labels), fill=fill, out=out) is out
        assert_array_equal(place.get(found), exact)
        assert_array_equal(place.get(out), exact)


def test_wide_integers_are_rounded_and_saturated():
    found = hk.shift(np.array([[0, 5, 1e30, np.nan, 0, -1e30]]), (0.5, 0), dtype="int32")
    assert found.tolist() == [[0, 2, 2**31 - 1, 0, 0, -(2**31)]]


def test_a_warp_may_replace_its_image_or_its_map(place, rng):
    image, (y, x) = rng.random((50, 200), np.float32), np.indices((50, 200), np.float32) * 0.9
    exact = hk.remap(image, x, y)
    for replaced in 0, 1:
        arrays = [place.put(one.copy()) for one in (image, x, y)]
        assert_allclose(place.get(hk.remap(*arrays, out=arrays[replaced])), exact, atol=1e-6)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda v: hk.warp_affine(v[0], [[1, 2, 0], [2, 4, 1]]), "singular"),
        (lambda v: hk.warp_affine(v, np.arange(12).reshape(3, 4) / 10), "singular"),
        (lambda v: hk.warp_perspective(v[0], np.zeros((3, 3))), "singular"),
        (lambda v: hk.warp_perspective(v[0], [[1, 0, 0], [0, 1, 0], [0, np.nan, 1]]), "finite"),
        (lambda v: hk.warp_perspective(v[0], np.eye(2, 3)), r"\(2, 3\), but must be 3x3"),
        (lambda v: hk.warp_affine(v[0], np.eye(2)), r"\(2, 2\), but must be 2x3"),
        (lambda v: hk.warp_affine(v[0], np.ones((3, 3)) + np.eye(3)), "not affine"),
        (lambda v: hk.warp_affine(v[0], np.eye(3, 4)), "needs a volume"),
        (lambda v: hk.warp_affine(v, np.eye(3, 4), axes=(1, 2)), "must name 3 axes"),
        (lambda v: hk.warp_affine(v[0], np.eye(2, 3), (0, 5)), "sides of at least 1"),
        (lambda v: hk.shift(v, (1, 2)), r"axes=\(-2, -1\) for a stack"),
        (lambda v: hk.shift(v, np.ones((4, 2)), axes=(1, 2)), r"\(4\) offsets, but the batch has the shape \(5\)"),
        (lambda v: hk.shift(v[0], (np.inf, 0)), "finite"),
        (lambda v: hk.shift(v[0], (1, 2, 3, 4)), r"must be \(dx, dy\)"),
        (lambda v: hk.shift(v[0], (1, 2), "scatter"), "only to rotate"),
        (lambda v: hk.shift(v[..., :3], (1, 2), fill=(1, 2)), "2 fills, but the image has 3 channels"),
        (lambda v: hk.remap(v[0], v[0], v[0, :3]), r"map of y has the shape \(3, 7\), but an output has \(6, 7\)"),
        (lambda v: hk.remap(v[0], v, v), r"\(5\) maps, but the batch has the shape \(\)"),
        (lambda v: hk.remap(v[0], v[0, 0], v[0, 0]), "needs 2 axes"),
        (lambda v: hk.rotate(v[0], 10, "scatter", border="wrap"), "takes none of"),
        (lambda v: hk.warp_perspective(np.broadcast_to(np.uint8(0), (2**16, 2**15)), KEYSTONE, 2), "limit"),
    ],
)
def test_bad_input_names_its_cause(rng, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(rng.random((5, 6, 7)))
