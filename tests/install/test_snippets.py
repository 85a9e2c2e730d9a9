"""Every piece of C, C++ and CMake in the manual builds against an installation, and runs."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, run

HERE = Path(__file__).parent
# tests/extending builds that page's code, which goes into halokit itself.
PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))] if page.name != "extending.md"]


def snippets(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if snippets(page, language)]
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
