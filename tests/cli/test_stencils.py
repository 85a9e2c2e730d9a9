import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN
from PIL import Image
from scipy import ndimage

JACOBI = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / 4


@pytest.mark.parametrize("kind", ["photo", "colour", "deep"])
def test_edges_then_reconstruct_returns_the_picture(halokit, camera, kind):
    rng = np.random.default_rng(1)
    pixels = {
        "photo": np.array(Image.open(camera)),
        "colour": rng.integers(0, 256, (61, 47, 4), np.uint8),
        "deep": rng.integers(0, 65536, (600, 840), np.uint16),
    }[kind]
    Image.fromarray(pixels).save("in.png")
    halokit("edges", "in.png", "edges.npy")
    assert np.load("edges.npy").dtype == (np.float64 if kind == "deep" else np.float32)
    done = halokit("reconstruct", "edges.npy", "out.png", "--dtype", pixels.dtype)
    assert re.fullmatch(r"residual \S+\n", done.stderr)
    np.testing.assert_array_equal(np.array(Image.open("out.png")), pixels)


def test_a_large_float32_image_is_rebuilt_in_float64(halokit):
    image = np.random.default_rng(3).integers(0, 256, (4115, 4115), np.uint8)
    np.save("edges.npy", ndimage.laplace(image.astype(np.float32), mode="constant"))
    halokit("reconstruct", "edges.npy", "out.npy")
    assert abs(np.load("out.npy") - image).max() < 1e-4


@pytest.mark.parametrize("method", ["step", "spectral"])
def test_known_errors_from_a_zero_start(halokit, method):
    image = np.random.default_rng(4).integers(0, 256, (16, 24)).astype(float)
    np.save("in.npy", image)
    np.save("zero.npy", 0 * image)
    assert "clipped" in halokit("edges", "in.npy", "edges.png").stderr
    halokit("edges", "in.npy", "edges.npy")
    assert (np.load("edges.npy").min(), np.load("edges.npy").max()) == (-858, 716)
    for steps, error in [(100, 61.40), (1000, 7.9e-4)]:
        options = ["--iterations", steps, "--method", method, "--start", "zero.npy"]
        assert f"after {steps} steps" in halokit("reconstruct", "edges.npy", "out.npy", *options).stderr
        assert abs(np.load("out.npy") - image).max() == pytest.approx(error, rel=0.01)


@pytest.mark.parametrize("border", ["constant", "nearest", "reflect", "mirror", "wrap"])
def test_stencil_equals_a_loop_over_scipy(halokit, border):
    rng = np.random.default_rng(2)
    image, source, weights = rng.random((19, 23)), rng.random((19, 23)), rng.random((3, 3)) / 5
    np.save("in.npy", image)
    np.save("source.npy", source)
    np.savetxt("weights.txt", weights)
    options = ["--weights", "weights.txt", "--source", "source.npy", "--border", border]
    done = halokit("stencil", "in.npy", "out.npy", "--iterations", 13, "--timing", *options)
    assert re.search(r"\d cell updates/s, effective bandwidth [\d.]+ GB/s", done.stderr)
    for _ in range(13):
        image = ndimage.correlate(image, weights, mode=border) + source
    np.testing.assert_allclose(np.load("out.npy"), image, rtol=1e-13)


def test_a_run_that_does_not_converge_fails_but_keeps_its_result(halokit):
    np.save("zero.npy", np.zeros((8, 8)))
    np.save("source.npy", np.full((8, 8), -0.25))
    np.savetxt("weights.txt", JACOBI)
    options = ["--weights", "weights.txt", "--source", "source.npy", "--border", "nearest", "--tolerance", 1e-3]
    done = halokit("stencil", "zero.npy", "out.npy", "--iterations", 100, *options, status=1)
    assert "not converged: residual 1 after 100 steps" in done.stderr
    assert np.load("out.npy").mean() == -25


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("edges nan.npy out.npy", 1, "the image is not finite: it holds nan at 1,0"),
        ("reconstruct nan.npy out.npy", 1, "the edge image is not finite"),
        ("reconstruct in.npy out.npy --iterations 3 --start weights.npy", 1, "the start is 3x3"),
        ("reconstruct in.npy out.npy --iterations -1", 2, "--iterations"),
        ("stencil in.npy out.npy --weights weights.npy --iterations 3 --source weights.npy", 1, "the source is 3x3"),
        ("stencil in.npy out.npy --weights in.npy --iterations 3", 1, "must be 3x3"),
        ("stencil in.npy out.npy --weights weights.npy", 2, "--iterations is required"),
    ],
)
def test_bad_input_is_named(halokit, arguments, status, message):
    np.save("in.npy", np.ones((4, 5)))
    np.save("nan.npy", np.array([[1, np.nan], [2, 3]]))
    np.save("weights.npy", JACOBI)
    assert message in halokit(*arguments.split(), status=status).stderr
    assert not Path("out.npy").exists()


def test_a_long_run_shows_progress_and_stops_on_interrupt(halokit, camera):
    halokit("edges", camera, "edges.npy")
    command = [BIN / "halokit", "reconstruct", "edges.npy", "out.npy", "--method", "step", "--iterations", str(10**12)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        first_line = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.stderr.read()
    assert re.match(r"step \d+ of 1000000000000, residual", first_line)
    assert process.returncode == 1
    assert [path.name for path in Path().iterdir()] == ["edges.npy"]
