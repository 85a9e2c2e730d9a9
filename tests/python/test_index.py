"""The manual's index of operations is complete, its names exist, and its pictures can be drawn again."""

import operator
import re
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
import scipy
from PIL import Image

import halokit as hk

ROOT = Path(__file__).resolve().parents[2]
COLUMNS = ["Operation", "Python", "C++", "Command", "SciPy", "OpenCV"]
LINES = (ROOT / "docs" / "operations.md").read_text().splitlines()
ROWS = [dict(zip(COLUMNS, line.split("|")[1:-1], strict=True)) for line in LINES if line.startswith("| [")]
RESULT_TYPES = {"Drifts", "Peaks", "PivField", "Placements", "TrackResult"}


def names(column):
    found = {name for row in ROWS for name in re.findall(r"`(.*?)`", row[column])}
    assert found
    return found


def help_of(*subcommand):
    return subprocess.check_output([sys.executable, "-m", "halokit", *subcommand, "--help"], text=True)


def test_it_has_exactly_the_operations_of_python():
    assert names("Python") == set(hk.__all__) - RESULT_TYPES


def test_it_has_exactly_the_subcommands_and_their_flags_exist():
    listed = [name.split() for name in names("Command")]
    subcommands = re.findall(r"^  (\w\S*)", help_of().partition("Subcommands:")[2], re.MULTILINE)
    assert {words[0] for words in listed} == set(subcommands)
    for subcommand, flag in (words for words in listed if len(words) > 1):
        assert re.search(rf"^ +{flag} ", help_of(subcommand), re.MULTILINE), flag


def test_the_cpp_names_exist():
    source = "#include <halokit/halokit.h>\n" + "".join(f"using halokit::{name};\n" for name in names("C++"))
    command = ["c++", "-std=c++20", "-fsyntax-only", "-I", ROOT / "runtime" / "include", "-xc++", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("column", "module"), [("SciPy", scipy), ("OpenCV", cv2)], ids=["scipy", "opencv"])
def test_the_replaced_functions_exist(column, module):
    assert all(callable(operator.attrgetter(name)(module)) for name in names(column))


def test_the_script_draws_the_pictures_that_the_manual_has(tmp_path):
    subprocess.run([sys.executable, ROOT / "apps" / "samples" / "pictures.py", tmp_path], check=True)
    drawn = {path.name: Image.open(path).size for path in tmp_path.iterdir()}
    assert drawn == {name: Image.open(ROOT / "docs" / "pictures" / name).size for name in drawn} != {}
