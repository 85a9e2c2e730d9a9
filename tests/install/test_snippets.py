"""Every piece of C, C++ and CMake in the manual builds against an installation, and runs. So does the tutorial."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT, run
from PIL import Image
from scipy import ndimage

HERE = Path(__file__).parent
TUTORIAL = ROOT / "docs" / "tutorial.md"
# tests/extending builds that page's code, which goes into halokit itself.
PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))] if page.name != "extending.md"]


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if page != TUTORIAL and snippets(page, language)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _project(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(prefix.rglob("pkgconfig"))))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(next(prefix.rglob("libhalokit.so")).parent))
    shutil.copy(ROOT / "apps" / "examples" / "unsharp.hkp", ".")
    shutil.copy(ROOT / "apps" / "samples" / "camera.png", "photo.png")


def test_no_snippet_hides_under_another_language():
    languages = {name for page in PAGES for name in re.findall(r"^ *```(\S+)", page.read_text(), re.MULTILINE)}
    assert languages <= {"c", "cpp", "cmake", "sh", "python", "json", "text"}


@pages_with("cpp")
def test_the_cpp_of_a_page_runs(page):
    """A later snippet sees the names of those before it."""
    blocks = snippets(page, "cpp")
    includes = "".join(re.findall(r"#include.*\n", "".join(blocks)))
    body = "".join("{\n" + re.sub(r"#include.*\n", "", block) for block in blocks) + "}" * len(blocks)
    Path("main.cpp").write_text(f'#include "context.h"\n{includes}int main() {body}\n')
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "halokit_io"))
    opencv = ["-I/usr/include/opencv4", "-lopencv_core"] if "opencv" in includes else []
    run("c++", "-std=c++20", f"-DPAGE_{page.stem}", "-I", HERE / "snippets", "main.cpp", *flags, *opencv)
    assert "warning" not in run("./a.out")


@pages_with("c")
def test_the_c_of_a_page_runs_after_its_first_commands(page):
    emit, build = snippets(page, "sh")[0].splitlines()
    run(*shlex.split(emit))
    for program in snippets(page, "c"):
        Path("main.c").write_text(program)
        run(*shlex.split(build), "-fopenmp", "-Wall", "-Wextra", "-Werror")
        run("./program")


@pages_with("cmake")
def test_the_cmake_of_a_page_builds_a_program_that_runs(page, prefix):
    source, arguments = {
        "emitting.md": ("main.c", []),
        "install.md": (HERE / "outside" / "arrays.cpp", []),
        "library.md": (HERE / "outside" / "files.cpp", ["photo.png"]),
        "pipelines.md": (next((ROOT / "apps" / "examples" / "pipeline_in_c").glob("*.c")), ["9", "9"]),
    }[page.name]
    Path("main.c").write_text("".join(snippets(page, "c")[:1]))
    for snippet in snippets(page, "cmake"):
        start = f'cmake_minimum_required(VERSION 3.25)\nproject(mine C CXX)\nadd_executable(program "{source}")\n'
        Path("CMakeLists.txt").write_text(start + snippet)
        run("cmake", "-S", ".", "-B", "built", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
        run("cmake", "--build", "built")
        run("sh", "-c", 'built/program "$@" </dev/zero', "sh", *arguments)


def test_the_tutorial_runs_from_top_to_bottom(monkeypatch):
    if not (BUILD / "python").is_dir():
        pytest.skip("this build has no Python package")
    # A checkout of links, so that nothing is written into the real one.
    Path("build").mkdir()
    links = {"apps": ROOT / "apps", ".venv": sys.prefix, "build/bin": BUILD / "bin", "build/python": BUILD / "python"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    monkeypatch.setenv("HALOKIT_CACHE", str(Path("cache").resolve()))
    blocks = re.findall(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)
    steps = [f"cat >{name} <<'END'\n{code}END\n" if name else code for name, kind, code in blocks if kind != "text"]
    printed = run("sh", "-ec", "".join(steps))

    assert printed.count("compiling a pipeline") == 1
    assert "Verdict: " in printed
    assert float(printed.split()[-1]) == pytest.approx(1, abs=1e-6)
    monkeypatch.chdir("build/tutorial")
    records = map(json.loads, Path("sketch.jsonl").read_text().splitlines())
    assert {record["status"] for record in records if record.get("kind") == "knobs"} == {"ok"}
    photo = np.asarray(Image.open("photo.png"), float)
    assert np.abs(np.asarray(Image.open("blurred.png")) - ndimage.gaussian_filter(photo, 4)).max() <= 1
    slope = ndimage.gaussian_gradient_magnitude(photo, 1.5)
    for name, gain in [("sketch.png", 12), ("dark.png", 30), ("from-c.pgm", 12)]:
        assert np.abs(np.asarray(Image.open(name)) - np.clip(255 - gain * slope, 0, 255)).max() < 0.51, name
