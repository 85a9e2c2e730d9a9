"""`warp`, `register`, and `match` at any angle."""

import io
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

PHOTO = np.random.default_rng(1).integers(0, 256, (30, 44, 3), np.uint8)
VOLUME = np.random.default_rng(2).random((6, 20, 25), np.float32)


def table(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True, ndmin=1)


def sampled(image, x, y, fills=(0, 0, 0), **options):
    options = {"order": 1, "mode": "grid-constant", **options}
    planes = zip(np.moveaxis(image.astype(float), -1, 0), fills, strict=True)
    return np.dstack([ndimage.map_coordinates(plane, [y, x], cval=fill, **options) for plane, fill in planes])


def test_each_kind_of_warp_of_a_photograph(halokit):
    Image.fromarray(PHOTO).save("in.png")
    y, x = np.indices((30, 44), float)
    np.savetxt("affine.txt", [[0.9, 0.2, -3], [0, 1.1, 0.5]])
    np.savetxt("perspective.csv", [[1, 0, 0], [0, 1, 0], [0.01, 0, 1]], delimiter=",")
    np.save("x.npy", x[:9] + np.sin(y[:9]))
    tifffile.imwrite("y.tif", y[:9] * 2.5)
    for flags, exact in [
        ("--shift -2.5,1.25 --fill 10,20,30", sampled(PHOTO, x + 2.5, y - 1.25, (10, 20, 30))),
        ("--shift 0.5,0 --interpolation spline3 --border mirror", sampled(PHOTO, x - 0.5, y, order=3, mode="mirror")),
        ("--matrix affine.txt --size 20x10", sampled(PHOTO, 0.9 * x + 0.2 * y - 3, 1.1 * y + 0.5)[:10, :20]),
        ("--matrix perspective.csv", sampled(PHOTO, x / (1 + x / 100), y / (1 + x / 100))),
        ("--map x.npy y.tif --border wrap", sampled(PHOTO, x + np.sin(y), y * 2.5, mode="grid-wrap")[:9]),
        ("--size 22x15 --no-antialias", PHOTO.reshape(15, 2, 22, 2, 3).mean((1, 3))),
        ("--size 17x50", np.dstack([Image.fromarray(one).resize((17, 50), 2) for one in PHOTO.T.mT.astype("f4")])),
    ]:
        halokit("warp", "in.png", "out.png", *flags.split())
        assert_allclose(Image.open("out.png"), exact.clip(0, 255), atol=0.53, err_msg=flags)


def test_pages_are_warped_one_by_one_or_as_a_volume(halokit):
    tifffile.imwrite("in.tif", VOLUME, photometric="minisblack")
    np.savetxt("matrix.txt", np.eye(3, 4) + np.array([0, 0, 0, 0.5]))
    for flags, exact in [
        ("--shift 1.5,2", ndimage.shift(VOLUME, (0, 2, 1.5), order=1, mode="grid-constant")),
        ("--shift 1.5,2,-0.5", ndimage.shift(VOLUME, (-0.5, 2, 1.5), order=1, mode="grid-constant")),
        ("--matrix matrix.txt", ndimage.shift(VOLUME, -0.5, order=1, mode="grid-constant")),
        ("--size 50x20x9", ndimage.zoom(VOLUME, (1.5, 1, 2), order=1, mode="nearest", grid_mode=True)),
    ]:
        halokit("warp", "in.tif", "out.tif", *flags.split())
        assert_allclose(tifffile.imread("out.tif"), exact, atol=1e-5, err_msg=flags)


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("", 2, "--matrix"),
        ("--shift 1", 2, "DX,DY"),
        ("--shift 1,1 --size 5x5", 2, "excludes"),
        ("--size 5x5 --fill 1", 2, "no --border or --fill"),
        ("--matrix singular.txt", 1, "singular"),
        ("--matrix square.txt", 1, "must be 2x3"),
        ("--map square.txt singular.txt", 1, "map of y"),
        ("--shift 1,1 --fill 1,2", 1, "2 fills"),
        ("--size 1000000x1000000", 1, "samples"),
    ],
)
def test_a_bad_warp_names_its_cause(halokit, flags, status, cause):
    Image.fromarray(PHOTO).save("in.png")
    np.savetxt("singular.txt", [[1, 2, 0], [2, 4, 0]])
    np.savetxt("square.txt", np.eye(2))
    assert cause in halokit("warp", "in.png", "out.png", *flags.split(), status=status).stderr
    assert not Path("out.png").exists()


