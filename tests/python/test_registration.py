"""`register`, `locate` and the peaks of matching. Shifts by the Fourier theorem are the truth."""

import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

import halokit as hk

ROOT = Path(__file__).parents[2]
CAMERA = ROOT / "apps" / "samples" / "camera.png"


def grey_file(path):
    return np.asarray(Image.open(path).convert("L"), float)


def real_file(name):
    path = Path(os.environ.get("HALOKIT_DATA", "missing")) / name
    if not path.exists():
        pytest.skip("HALOKIT_DATA has no such picture")
    return grey_file(path)


@pytest.fixture(
    params=[
        "camera",
        "photos/cell.png",
        "photos/coins.png",
        "photos/astronaut.png",
        "sequence/bulk_water/bulk_water_000.png",
    ]
)
def photo(request):
    return grey_file(CAMERA) if request.param == "camera" else real_file(request.param)


def moved(scene, drifts):
    spectrum = np.fft.fft2(scene)
    return np.array([np.fft.ifft2(ndimage.fourier_shift(spectrum, (y, x))).real for x, y in drifts])


def found_by(place, frames, *arguments, **options):
    found = hk.register(place.put(frames), *arguments, **options)
    return np.stack([place.get(found.x), place.get(found.y)], -1), place.get(found.score)


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def test_photographs_are_registered_to_a_thousandth_or_two(place, rng, photo):
    drifts = np.concatenate([[(0, 0)], rng.uniform(-6, 6, (5, 2)), rng.uniform(-40, 40, (5, 2))])
    found, scores = found_by(place, moved(photo, drifts)[:, 45:-45, 45:-45].astype(np.float32))
    assert_allclose(found, drifts, atol=0.003)
    assert_allclose(scores, 1, atol=0.01)


def test_noise_and_uneven_light_cost_little(place, rng, photo):
    drifts = rng.uniform(-9, 9, (8, 2))
    frames = moved(photo, drifts)[:, 10:-10, 10:-10]
    y, x = np.mgrid[-1 : 1 : frames.shape[1] * 1j, -1 : 1 : frames.shape[2] * 1j]
    lit = frames * (1 + 0.3 * x - 0.2 * y * y) + 40 * y + 100 + rng.normal(0, 1, frames.shape)
    found, scores = found_by(place, lit.round().astype(np.uint16), photo[10:-10, 10:-10])
    assert rms(found - drifts) < 0.02
    assert scores.min() > 0.8


@pytest.mark.parametrize(("shape", "error"), [((64, 64), 0.01), ((67, 131), 0.01), ((16, 23), 0.15)])
@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_small_frames_of_any_scale(place, rng, shape, error, scale):
    scene, drifts = ndimage.gaussian_filter(rng.random((200, 200)), 1), rng.uniform(-0.15, 0.15, (12, 2)) * shape[::-1]
    frames = scale * moved(scene, [(0, 0), *drifts])[:, 40 : 40 + shape[0], 40 : 40 + shape[1]]
    assert_allclose(found_by(place, frames.astype(np.float32))[0][1:], drifts, atol=error)


def test_the_batch_may_have_any_axes_and_colour(place, rng):
    scene, drifts = ndimage.gaussian_filter(rng.random((80, 96)), 1, mode="wrap"), rng.uniform(-5, 5, (2, 3, 2))
    frames = moved(scene, drifts.reshape(-1, 2)).reshape(2, 3, 80, 96)
    assert_allclose(found_by(place, frames.transpose(0, 2, 3, 1), scene, axes=(1, 2))[0], drifts, atol=0.01)
    colour = frames[..., None] * [0, 1, 2]
    assert_allclose(found_by(place, colour, np.dstack([scene] * 4))[0], drifts, atol=0.01)
    assert_allclose(found_by(place, frames[0, 0], scene)[0], drifts[0, 0], atol=0.01)


def test_max_shift_keeps_to_the_near_one_of_two_peaks(place, rng):
    scene = rng.random((128, 128))
    frames = np.array([scene, np.roll(scene, 2, 1) + 2 * np.roll(scene, 30, 0)])
    assert_allclose(found_by(place, frames)[0][1], (0, 30), atol=0.1)
    assert_allclose(found_by(place, frames, max_shift=5)[0][1], (2, 0), atol=0.1)


def test_frames_without_a_shift_say_so(place, rng):
    frames = rng.random((5, 100, 100), np.float32)
    frames[1], frames[2, 5, 5], frames[4] = 0.3, np.nan, frames[0]
    found, scores = found_by(place, frames)
    assert_array_equal(np.isnan(found).all(axis=1), [False, True, True, False, False])
    assert_allclose(scores, [1, 0, np.nan, 0, 1], atol=0.3)
    assert scores[1] == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reference": np.ones((20, 30))}, "reference is flat"),
        ({"reference": np.full((20, 30), np.nan)}, "holds a NaN"),
        ({"reference": np.eye(20)}, "reference is 20x20, but the frames are 30x20"),
        ({"frames": np.eye(15)}, "at least 16"),
        ({"max_shift": -1}, "0 or more"),
        ({"blur": 0}, "from 0.5 to 100"),
    ],
)
def test_bad_frames_name_their_cause(rng, options, cause):
    with pytest.raises(ValueError, match=cause):
        hk.register(**{"frames": rng.random((2, 20, 30)), **options})


