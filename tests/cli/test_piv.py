import fcntl
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, real_data
from PIL import Image

sys.path.append(str(ROOT / "apps" / "bench"))
from peers import particles
from peers.openpiv import by_openpiv


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def field_of(halokit, *arguments):
    halokit("piv", *arguments, "--out", "field.csv")
    field = table("field.csv")
    return field.reshape(1 + (np.diff(field["x"]) < 0).sum(), -1)


@pytest.mark.parametrize(("flow", "bound"), [(particles.shift, 0.018), (particles.vortex(512), 0.035)])
def test_is_as_accurate_as_openpiv(halokit, flow, bound):
    a, b = particles.pair(512, flow)
    np.save("pair.npy", [a, b])
    field = field_of(halokit, "pair.npy")
    truth = np.array(flow(field["x"], field["y"]))

    def rms_error(shifts):
        return np.sqrt(((shifts - truth)[:, 1:-1, 1:-1] ** 2).sum(0).mean())

    ours = rms_error(np.array([field["u"], field["v"]]))
    assert ours < bound
    pytest.importorskip("openpiv")
    assert ours <= rms_error(by_openpiv(a, b))


@pytest.mark.parametrize("pattern", ["challenge2001_A/*.tif", "exp1/*.bmp"])
def test_agrees_with_openpiv_on_recordings(halokit, pattern):
    pytest.importorskip("openpiv")
    paths = sorted(real_data("piv").glob(pattern))
    field = field_of(halokit, *paths)
    u, v = by_openpiv(*(np.asarray(Image.open(path)) for path in paths))
    assert np.median(np.hypot(field["u"] - u, field["v"] - v)) < 0.15


@pytest.fixture
def film(halokit):
    """Six frames; the shift from frame n to the next is n pixels to the right."""
    Path("film").mkdir()
    first = particles.pair(96, particles.shift)[0]
    for number in range(1, 7):
        Image.fromarray(np.roll(first, number * (number - 1) // 2, axis=1)).save(f"film/f{number + 6}.png")
    return ["piv", "film", "--out", "out"]


@pytest.mark.parametrize(("pairs", "shifts"), [("disjoint", [1, 3, 5]), ("consecutive", [1, 2, 3, 4, 5])])
def test_a_sequence_gives_a_file_for_each_pair_and_their_statistics(halokit, film, pairs, shifts):
    halokit(*film, "--pairs", pairs, "--scale", 2, "--dt", 0.5, "--y-up", "--preview", "seen")
    names = {f"f{shift + 6}" for shift in shifts}
    assert {path.stem for path in Path("out").iterdir()} == names | {"mean", "rms", "settings"}
    assert {path.stem for path in Path("seen").glob("*.png")} == names
    for shift in shifts:
        np.testing.assert_allclose(table(f"out/f{shift + 6}.csv")["u"], 4 * shift, atol=0.1)
    mean, rms = table("out/mean.csv"), table("out/rms.csv")
    assert (mean[0]["x"], mean[0]["y"]) == (31, 159) and set(mean["count"]) == {len(shifts)}
    np.testing.assert_allclose(mean["u"], 4 * np.mean(shifts), atol=0.1)
    np.testing.assert_allclose(rms["u"], 4 * np.std(shifts), atol=0.1)


def test_a_broken_run_keeps_its_pairs_and_resumes(halokit, film):
    halokit("piv", "film", "--out", "whole")
    last = Path("film/f12.png").read_bytes()
    Image.new("L", (96, 90)).save("film/f12.png")
    assert "f12.png is 96x90" in halokit(*film, status=1).stderr
    kept = {path: path.stat().st_mtime_ns for path in Path("out").glob("*.csv")}
    assert {path.name for path in kept} == {"f7.csv", "f9.csv"}

    Path("film/f12.png").write_bytes(last)
    assert "cannot resume" in halokit(*film, "--resume", "--dt", 2, status=1).stderr
    assert "2 of 3 pairs" in halokit(*film, "--resume").stderr
    assert all(path.stat().st_mtime_ns == time for path, time in kept.items())
    for name in ["f11.csv", "mean.csv", "rms.csv"]:
        np.testing.assert_allclose(table(f"out/{name}")["u"], table(f"whole/{name}")["u"], atol=1e-5)

    Path("out/f7.csv").unlink()
    assert "2 of 3 pairs" in halokit(*film, "--resume").stderr


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["1", "2", "3"], "odd count"),
        (["1", "2", "4", "5"], "gap in the numbering between 2.png and 4.png"),
        (["r5_1_a", "r5_1_b", "r5_2_b", "r5_3_a"], "gap in the numbering"),
        (["r5_1_a", "r5_1_b", "r5_2_a", "r5_2_b"], None),
        (["A10_1", "A10_2", "A20_1", "A20_2"], None),
    ],
)
def test_a_missing_frame_is_reported_before_any_work(halokit, names, message):
    files = [f"{name}.png" for name in names]
    for file in files:
        Image.new("L", (64, 64)).save(file)
    done = halokit("piv", *files, "--out", "out", status=1 if message else 0)
    assert (message or "") in done.stderr and Path("out").exists() == (message is None)
    if message and "gap" in message:
        halokit("piv", *files, "--out", "out", "--allow-gaps")


