"""Pipeline files through `run`, `explore` and `specialize`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
import tifffile
from conftest import BIN, UNSHARP
from PIL import Image


@pytest.fixture
def photo(halokit, rng):
    pixels = rng.integers(0, 256, (40, 71, 3), "u1")
    Image.fromarray(pixels).save("photo.png")
    return pixels


def assert_is_sharpened(path, photo, amount=1.5):
    exact = np.clip(photo + amount * (photo - scipy.ndimage.gaussian_filter(photo / 1, (2, 2, 0))), 0, 255)
    assert np.abs(np.asarray(Image.open(path)) - exact).max() < 0.501


def test_the_first_run_compiles_and_later_ones_find_the_kernel(halokit, photo):
    assert "compiling" in halokit("run", UNSHARP, "photo.png", "first.png").stderr
    assert_is_sharpened("first.png", photo)
    # As an editor on Windows would save it, and with other names.
    text = UNSHARP.read_text().replace("detail", "fine").replace("\n", "  # Schärfe\r\n\r\n")
    Path("other.hkp").write_text(text, "utf-8-sig")
    assert not halokit("run", "other.hkp", "photo.png", "second.png", "--set", "amount=3").stderr
    assert_is_sharpened("second.png", photo, 3)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_processor_without_an_instruction_for_rounding_keeps_what_no_integer_holds(halokit, dtype):
    Path("round.hkp").write_text(
        f"halokit pipeline 1\ninput a: {dtype}\noutput b = rint(a)\noutput c = sin(a) * exp(-a)"
    )
    values = np.array([[np.nan, np.inf, -np.inf, 1e30, 3e9, 2**23 - 0.5, 2.5, -1.5, 0.3]], dtype)
    np.save("a.npy", values)
    halokit("run", "round.hkp", "a.npy", "b.npy", "c.npy", "--device", "cpu", HALOKIT_CPU_LEVEL="baseline")
    np.testing.assert_array_equal(np.load("b.npy"), np.rint(values))
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(np.load("c.npy"), np.sin(values) * np.exp(-values), 2e-6)


def test_several_inputs_and_outputs_pages_and_numbers(halokit, rng):
    Path("flat.hkp").write_text("""halokit pipeline 1
        input frame: uint16
        input dark: float32
        param steps = 2
        u = frame - dark
        before = u
        repeat steps
          u = correlate(u, [[1, 2],
                            [3, 4]], border=nearest, origin=[-1, 0]) / 10
        end
        output smooth = u
        output bright: uint8 = where(before > 2 ** 9 and not before >= 900, 255, 0)
        output peak = max(before)
        output rms = sqrt(mean(u ** 2))
    """)
    frames, dark = rng.integers(0, 1000, (3, 20, 30), "u2"), rng.integers(0, 9, (20, 30), "u1")
    tifffile.imwrite("frames.tif", frames, photometric="minisblack")
    Image.fromarray(dark).save("dark.png")
    header, *rows = halokit("run", "flat.hkp", "frames.tif", "dark.png", "smooth.tif", "bright.tif").stdout.split()
    u = before = frames / 1 - dark
    for _ in range(2):
        u = scipy.ndimage.correlate(u, [[[1, 2], [3, 4]]], mode="nearest", origin=(0, 0, -1)) / 10
    np.testing.assert_allclose(tifffile.imread("smooth.tif"), u, 0, 1e-3)
    np.testing.assert_array_equal(
        tifffile.imread("bright.tif"), ((before > 512) & (before < 900)) * np.uint8(255), strict=True
    )
    assert header == "peak,rms"
    np.testing.assert_allclose(
        np.loadtxt(rows, delimiter=",").T, [before.max((1, 2)), np.sqrt((u**2).mean((1, 2)))], 1e-6
    )


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("photo.png", 2, "a file for each of image, sharp"),
        ("photo.png photo.png", 1, "photo.png"),
        ("photo.png out.png --set gain=2", 1, 'no parameter "gain", only amount'),
        ("photo.png out.png --set amount", 2, "NAME=NUMBER"),
        ("deep.png out.png", 1, "declared uint8, which does not hold its uint16"),
    ],
)
def test_bad_runs_name_their_cause_and_write_nothing(halokit, photo, arguments, status, cause):
    Image.fromarray(photo[..., 0].astype("u2")).save("deep.png")
    assert cause in halokit("run", UNSHARP, *arguments.split(), status=status).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["deep.png", "photo.png"]
    np.testing.assert_array_equal(Image.open("photo.png"), photo)


def test_a_mistake_has_its_file_line_and_column(halokit, photo):
    Path("bad.hkp").write_text(UNSHARP.read_text().replace("* detail", "* detial"))
    message = halokit("run", "bad.hkp", "photo.png", "out.png", status=1).stderr
    assert '"bad.hkp": pipeline: line 5, column 40: detial is not defined' in message


def test_exploring_races_knobs_against_the_default(halokit):
    knobs = ["--knob", "tile_width=64,128", "--budget", "1e9", "--log", "log.jsonl"]
    halokit("explore", "pipeline", UNSHARP, "--size", "200x150", "--no-baselines", *knobs)
    trials = [record for record in map(json.loads, Path("log.jsonl").read_text().splitlines()) if "status" in record]
    assert [trial["status"] for trial in trials] == ["ok"] * 3
    assert sorted(trial["knobs"].get("tile_width", 0) for trial in trials) == [0, 64, 128]


def test_a_pack_runs_where_there_is_no_compiler(halokit, photo):
    problem = ["--channels", 3, "--size", "96x80", "--candidates", 1, "--pack"]
    halokit("specialize", "pipeline", UNSHARP, *problem, "pack")
    bare = {"command": Path(shutil.copy(BIN / "halokit", ".")).resolve(), "PATH": ""}
    assert "halokit-compile" in halokit("run", UNSHARP, "photo.png", "out.png", status=1, **bare).stderr

    halokit("explore", "--run", "pack", **bare)
    assert not halokit("run", UNSHARP, "photo.png", "out.png", **bare).stderr
    assert_is_sharpened("out.png", photo)