def tracked(place, scene, drifts, side):
    top, left = np.subtract(scene.shape, side) // 2
    middle = (left + (side - 1) / 2, top + (side - 1) / 2)
    tracker = hk.Tracker([scene[top : top + side, left : left + side]], middle, (7, 7))
    return np.array([tracker.update(place.put(frame))[:2] for frame in moved(scene, drifts)]) - middle


def test_the_tracker_is_not_drawn_to_whole_pixels(place, rng, photo):
    drifts = rng.uniform(-2, 2, (20, 2))
    assert rms(tracked(place, photo, drifts, 128) - drifts) < 0.01


def test_the_tracker_follows_diagonal_texture(place, rng):
    scene = ndimage.rotate(ndimage.gaussian_filter(rng.random((300, 300)), (1.5, 6)), 45, reshape=False)[50:-50, 50:-50]
    assert_allclose(tracked(place, scene, [(0.3, 0.3)], 48), [(0.3, 0.3)], atol=0.02)


def pasted(scene, part, opacity, poses):
    middle = (np.array(part.shape) - 1) / 2
    for x, y, angle in poses:
        cosine, sine = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        turn = np.array([[cosine, sine], [-sine, cosine]])
        own, shown = (
            ndimage.affine_transform(one, turn, middle - turn @ (y, x), scene.shape, order=order, mode="grid-constant")
            for one, order in [(part, 3), (opacity.astype(float), 1)]
        )
        scene = scene * (1 - shown) + own * shown
    return scene


def check_poses(place, found, poses, pixels=0.1, degrees=0.3):
    rows = np.transpose([place.get(one) for one in (found.x, found.y, found.angle)])
    assert len(found) == len(poses)
    for pose in poses:
        nearest = rows[np.hypot(*(rows - pose).T[:2]).argmin()]
        assert np.hypot(*(nearest - pose)[:2]) <= pixels
        assert abs((nearest[2] - pose[2] + 180) % 360 - 180) <= degrees
    assert_array_equal(place.get(found.score), np.sort(place.get(found.score))[::-1])


def grid_of_poses(rng, spacing):
    return np.column_stack(
        [(np.indices((4, 2)).reshape(2, -1).T + 0.6) * spacing + rng.uniform(-5, 5, (8, 2)), rng.uniform(0, 360, 8)]
    )


@pytest.mark.parametrize("corner", [(22, 305), (168, 185), (235, 18)])
@pytest.mark.parametrize("masks", [False, True])
def test_eight_copies_of_a_coin_are_found(place, rng, corner, masks):
    coin = real_file("photos/coins.png")[corner[0] :, corner[1] :][:58, :58]
    disc, poses = np.hypot(*np.ogrid[-28.5:29, -28.5:29]) < 27, grid_of_poses(rng, 110)
    scene = pasted(rng.normal(70, 8, (250, 480)), coin, ndimage.binary_dilation(disc) | (not masks), poses)
    image = (scene + rng.normal(0, 2, scene.shape)).round().clip(0, 255).astype(np.uint8)
    check_poses(place, hk.locate(place.put(image), coin, hits=8, mask=disc if masks else None), poses, 0.25, 0.5)


@pytest.mark.parametrize("shape", [(31, 31), (33, 90), (100, 77)])
@pytest.mark.parametrize("sigma", [1, 3])
def test_parts_of_any_shape_among_others(place, rng, shape, sigma):
    part, opacity = ndimage.gaussian_filter(rng.normal(size=np.add(shape, 8)), sigma), np.ones(np.add(shape, 8))
    poses = grid_of_poses(rng, 150)
    scene = pasted(ndimage.gaussian_filter(rng.normal(size=(340, 640)), sigma), part, opacity, poses)
    found = hk.locate(place.put(scene.astype(np.float32)), part[4:-4, 4:-4], hits=8)
    check_poses(place, found, poses)
    assert place.get(found.score).min() > 0.99


def test_the_angles_keep_to_their_range(place):
    scene = grey_file(CAMERA)[50:250, 150:400]
    part = hk.rotate(scene, 20, "spline3", center=(120, 100))[75:126, 95:146]
    assert_allclose(place.get(hk.locate(place.put(scene), part).angle), 340, atol=0.1)
    assert_allclose(place.get(hk.locate(place.put(scene), part, (-45, 45)).angle), -20, atol=0.1)
    assert_allclose(place.get(hk.locate(place.put(scene), part, (-15, 15)).angle), -15)
    assert_allclose(place.get(hk.locate(place.put(scene), part, (-20, -20)).x), 120, atol=0.1)
    assert len(hk.locate(place.put(0 * scene), part)) == 0