def test_an_ensemble_less_its_background_sees_sparse_particles_on_a_textured_wall(halokit):
    wall = np.random.default_rng(0).integers(0, 100, (96, 96))
    pairs = [particles.pair(96, particles.shift, seed, per_pixel=0.003) for seed in range(20)]
    np.save("frames.npy", (np.concatenate(pairs) + wall).astype(np.uint16))
    np.save("wall.npy", wall.astype(np.uint8))
    assert abs(np.median(field_of(halokit, "frames.npy", "--ensemble")["u"])) < 0.5
    for background in ["min", "wall.npy"]:
        field = field_of(halokit, "frames.npy", "--ensemble", "--background", background)
        assert np.hypot(field["u"] - 2.3, field["v"] + 1.6).max() < 0.1


def test_windows_step_mask_and_preview(halokit):
    np.save("pair.npy", particles.pair(96, particles.shift))
    np.save("mask.npy", np.tile(np.arange(96, dtype=np.uint8) >= 30, (96, 1)).astype(np.uint8))
    options = ["--windows", "48,33x24", "--step", "20x24", "--mask", "mask.npy", "--preview", "arrows.png"]
    field = field_of(halokit, *options, "pair.npy")
    np.testing.assert_allclose(field["x"][0], [16, 41, 56, 76], atol=0.2)
    np.testing.assert_allclose(field["y"][:, 0], [11.5, 35.5, 59.5, 83.5], atol=0.01)
    assert field["status"].tolist() == [["masked", "ok", "ok", "ok"]] * 4 and np.isnan(field["u"][:, 0]).all()
    coloured = np.ptp(np.asarray(Image.open("arrows.png")), axis=2) > 0
    assert coloured[:, 25:].any() and not coloured[:, :22].any()


def test_a_folder_does_again_the_pairs_whose_frames_changed(halokit, film):
    halokit(*film)
    times = Path("film/f9.png").stat()
    Image.fromarray(np.roll(Image.open("film/f10.png"), 2, axis=1)).save("film/f9.png")
    os.utime("film/f9.png", ns=(times.st_atime_ns, times.st_mtime_ns))
    said = halokit(*film, "--resume").stderr
    assert "2 of 3 pairs" in said and "1 pairs had other frames" in said
    np.testing.assert_allclose(table("out/f9.csv")["u"], -2, atol=0.05)
    np.testing.assert_allclose(table("out/mean.csv")["u"], (1 - 2 + 5) / 3, atol=0.05)
    assert "3 of 3 pairs" in halokit(*film, "--resume").stderr


@pytest.mark.parametrize("flag", ["--mask", "--background"])
def test_a_folder_refuses_a_redrawn_image(halokit, film, flag):
    np.save("drawn.npy", np.ones((96, 96)))
    halokit(*film, flag, "drawn.npy")
    np.save("drawn.npy", np.tri(96))
    assert "cannot resume" in halokit(*film, flag, "drawn.npy", "--resume", status=1).stderr


