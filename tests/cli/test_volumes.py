"""Volumes, rank filters, gaps, deconvolution and peaks, from file to file."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from conftest import BIN, ROOT
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage, signal, spatial
from skimage.restoration import richardson_lucy

RNG = np.random.default_rng(0)
VOLUME = RNG.integers(100, 60000, (7, 20, 30), np.uint16)
KERNEL = RNG.random((3, 5, 3))
CROSS = ndimage.generate_binary_structure(3, 1)


def save_stack(name, array):
    tifffile.imwrite(name, array, photometric="minisblack")


def load(name):
    return np.load(name) if name.endswith("npy") else tifffile.imread(name)


@pytest.fixture(autouse=True)
def files(halokit):
    for name, array in {"volume": VOLUME, "kernel": KERNEL, "plane": VOLUME[0], "flat": KERNEL[0]}.items():
        np.save(name, array)
        save_stack(f"{name}.tif", array)


@pytest.mark.parametrize("source", ["volume.npy", "volume.tif"])
@pytest.mark.parametrize("out", ["out.npy", "out.tif"])
@pytest.mark.parametrize(
    ("command", "exact"),
    [
        ("gaussian --sigma 1,2,0.5", lambda v: ndimage.gaussian_filter(v, (1, 2, 0.5))),
        ("gaussian --sigma 1 --axes zyx", lambda v: ndimage.gaussian_filter(v, 1)),
        ("gaussian --sigma 1,2 --axes zyx", lambda v: ndimage.gaussian_filter(v, (0, 1, 2))),
        ("box --size 5x3x2", lambda v: ndimage.uniform_filter(v, (2, 3, 5))),
        ("median --size 3 --axes zyx", lambda v: ndimage.median_filter(v, 3)),
        ("maximum --size 3 --axes tyx", lambda v: ndimage.maximum_filter(v, (1, 3, 3))),
        ("edges --axes zyx", lambda v: ndimage.laplace(v, mode="constant")),
        (
            "convolve --kernel kernel.npy --origin 0,1,-1",
            lambda v: ndimage.convolve(v, KERNEL, mode="constant", origin=(-1, 1, 0)),
        ),
        ("convolve --kernel kernel.tif --mode full", lambda v: signal.convolve(v, KERNEL)),
        ("convolve --kernel kernel.tif --mode valid --correlate", lambda v: signal.correlate(v, KERNEL, "valid")),
        (
            "deconvolve --psf kernel.tif --iterations 3 --border constant",
            lambda v: richardson_lucy(v, KERNEL, 3, clip=False),
        ),
    ],
)
def test_a_volume_goes_from_file_to_file(halokit, source, out, command, exact):
    name, *options = command.split()
    halokit(name, source, out, *options)
    assert_allclose(load(out).astype(float), exact(VOLUME.astype(float)), rtol=1e-5, strict=True)


def test_an_origin_of_two_numbers_leaves_the_files_after_it_alone(halokit):
    halokit("convolve", "--kernel", "flat.npy", "--origin", "1,-2", "plane.npy", "out.npy")
    assert_allclose(np.load("out.npy"), ndimage.convolve(VOLUME[0], KERNEL[0], float, "constant", origin=(-2, 1)), 1e-5)


def test_a_film_of_colour_volumes(halokit):
    film = RNG.integers(0, 255, (2, 4, 9, 10, 3), np.uint8)
    np.save("film", film)
    halokit("minimum", "film.npy", "out.npy", "--size", 3, "--axes", "tzyxc")
    assert_array_equal(np.load("out.npy"), ndimage.minimum_filter(film, 3, axes=(1, 2, 3)), strict=True)


def test_a_volume_is_stretched_as_a_whole(halokit):
    ramp = np.arange(24.0).reshape(4, 2, 3) + 5
    save_stack("ramp.tif", ramp)
    halokit("maximum", "ramp.tif", "out.tif", "--size", "1x1x1", "--normalize", "--dtype", "uint8")
    assert_array_equal(load("out.tif"), np.rint((ramp - 5) * 255 / 23))


def test_footprints(halokit, camera):
    np.savetxt("cross.txt", CROSS[1])
    np.save("cross", CROSS.astype(np.uint8))
    halokit("median", camera, "out.png", "--footprint", "cross.txt")
    assert_array_equal(Image.open("out.png"), ndimage.median_filter(Image.open(camera), footprint=CROSS[1]))
    halokit("maximum", "volume.tif", "out.tif", "--footprint", "cross.npy")
    assert_array_equal(load("out.tif"), ndimage.maximum_filter(VOLUME, footprint=CROSS))
    assert "--size or --footprint" in halokit("median", camera, "out.png", status=2).stderr


def test_stencils_and_reconstruction(halokit):
    fixed = VOLUME > 50000
    np.save("weights", CROSS / 7)
    save_stack("fixed.tif", fixed.astype(np.uint8))
    halokit("stencil", "volume.tif", "out.npy", "--weights", "weights.npy", "--iterations", 9, "--fixed", "fixed.tif")
    exact = VOLUME.astype(float)
    for _ in range(9):
        exact = np.where(fixed, VOLUME, ndimage.correlate(exact, CROSS / 7, mode="constant"))
    assert_allclose(np.load("out.npy"), exact, 1e-12)
    halokit("edges", "volume.tif", "edges.npy", "--axes", "zyx")
    halokit("reconstruct", "edges.npy", "back.tif", "--axes", "zyx", "--dtype", "uint16")
    assert_array_equal(load("back.tif"), VOLUME)


def test_gaps_are_skipped(halokit):
    np.save("holes", np.where(VOLUME[0] > 50000, np.nan, VOLUME[0]))
    assert float(halokit("corr2", "holes.npy", "plane.npy", "--nan", "skip").stdout) == pytest.approx(1)
    halokit("box", "holes.npy", "out.npy", "--size", 5, "--nan", "skip")
    assert_allclose(np.load("out.npy"), ndimage.generic_filter(np.load("holes.npy"), np.nanmean, 5))


def test_the_peaks_of_each_frame(halokit):
    film = np.zeros((2, 20, 30), np.uint8)
    film[0, 5, 7], film[0, 15, 20:22], film[1, 3, 4] = 9, 50, 200
    save_stack("film.tif", film)
    text = halokit("find-peaks", "film.tif", "--distance", 2).stdout
    assert text.splitlines()[0] == "frame,x,y,z,value"
    rows = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1)
    assert_array_equal(rows, [[0, 20.5, 15, 0, 50], [0, 7, 5, 0, 9], [1, 4, 3, 0, 200]])


def test_the_example_finds_beads_that_the_blur_had_melted(halokit):
    subprocess.run([sys.executable, ROOT / "apps" / "samples" / "beads.py", "."], check=True)
    path = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        [ROOT / "apps" / "examples" / "spots.sh", "stack.npy", "psf.npy", "10000", "out"], env=path, check=True
    )
    beads = np.loadtxt("beads.csv", delimiter=",", skiprows=1)
    found = np.loadtxt("out/spots.csv", delimiter=",", skiprows=1)[:, 1:4]
    assert len(found) == len(beads)
    assert spatial.KDTree(found).query(beads)[0].max() < 0.3
    assert Image.open("out/spots.png").size == (160, 160)
    blurred = halokit("find-peaks", "stack.npy", "--axes", "zyx", "--distance", 2, "--threshold", 1000).stdout
    assert len(blurred.splitlines()) - 1 < len(beads)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("deconvolve plane.tif out.tif --psf kernel.tif --iterations 1", "holds one image"),
        ("deconvolve plane.npy out.tif --psf kernel.npy --iterations 1", "holds one image"),
        ("deconvolve volume.tif out.tif --psf flat.tif --iterations 1 --axes zyx", "PSF has 2 axes"),
        ("deconvolve plane.tif out.tif --psf signed.txt --iterations 1", "must not be negative"),
        ("deconvolve plane.tif out.tif --psf empty.txt --iterations 1", "empty"),
        ("deconvolve plane.tif flat.tif --psf flat.tif --iterations 1", "input"),
        ("gaussian volume.npy out.npy --sigma 1,1,1 --axes tyx", "must have z"),
        ("gaussian volume.tif out.npy --sigma 1 --axes tzyx", "how its pages are ordered"),
        ("gaussian volume.tif out.png --sigma 1,1,1", "pages"),
        ("gaussian volume.tif out.tif --sigma 1,1,1 --max-samples 1000", "over --max-samples"),
        ("gaussian uneven.tif out.tif --sigma 1,1,1", "must be alike"),
        ("find-peaks volume.npy --distance 1", "zyx for a volume"),
    ],
)
def test_bad_input_names_its_cause(halokit, command, cause):
    np.savetxt("signed.txt", [[1, -1]])
    np.savetxt("empty.txt", [])
    for page in VOLUME[0], VOLUME[1, 1:]:
        tifffile.imwrite("uneven.tif", page, append=True)
    assert cause in halokit(*command.split(), status=1).stderr
    assert not any(name.startswith("out") for name in os.listdir())