def test_the_opacity_of_a_colour_template_is_its_mask(place, rng):
    scene = rng.integers(0, 256, (90, 120, 3), np.uint8)
    opacity = 255 * (np.hypot(*np.ogrid[-15:16, -15:16]) < 12).astype(np.uint8)
    part = np.dstack([scene[40:71, 60:91], opacity])
    part[opacity == 0, :3] = scene[5:36, 5:36][opacity == 0]
    scores = place.get(hk.match(place.put(scene), place.put(part), channels_last=True))
    luma = scene @ [0.299, 0.587, 0.114]
    assert_allclose(scores, hk.match(luma, luma[40:71, 60:91], opacity), atol=1e-4)
    check_poses(place, hk.locate(place.put(scene), place.put(np.rot90(part))), [(75, 55, 270)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"template": np.ones((9, 9))}, "template is flat"),
        ({"template": np.eye(3)}, "at least 4"),
        ({"template": np.eye(50)}, "does not fit"),
        ({"mask": np.ones((3, 3))}, "mask is 3x3"),
        ({"angles": (10, 0)}, "must rise"),
        ({"hits": 0}, "hits"),
        ({"image": np.ones((9, 9, 9))}, "one grey or colour picture"),
    ],
)
def test_a_bad_search_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        hk.locate(**{"image": np.eye(40), "template": np.eye(9), **options})


def masked_scores(image, template, mask):
    windows, kept = sliding_window_view(image.astype(float), template.shape)[..., mask], template[mask].astype(float)
    windows, kept = windows - windows[..., :1], kept - kept.mean()
    spread = windows.std(axis=-1) * np.sqrt(kept.size) * np.linalg.norm(kept)
    with np.errstate(invalid="ignore"):
        return np.where(spread == 0, 0, windows @ kept / spread)


@pytest.mark.parametrize("method", ["auto", "fft"])
@pytest.mark.parametrize(("dtype", "scale"), [("float32", 1), ("float64", 1e-100), ("float64", 1e100)])
def test_each_template_has_its_mask_and_floats_go_by_transform(place, rng, method, dtype, scale):
    image = ((rng.random((120, 140)) + 1000) * scale).astype(dtype)
    image[:50, :60] = image[0, 0]
    templates = [image[60:90, 70:101], image[55:85, 20:51], image[80:110, 90:121]]
    masks = [rng.random((30, 31)) < 0.7, None, rng.random((30, 31)) < 0.3]
    for found, template, mask in zip(
        hk.match(place.put(image), templates, masks, method), templates, masks, strict=True
    ):
        exact = masked_scores(image / scale, template / scale, np.ones(template.shape, bool) if mask is None else mask)
        assert_allclose(place.get(found), exact, atol=1e-4)
    with pytest.raises(ValueError, match="3 templates, but 2 masks"):
        hk.match(image, templates, masks[:2])


@pytest.mark.parametrize("shape", [(3, 2), (14, 15), (16, 17), (41, 64), (5, 65), (2, 256), (3, 257)])
@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
def test_a_large_map_is_right_for_a_template_of_any_width(place, rng, shape, dtype):
    image = (255 * rng.random((171 + shape[0], 390 + shape[1]))).astype(dtype)
    image[100:160, 200:] = 7
    template = image[: shape[0], : shape[1]].copy()
    if dtype != "uint8":
        image[90, 127] = np.nan
    exact = [masked_scores(image[top : top + shape[0]], template, np.ones(shape, bool))[0] for top in range(172)]
    assert_allclose(place.get(hk.match(place.put(image), template)), exact, atol=1e-4)


@pytest.mark.parametrize("outlier", [np.nan, -3e38])
def test_one_outlier_does_not_swamp_a_masked_match(place, rng, outlier):
    image, mask = rng.random((150, 160), np.float32), rng.random((40, 40)) < 0.8
    image[0, 0] = outlier
    found = place.get(hk.match(place.put(image), image[60:100, 70:110], mask))
    assert_allclose(found[1:], masked_scores(image[1:], image[60:100, 70:110], mask), atol=1e-4)


def test_the_examples_restore_the_photograph(rng):
    example, photo = runpy.run_path(ROOT / "apps" / "examples" / "geometry.py"), grey_file(CAMERA) / 255
    drifts = np.concatenate([[(0, 0)], rng.normal(0, 3, (15, 2))])
    steady, found = example["stabilise"](example["shaken"](photo, drifts))
    assert_allclose(found, drifts, atol=0.05)
    assert rms((steady.mean(0) - photo[60:316, 130:386])[12:-12, 12:-12]) < 0.015
    restored = example["undistort"](example["through_lens"](photo, 512, -0.25), 512, -0.25)
    assert rms((restored - photo)[4:-4, 4:-4]) < 0.015
