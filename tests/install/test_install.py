"""An outside project builds against an installation that has been moved."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
from conftest import BUILD, ROOT, install, run
from PIL import Image

CAMERA = ROOT / "apps" / "samples" / "camera.png"
GRADIENT = "2.0 8.0 16.0 -8.0"


def configure(prefix, folder, components, libraries, status=0):
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCOMPONENTS={components}", f"-DLIBRARIES={libraries}"]
    return run("cmake", "-S", Path(__file__).parent / "outside", "-B", folder, "-GNinja", *settings, status=status)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return install(tmp_path_factory.mktemp("plain"), "library", "command")


def test_the_libraries_need_no_halide_and_no_cuda(plain, tmp_path):
    configure(plain, tmp_path, "io", "halokit;shared;io;io_shared")
    commands = run("cmake", "--build", tmp_path, "--verbose")
    used = commands.replace(str(tmp_path), "").replace(str(Path(__file__).parent), "")
    assert not re.search(
        f"halide|cuda|fmt|{re.escape(str(BUILD))}|{re.escape(str(ROOT / 'runtime'))}", used, re.IGNORECASE
    )
    for program in "halokit", "shared":
        direct, fft, error = run(tmp_path / program).splitlines()
        assert (direct, fft) == (GRADIENT, GRADIENT)
        assert error.startswith("convolve: mode valid has no output")
    for program in "io", "io_shared":
        assert run(tmp_path / program, CAMERA).strip() == "{}x{}".format(*Image.open(CAMERA).size)
    assert "libhalokit.so" in run("readelf", "-d", tmp_path / "shared")
    assert "libhalokit" not in run("readelf", "-d", tmp_path / "io")


def test_the_headers_are_cpp17_and_pkg_config_links_either_library(plain, tmp_path, monkeypatch):
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(plain.rglob("pkgconfig"))))
    strict = ["c++", "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
    for header in plain.glob("include/halokit/*.h"):
        run(*strict, "-fsyntax-only", "-I", plain / "include", "-include", header, "-xc++", "/dev/null")
    source, program = Path(__file__).parent / "outside" / "older.cpp", tmp_path / "older"
    include, *libraries = shlex.split(run("pkg-config", "--cflags", "--libs", "--static", "halokit"))
    for linking in "-Bstatic", "-Bdynamic":
        folder = libraries[0].removeprefix("-L")
        run(*strict, include, source, f"-Wl,{linking},-rpath,{folder}", *libraries, "-Wl,-Bdynamic", "-o", program)
        assert run(program) == "7 5, 11 9\n"


def test_nvcc_has_no_warning_about_the_headers(plain, tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    source = Path(__file__).parent / "outside" / "older.cpp"
    for standard in "c++17", "c++20":
        options = ["-std", standard, "-x", "cu", "-I", plain / "include", "--pre-include", "halokit/io.h"]
        assert not run("nvcc", *options, "-Xcompiler", "-Wall,-Wextra", "-c", source, "-o", tmp_path / "older.o")


def test_the_shared_libraries_export_only_halokit(plain):
    for name in "libhalokit.so", "libhalokit_io.so":
        names = run("nm", "-D", "--defined-only", "-C", "-j", next(plain.rglob(name))).splitlines()
        assert names
        assert not [name for name in names if not re.search(r"\bhalokit::", name)]


def test_without_its_component_exploring_is_refused(plain, tmp_path):
    assert "needs the components command and explore" in " ".join(configure(plain, tmp_path, "explore", "", 1).split())
    problem = ["convolve", "--size", "64x64", "--kernel", "edge"]
    assert "Install the component explore" in run(plain / "bin" / "halokit", "explore", *problem, status=1)


def build_example(name, prefix, folder, *settings):
    source = ROOT / "apps" / "examples" / name
    run("cmake", "-S", source, "-B", folder, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    run("cmake", "--build", folder)


def test_a_c_project_builds_a_pipeline_and_runs_it_without_halide(prefix, tmp_path):
    build_example("pipeline_in_c", prefix, tmp_path)
    photo = np.random.default_rng(0).integers(0, 256, (50, 301, 3), np.uint8)
    sharp = subprocess.check_output([tmp_path / "sharpen", "301", "50"], input=photo.tobytes(), env={})
    exact = np.clip(photo + 1.5 * (photo - scipy.ndimage.gaussian_filter(photo / 1, (2, 2, 0))), 0, 255)
    assert np.abs(np.frombuffer(sharp, np.uint8).reshape(photo.shape) - exact).max() < 0.501
    assert not re.search("Halide|halokit", run("readelf", "-d", tmp_path / "sharpen"))


def test_an_outside_generator_uses_the_definitions_and_the_schedule(prefix, tmp_path):
    found = re.findall(r"^(Halide(?:Helpers)?_DIR):PATH=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    build_example("own_generator", prefix, tmp_path, *(f"-D{name}={folder}" for name, folder in found))
    image = np.random.default_rng(0).integers(0, 256, (70, 301), np.uint8)
    slope = subprocess.check_output([tmp_path / "slope", "301", "70"], input=image.tobytes())
    smooth = scipy.ndimage.correlate(image / 1, np.outer([1, 2, 1], [1, 2, 1]) / 16)
    expected = np.hypot(*(scipy.ndimage.correlate1d(smooth, [-0.5, 0, 0.5], axis, mode="nearest") for axis in (0, 1)))
    np.testing.assert_allclose(np.frombuffer(slope, np.float32).reshape(image.shape), expected, 0, 1e-3)


def test_a_kernel_is_emitted_from_the_installation(prefix, tmp_path):
    assert str(BUILD).encode() not in (prefix / "bin" / "halokit").read_bytes()
    configure(prefix, tmp_path / "built", "explore", "")
    run("cmake", "--build", tmp_path / "built")
    assert run(tmp_path / "built" / "kernel").strip() == GRADIENT

    generator = next(prefix.rglob("halokit_gain_generator"))
    run(generator, "-g", "gain", "-o", tmp_path, "-e", "c_header", "target=host", "type=float32")
    assert "int gain(" in (tmp_path / "gain.h").read_text()
