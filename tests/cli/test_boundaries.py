"""The layers of the project depend on each other one way only."""

import graphlib
import re
import subprocess

import pytest
from conftest import BIN, ROOT

SCHEDULING = (
    r"\.(split|tile|fuse|reorder\w*|vectorize|unroll|parallel|compute_\w+|store_\w+|gpu_\w+|specialize|rfactor"
    r"|bound\w*|align_\w+|fold_storage|prefetch|atomic|in)\(|\bTarget\b"
)
DEFINITION = r"\w\([^()]*\) [-+*/]?= (?!0;|default|delete)"
HALIDE = r'#include [<"](Halide\.h|(generators|schedules)/\w+/(?!abi\.h|knobs\.h))'


def sources(pattern):
    found = [path for path in ROOT.glob(pattern) if path.suffix in {".h", ".cpp"}]
    assert found
    return found


def lines_with(forbidden, paths):
    return [
        f"{path.relative_to(ROOT)}: {line.strip()}"
        for path in paths
        for line in path.read_text().splitlines()
        if re.search(forbidden, line.split("//")[0])
    ]


def is_generator(path):
    """A program, or the base class of some, which joins an algorithm to its schedule."""
    return path.is_relative_to(ROOT / "generators") and (path.suffix == ".cpp" or path.name.endswith("generator.h"))


def test_algorithms_hold_no_scheduling():
    algorithms = [path for path in sources("generators/*/*") if not is_generator(path)]
    assert not lines_with(SCHEDULING + r'|#include "(?!generators/)', algorithms)


@pytest.mark.parametrize(
    ("pattern", "forbidden"),
    [
        ("schedules/*/*", DEFINITION),
        ("schedules/*/*", r'#include "(?!generators/|schedules/)'),
        ("generators/*/*", r'#include "(?!generators/|schedules/)'),
        ("generators/*/abi.h", HALIDE),
        ("schedules/*/knobs.h", HALIDE),
        ("runtime/**/*", HALIDE),
        ("runtime/include/**/*", r'#include (<[^>]*[./]|"(?!halokit/))'),
        ("runtime/core/*", r'#include "(?!core/|halokit/|schedules/common/knobs)'),
        ("runtime/[!i]*/**/*", r'#include "(io/|halokit/io\.h)'),
        ("runtime/[!c]*/**/*", r"<cu(da|fft)\.h>"),
    ],
)
def test_sources_keep_to_their_layer(pattern, forbidden):
    assert not lines_with(forbidden, sources(pattern))


def test_only_the_explorers_compiler_and_the_example_of_a_generator_include_halide():
    others = [path for path in sources("apps/**/*") if path.parent.name not in {"compiler", "own_generator"}]
    assert not lines_with(HALIDE, others)


def test_no_folders_include_each_other_in_a_cycle():
    def folder_of(path):
        parts = path.relative_to(ROOT).parent.parts
        return "/".join(parts[: 3 if "ops" in parts else 2]) + (" programs" if is_generator(path) else "")

    needs = {}
    for path in (path for top in ("apps", "generators", "runtime", "schedules") for path in sources(f"{top}/**/*")):
        for name in re.findall(r'#include "(.+)"', path.read_text()):
            for base in (path.parent, ROOT, ROOT / "runtime", ROOT / "runtime" / "include", ROOT / "apps"):
                if (base / name).exists():
                    needs.setdefault(folder_of(path), set()).add(folder_of(base / name))
                    break
    order = list(graphlib.TopologicalSorter({folder: used - {folder} for folder, used in needs.items()}).static_order())
    assert order.index("runtime/core") < order.index("runtime/exec") < order.index("runtime/ops/filter")


@pytest.mark.parametrize(
    ("program", "forbidden"),
    [("halokit", "Halide|libcu"), ("library_call", "Halide|libcu|png"), ("standalone_kernel", "Halide|libcu|png|fmt")],
)
def test_programs_link_only_what_they_need(program, forbidden):
    needed = re.findall(r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", BIN / program], text=True))
    assert needed
    assert not [library for library in needed if re.search(forbidden, library)]


def test_the_static_library_has_no_symbol_of_halides_runtime():
    [library] = BIN.parent.glob("lib*/libhalokit.a")
    symbols = subprocess.check_output(["nm", "--extern-only", "--format=just-symbols", library], text=True).split()
    assert "halokitrt_halide_do_par_for" in symbols
    assert not [symbol for symbol in symbols if symbol.startswith(("halide_", "_ZN6Halide"))]
