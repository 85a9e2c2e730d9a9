import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN, ROOT
from kernel_files import make_winner, rewrite
from scipy import ndimage, signal

IMAGE = np.random.default_rng(1).random((300, 400), np.float32)
KERNEL = np.zeros((15, 15))
KERNEL[[1, 7, 7, 12], [3, 0, 14, 6]] = [0.5, -1, 2, 0.25]


def specialize(folder, *options):
    """For IMAGE and KERNEL, with the cache in `folder`. Returns what it printed."""
    np.save(folder / "kernel.npy", KERNEL)
    problem = ["convolve", "--size", "400x300", "--kernel", "kernel.npy", "--coefficients", "--threads", "1"]
    environment = {**os.environ, "HALOKIT_CACHE": "cache"}
    command = [BIN / "halokit", "specialize", *problem, *options]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """The cache that a search left, and its report. With 4 taps of 225 the new kernel should win, but that is timed."""
    folder = tmp_path_factory.mktemp("searched")
    return folder / "cache", specialize(folder, "--budget", "0")


@pytest.fixture(scope="module")
def specialized(tmp_path_factory, searched):
    """A cache with a compiled kernel for IMAGE and KERNEL."""
    folder = tmp_path_factory.mktemp("specialized")
    specialize(folder, "--pack", "pack", "--candidates", "1")
    make_winner(folder / "pack", shutil.copytree(searched[0], folder / "cache"))
    return folder / "cache"


@pytest.fixture
def convolve(halokit, specialized):
    """Convolves with a copy of that cache, checks the result, and returns the messages."""
    shutil.copytree(specialized, "cache")

    def run(image=IMAGE, kernel=KERNEL, cache="cache"):
        np.save("in.npy", image)
        np.save("kernel.npy", kernel)
        done = halokit(
            "convolve", "in.npy", "out.npy", "--kernel", "kernel.npy", "--timing", env={"HALOKIT_CACHE": cache}
        )
        expected = ndimage.convolve(image.astype(float), kernel, mode="constant")
        np.testing.assert_allclose(np.load("out.npy"), expected, rtol=0, atol=1e-5)
        return done.stderr

    return run


def test_the_winner_of_a_search_is_used(convolve, searched):
    cache, report = searched
    outcome = "x the shipped speed" if "/specialized/" in convolve(cache=str(cache)) else "Nothing beat the shipped"
    assert outcome in report


def test_a_cached_kernel_serves_its_problem_and_no_other(convolve):
    assert "/specialized/" in convolve()
    assert "/specialized/" not in convolve(image=IMAGE[1:])
    assert "/specialized/" not in convolve(kernel=KERNEL * 1.5)
    assert "/specialized/" not in convolve(cache="off")
    Path("cache").rename("moved")
    assert "/specialized/" in convolve(cache="moved")


def test_the_cache_is_listed_and_cleared_and_other_files_stay(halokit, convolve):
    Path("cache/notes.kernel").write_text("mine")
    listed = halokit("cache", env={"HALOKIT_CACHE": "cache"}).stdout
    assert "convolve 400x300 float32 by 15x15" in listed
    assert "1 deleted" in halokit("cache", "--clear", env={"HALOKIT_CACHE": "cache"}).stdout
    assert [path.name for path in Path("cache").iterdir()] == ["notes.kernel"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "corrupt"),
        (lambda path: path.write_bytes(b""), "not a halokit kernel"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"kernel 1", b"kernel 2", 1)), "format version"),
        (lambda path: rewrite(path, lambda body: body.replace(b"build ", b"build 0.", 1)), "stale"),
        (lambda path: rewrite(path, lambda body: body.replace(b"hardware ", b"hardware X", 1)), "another problem or"),
        (lambda path: path.chmod(0o666), "others can write"),
        (lambda path: path.parent.chmod(0o777), "others can write"),
    ],
)
def test_a_bad_entry_is_passed_over_with_a_warning(convolve, damage, cause):
    damage(next(Path("cache").iterdir()))
    messages = convolve()
    assert messages.count(cause) == 1
    assert "/specialized/" not in messages


def test_specializing_needs_a_private_cache(halokit):
    Path("open").mkdir()
    Path("open").chmod(0o777)
    for cache, cause in [("off", "the cache is off"), ("open", "others can write")]:
        problem = ["rotate", "--size", "64x64", "--angle", 9]
        assert cause in halokit("specialize", *problem, status=1, env={"HALOKIT_CACHE": cache}).stderr