DRIFTS = np.array([(0, 0), (2.3, -1.6), (-7.75, 4.1)])


def drifting(camera):
    spectrum = np.fft.fft2(Image.open(camera))
    frames = [np.fft.ifft2(ndimage.fourier_shift(spectrum, drift[::-1])).real for drift in DRIFTS]
    return np.array(frames, np.float32)[:, 100:228, 180:340]


def test_register_writes_the_shifts_and_the_aligned_frames(halokit, camera):
    frames = drifting(camera)
    tifffile.imwrite("in.tif", [*frames, 0 * frames[0]], photometric="minisblack")
    done = halokit("register", "in.tif", "--aligned", "steady.tif", "--border", "nearest")
    rows, steady = table(done.stdout), tifffile.imread("steady.tif")
    assert rows.dtype.names == ("frame", "x", "y", "score")
    assert_allclose(rows.tolist(), [*np.c_[0:3, DRIFTS, [1] * 3], (3, np.nan, np.nan, 0)], atol=0.01)
    assert "flat" in done.stderr
    for frame, aligned, row in zip(frames, steady, rows, strict=False):
        assert_allclose(aligned, ndimage.shift(frame, (-row["y"], -row["x"]), order=1, mode="nearest"), atol=0.05)
    assert_array_equal(steady[3], 0)


def test_register_takes_a_folder_of_colour_frames_and_a_reference(halokit, camera):
    Path("frames").mkdir()
    for index, frame in enumerate(drifting(camera).clip(0, 255).round().astype(np.uint8)):
        Image.fromarray(frame).convert("RGB").save(f"frames/{9 + index}.png")
    halokit("register", "frames", "--reference", "frames/10.png", "--out", "drift.csv", "--aligned", "steady/")
    assert_allclose(table(Path("drift.csv").read_text())[["x", "y"]].tolist(), DRIFTS - DRIFTS[1], atol=0.01)
    assert_array_equal(Image.open("steady/frame_1.png"), Image.open("frames/10.png"))
    assert "input" in halokit("register", "steady", "--aligned", "steady", status=1).stderr
    assert "but the reference is 512x512" in halokit("register", "frames", "--reference", camera, status=1).stderr


def test_opacity_is_the_mask_of_a_template(halokit):
    scene = np.random.default_rng(3).integers(0, 256, (90, 120, 3), np.uint8)
    opacity = 255 * (np.hypot(*np.ogrid[-15:16, -15:16]) < 11).astype(np.uint8)
    part = np.dstack([scene[40:71, 60:91], opacity])
    part[opacity == 0, :3] = scene[5:36, 5:36][opacity == 0]
    for name, pixels in {"scene": scene, "part": part, "solid": part[..., :3], "in": opacity, "out": ~opacity}.items():
        Image.fromarray(pixels).save(f"{name}.png")
    assert_allclose(table(halokit("match", "scene.png", "part.png").stdout)[["x", "y"]].tolist(), [(60, 40)])
    both = halokit("match", "scene.png", "solid.png", "solid.png", "--mask", "in.png", "--mask", "out.png")
    assert_allclose(table(both.stdout)[["x", "y", "score"]].tolist(), [(60, 40, 1), (5, 5, 1)], atol=1e-4)


def test_match_finds_a_turned_part(halokit, camera):
    scene = np.asarray(Image.open(camera), float)[50:251, 150:391]
    np.save("scene.npy", scene)
    np.save("part.npy", ndimage.rotate(scene, 33, reshape=False)[75:126, 95:146])
    rows = table(halokit("match", "scene.npy", "part.npy", "--angles", "-180,180").stdout)
    assert rows.dtype.names == ("template", "x", "y", "score", "angle")
    assert_allclose(rows[["x", "y", "score", "angle"]].tolist(), [(120, 100, 1, -33)], atol=0.1)
