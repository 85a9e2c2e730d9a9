"""--axes says what the axes of a file are, and a doubtful guess is never silent."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from scipy import ndimage, signal

RANDOM = np.random.default_rng(6)
STACK = RANDOM.random((5, 64, 48))
WEIGHTS = RANDOM.random((3, 3)) / 5
LAPLACIAN = [[0, 1, 0], [1, -4, 1], [0, 1, 0]]


def correlated(weights):
    return lambda plane: ndimage.correlate(plane, weights, mode="constant")


SUBCOMMANDS = {
    "convolve --kernel weights.npy --mode full": lambda plane: signal.convolve2d(plane, WEIGHTS),
    "rotate --angle 90 --expand": np.rot90,
    "edges": correlated(LAPLACIAN),
    "stencil --weights weights.npy --iterations 1": correlated(WEIGHTS),
    "reconstruct --iterations 1": lambda plane: 0.75 * plane + correlated(LAPLACIAN)(plane) / 4,
}


@pytest.fixture(autouse=True)
def inputs(halokit):
    np.save("stack.npy", STACK)
    np.save("plane.npy", STACK[0])
    np.save("weights.npy", WEIGHTS)


def by_plane(function, array, letters):
    axes = letters.index("y"), letters.index("x")
    planes = np.moveaxis(array, axes, (-2, -1))
    return np.moveaxis(np.vectorize(function, signature="(a,b)->(c,d)")(planes), (-2, -1), axes)


def close(given, expected, tolerance=1e-11):
    assert_allclose(given, expected, rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize("command", SUBCOMMANDS)
def test_a_stack_is_filtered_plane_by_plane(halokit, command):
    name, *options = command.split()
    assert "--axes" not in halokit(name, "stack.npy", "out.npy", *options, "--axes", "tyx").stderr
    close(np.load("out.npy"), by_plane(SUBCOMMANDS[command], STACK, "tyx"))
    assert halokit(name, "stack.npy", "out.npy", *options).stderr.count("48 channels; pass --axes tyx") == 1
    close(np.load("out.npy"), by_plane(SUBCOMMANDS[command], STACK, "yxc"))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("letters", ["xy", "yxc", "cyx", "yxt", "xzy", "tyxc", "tzcyx"])
def test_the_result_has_the_axes_of_the_input(halokit, letters, order):
    array = RANDOM.random([{"y": 6, "x": 7, "z": 1, "t": 2, "c": 5}[letter] for letter in letters])
    np.save("in.npy", np.asarray(array, ">f8", order))
    command, reference = next(iter(SUBCOMMANDS.items()))
    assert not halokit(*command.split(), "in.npy", "out.npy", "--axes", letters).stderr
    close(np.load("out.npy"), by_plane(reference, array, letters))


def test_a_stack_may_become_pages_and_take_a_stack_of_sources(halokit):
    step = "stencil stack.npy out.tif --weights weights.npy --iterations 1 --axes zyx --source"
    for name, source in ("stack.npy", STACK), ("plane.npy", STACK[0]):
        halokit(*step.split(), name)
        close(tifffile.imread("out.tif"), by_plane(correlated(WEIGHTS), STACK, "zyx") + source)
    np.save("short.npy", STACK[:2])
    assert "one of 2 images, but the input has 5" in halokit(*step.split(), "short.npy", status=1).stderr


def test_corr2_gives_a_line_for_each_image(halokit):
    others = STACK + RANDOM.random(STACK.shape)
    np.save("others.npy", others)
    for name, seconds in ("others.npy", others), ("plane.npy", [STACK[0]] * 5):
        expected = [np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(STACK, seconds, strict=True)]
        printed = halokit("corr2", "stack.npy", name, "--axes", "tyx").stdout
        close(np.array(printed.split(), float), np.array(expected), 1e-6)
    done = halokit("corr2", "stack.npy", "others.npy")
    assert "--axes tyx" in done.stderr
    close(float(done.stdout), np.corrcoef(STACK.ravel(), others.ravel())[0, 1], 1e-6)


def test_match_takes_the_luma_of_planar_colour(halokit):
    np.save("colour.npy", STACK[:3])
    np.save("patch.npy", STACK[:3, 20:29, 10:17])
    halokit("match", "colour.npy", "patch.npy", "--axes", "cyx", "--map", "map.npy")
    luma = np.tensordot([0.299, 0.587, 0.114], STACK[:3], 1)
    windows = np.lib.stride_tricks.sliding_window_view(luma, (9, 7))
    expected = [[np.corrcoef(window.ravel(), windows[20, 10].ravel())[0, 1] for window in row] for row in windows]
    close(np.load("map.npy"), np.float32(expected), 1e-4)


@pytest.mark.parametrize("command", ["track --box 20,20,15,15 --search 6,6", "piv --windows 32 --ensemble"])
def test_a_film_may_have_time_last(halokit, command):
    film = np.array([np.roll(ndimage.gaussian_filter(STACK[0] ** 8, 1), shift, 1) for shift in range(4)])
    np.save("first.npy", film)
    np.save("last.npy", np.moveaxis(film, 0, -1))
    name, *options = command.split()
    usual = halokit(name, "first.npy", *options)
    assert "--axes" not in usual.stderr
    assert halokit(name, "last.npy", *options, "--axes", "yxt").stdout == usual.stdout
    assert "frames of 4 columns; pass --axes" in halokit(name, "last.npy", *options, status=1).stderr


def test_fir_takes_time_from_either_axis(halokit):
    columns, taps = RANDOM.random((400, 2)), RANDOM.random(9)
    np.save("columns.npy", columns)
    np.savetxt("rows.csv", columns.T, delimiter=",")
    np.save("taps.npy", taps)
    expected = signal.lfilter(taps, 1, columns, axis=0)
    assert not halokit("fir", "columns.npy", "out.npy", "--taps", "taps.npy", "--axes", "tc").stderr
    close(np.load("out.npy"), expected)
    halokit("fir", "rows.csv", "out.csv", "--taps", "taps.npy", "--axes", "ct")
    close(np.loadtxt("out.csv", delimiter=","), expected.T)
    assert "only 2 samples; pass --axes tc" in halokit("fir", "columns.npy", "out.npy", "--taps", "taps.npy").stderr
    close(np.load("out.npy"), signal.lfilter(taps, 1, columns))


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("edges stack.npy out.npy --axes tzx", 2, "must have y for the rows"),
        ("edges stack.npy out.npy --axes yyx", 2, "letters that all differ"),
        ("edges stack.npy out.npy --axes yx", 1, "has 3 dimensions"),
        ("edges plane.npy out.npy --axes tyx", 1, 'names 3 axes, but "plane.npy" has 2'),
        ("edges stack.npy out.png --axes tyx", 1, "cannot hold 5 pages"),
        ("edges grey.pgm out.npy --axes xy", 1, "says that its images are yx"),
        ("match stack.npy weights.npy --axes tyx", 1, "a single image is needed"),
        ("match stack.npy weights.npy", 1, "--axes"),
        ("corr2 weights.npy stack.npy --axes yx", 1, "has 3 dimensions"),
        ("fir plane.npy out.npy --taps weights.npy --axes yx", 2, "--axes"),
        ("fir plane.npy out.npy --taps weights.npy --axes t", 1, "has 2"),
    ],
)
def test_axes_that_make_no_sense_are_refused(halokit, command, status, cause):
    Path("grey.pgm").write_text("P2 2 1 255 1 2")
    assert cause in halokit(*command.split(), status=status).stderr
    assert not list(Path().glob("out.*"))