@pytest.mark.parametrize(
    "problem",
    [
        "convolve --size 70x50 --kernel gaussian:2 --dtype uint16",
        "rotate --size 70x50 --angle 30 --coefficients",
        "stencil --size 70x50 --weights weights.txt --iterations 8 --border wrap --coefficients",
        "fir --size 700x3 --taps weights.txt",
        "match --size 60x50 --template 21x13",
    ],
)
def test_each_algorithm_is_right_with_its_sizes_compiled_in(halokit, problem):
    Path("weights.txt").write_text("0.1 0.2 0\n0.1 0.3 0.1\n0 0.1 0.1\n")
    halokit("specialize", *problem.split(), "--target", "baseline", "--pack", "pack", "--candidates", 1)
    halokit("explore", "--run", "pack", env={"HALOKIT_CACHE": "cache"})
    trial = json.loads(Path("pack/log.jsonl").read_text().splitlines()[2])
    assert (trial["kind"], trial.get("message")) == ("specialized", None)
    # The launches had the very values that were compiled in, so the exact function ran.
    assert trial["bindings"] == trial["arguments"]["all" if "--coefficients" in problem else "sizes"]
    assert len(list(Path("cache").iterdir())) == 1


def test_a_kernel_with_its_size_compiled_in_takes_no_other(halokit):
    for width in 70, 71:
        halokit("specialize", "rotate", "--size", f"{width}x50", "--angle", 30, "--pack", width, "--candidates", 1)
    [own], [other] = (Path(folder).glob("*.candidate") for folder in ("70", "71"))
    code = gzip.decompress(other.read_bytes()).split(b"\n\n", 1)[1]
    own.write_bytes(gzip.decompress(own.read_bytes()))
    rewrite(own, lambda body: body[: body.index(b"\n\n") + 2] + code)
    halokit("explore", "--run", 70)
    assert "kernel specialized failed" in json.loads(Path("70/log.jsonl").read_text().splitlines()[2])["message"]


def test_a_tracker_specializes_once_and_finds_the_same_track(halokit):
    scene = np.random.default_rng(2).integers(0, 256, (70, 70), np.uint8)
    np.save("frames.npy", [np.roll(scene, step, (0, 1)) for step in range(3)])
    command = ["track", "frames.npy", "--box", "20,20,23,21", "--search", "3,4", "--device", "cpu", "--threads", 1]
    tracks = [halokit(*command).stdout]
    # The command starts the `halokit` beside it. This one logs the call, and stops the search after one candidate.
    shutil.copy(BIN / "halokit", "tracker")
    Path("halokit").write_text(f'#!/bin/sh\necho "$@" >>calls\nexec "{BIN}/halokit" "$@" --budget 0\n')
    Path("halokit").chmod(0o700)
    specializing = ["./tracker", *map(str, command), "--specialize"]
    for _ in range(2):
        tracks.append(subprocess.check_output(specializing, env={**os.environ, "HALOKIT_CACHE": "cache"}, text=True))
    (call,) = Path("calls").read_text().splitlines()

    halokit(*call.split(), "--pack", "pack", "--candidates", 1)
    make_winner(Path("pack"), Path("cache"))
    done = halokit(*command, "--timing", env={"HALOKIT_CACHE": "cache"})
    assert "/specialized/" in done.stderr
    tracks.append(done.stdout)
    places = [np.loadtxt(track.splitlines(), delimiter=",", skiprows=1, usecols=(1, 2, 3)) for track in tracks]
    np.testing.assert_allclose(places[1:], places[:1] * 3, rtol=0, atol=2e-3)


def test_an_outside_project_links_two_emitted_kernels(halokit):
    problem = ["--size", "64x48", "--dtype", "uint8", "--kernel", "sobel-x", "--mode", "valid", "--coefficients"]
    assert (
        "must be a letter"
        in halokit("specialize", "convolve", *problem, "--emit", "x", "--name", "a;b", status=1).stderr
    )
    halokit("specialize", "convolve", *problem, "--budget", 0, "--emit", "emitted", "--name", "edges")
    paths = {"HALOKIT_SOURCE": ROOT, "HALOKIT_COMMAND": BIN / "halokit", "EMITTED": Path("emitted").resolve()}
    settings = [f"-D{name}={path}" for name, path in paths.items()]
    subprocess.run(["cmake", "-S", ROOT / "tests" / "cli" / "outside", "-B", "built", *settings], check=True)
    subprocess.run(["cmake", "--build", "built"], check=True)

    for width, height, stride in [(64, 48, 64), (64, 48, 70), (131, 7, 131), (4, 3, 4)]:
        image = np.random.default_rng(3).integers(0, 256, (height, stride), np.uint8)
        np.save("in.npy", image[:, :width])
        halokit("convolve", "in.npy", "edges.npy", "--kernel", "sobel-x", "--mode", "valid")
        expected = signal.lfilter([1, 0, -2, 0.5], 1, np.load("edges.npy"))
        given = subprocess.check_output(["built/outside", *map(str, (width, height, stride))], input=image.tobytes())
        np.testing.assert_array_equal(np.frombuffer(given, np.float32).reshape(expected.shape), expected)
    refused = subprocess.run(["built/outside", "2", "2", "2"], capture_output=True, text=True, check=False)
    assert (refused.returncode, "valid" in refused.stderr) == (1, True)