def test_a_folder_belongs_to_one_run(halokit, film):
    halokit(*film)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert "results of another run" in halokit("piv", "film/f8.png", "film/f9.png", "--out", "out", status=1).stderr
    folder = os.open("out", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "another run is writing" in halokit(*film, status=1).stderr
    os.close(folder)
    assert before == {path: path.read_bytes() for path in Path("out").iterdir()}
    halokit(*film, "--dt", 0.5)
    np.testing.assert_allclose(table("out/f7.csv")["u"], 2, atol=0.1)


def test_a_folder_of_version_1_resumes_with_a_warning(halokit, film):
    halokit(*film)
    released = 'frames 96x96; pairs disjoint; windows 64x64,32x32,32x32; step 0x0; mask ""; background ""; y down'
    Path("out/settings.txt").write_text(f"version 1; {released}; scale 1; dt 1\n")
    os.utime("out/settings.txt", (10, 10))
    os.utime("out/f7.csv", (0, 0))
    assert "cannot resume" in halokit(*film, "--resume", "--cap", 2, status=1).stderr
    for done in (2, 3):
        said = halokit(*film, "--resume").stderr
        assert f"{done} of 3 pairs" in said and "2 pairs were kept from halokit 0.1" in said


def test_noise_is_rejected_and_counted(halokit):
    np.save("noise.npy", np.random.default_rng(0).random((2, 512, 512)))
    said = halokit("piv", "noise.npy", "--out", "field.csv").stderr
    ok = (table("field.csv")["status"] == "ok").sum()
    assert ok < 0.02 * 961 and f"961 vectors: {ok} ok, {961 - ok} rejected" in said


def test_stacked_frames_are_split(halokit):
    pairs = [particles.pair(96, particles.shift, seed) for seed in range(3)]
    np.save("apart.npy", np.concatenate(pairs))
    np.save("stacked.npy", [np.vstack(pair) for pair in pairs])
    halokit("piv", "apart.npy", "--background", "min", "--out", "apart")
    halokit("piv", "stacked.npy", "--pairs", "stacked", "--background", "min", "--out", "stacked")
    assert Path("apart/mean.csv").read_text() == Path("stacked/mean.csv").read_text()
    np.save("odd.npy", np.zeros((129, 64)))
    assert "even number of rows" in halokit("piv", "odd.npy", "--pairs", "stacked", status=1).stderr


@pytest.fixture
def masked_vortex(halokit):
    np.save("pair.npy", np.array(particles.pair(128, particles.vortex(128)))[:, :96])
    np.save("mask.npy", np.tile(np.arange(128, dtype=np.uint8) >= 30, (96, 1)).astype(np.uint8))
    return ["pair.npy", "--mask", "mask.npy", "--y-up"]


@pytest.mark.parametrize("dense", [[], ["--dense"]])
def test_every_format_holds_the_field_and_its_columns(halokit, masked_vortex, dense):
    options = [*masked_vortex, *dense, "--columns", "uncertainty,correlation,raw,vorticity,divergence,strain"]
    field = field_of(halokit, *options)
    assert field.shape == ((96, 128) if dense else (5, 7))
    derived = ["vorticity", "divergence", "strain_xx", "strain_yy", "strain_xy"]
    added = ["uncertainty", "correlation", "raw_u", "raw_v", *derived]
    assert field.dtype.names == ("x", "y", "u", "v", "quality", "status", *added)
    (du_dy, du_dx), (dv_dy, dv_dx) = (np.gradient(field[name], field["y"][:, -1], field["x"][0]) for name in "uv")
    inner = np.s_[:, 40 if dense else 4 :]
    for name, wanted in {"vorticity": dv_dx - du_dy, "divergence": du_dx + dv_dy, "strain_yy": dv_dy}.items():
        np.testing.assert_allclose(field[name][inner], wanted[inner], atol=2e-3)

    halokit("piv", *options, "--out", "field.NPZ")
    arrays = np.load("field.NPZ")
    assert set(arrays) == set(field.dtype.names)
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, field[name].astype(array.dtype))

    halokit("piv", *options, "--out", "field.vtk")
    mesh = pytest.importorskip("meshio").read("field.vtk")
    for read, names in (mesh.points, "xy"), (mesh.point_data["velocity"], "uv"):
        np.testing.assert_array_equal(read.T[:2], np.float32([field[name].ravel() for name in names]))
    for name in ["quality", *added]:
        np.testing.assert_array_equal(mesh.point_data[name].ravel(), np.float32(field[name].ravel()))
    np.testing.assert_array_equal(mesh.point_data["status"].ravel() == 3, field["status"].ravel() == "masked")


def test_openpiv_opens_the_text(halokit, masked_vortex):
    field = field_of(halokit, *masked_vortex).ravel()
    halokit("piv", *masked_vortex, "--out", "field.txt")
    wanted = [*(field[name] for name in "xyuv"), field["status"] == "outlier", field["status"] == "masked"]
    np.testing.assert_array_equal(np.loadtxt("field.txt").T, wanted)
    pytest.importorskip("matplotlib").use("agg")
    _, axes = pytest.importorskip("openpiv.tools").display_vector_field("field.txt")
    assert sum(arrows.N for arrows in axes.collections) == field.size


def test_a_format_is_named_or_refused(halokit, masked_vortex, film):
    assert ".vtk or .npz" in halokit("piv", *masked_vortex, "--out", "field.mat", status=1).stderr
    assert "no place" in halokit("piv", *masked_vortex, "--out", "f.txt", "--columns", "raw", status=1).stderr
    assert not Path("field.mat").exists()
    halokit("piv", *masked_vortex, "--out", "plain.txt", "--format", "csv")
    assert Path("plain.txt").read_text() == halokit("piv", *masked_vortex).stdout
    halokit(*film)
    assert "0 of 3" in halokit(*film, "--format", "npz", "--resume").stderr
    np.testing.assert_allclose(np.load("out/mean.npz")["u"], np.full((5, 5), 3), atol=0.05)


def test_bad_input_is_named(halokit, film):
    assert "--out" in halokit("piv", "film", status=1).stderr
    assert "the 128x128 window is larger than the 96x96 frame" in halokit(*film, "--windows", 128, status=1).stderr
    assert "not N or WxH" in halokit(*film, "--windows", "32,x", status=2).stderr
    assert "at least two frames" in halokit("piv", "film/f7.png", status=1).stderr
    assert "also an input" in halokit(*film, "--preview", "film", status=1).stderr
    assert not Path("out").exists()
