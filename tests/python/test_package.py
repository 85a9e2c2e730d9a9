"""The examples work, and the package keeps to itself."""

import doctest
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import halokit as hk

ROOT = Path(__file__).resolve().parents[2]
MODULES = ["halokit", *(module.name for module in pkgutil.walk_packages(hk.__path__, "halokit."))]


def test_the_examples_in_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > len(hk.__all__)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/pipelines.md", "docs/switching.md"])
def test_the_first_example_of_a_page_prints_what_it_says_with_only_numpy(page):
    code = re.search(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]
    bar_others = "import sys; sys.modules.update(dict.fromkeys(['scipy', 'matplotlib', 'dask', 'halide']))\n"
    printed = subprocess.check_output([sys.executable, "-c", bar_others + code], text=True)
    assert printed.splitlines() == re.findall(r"^print\(.*# (.*)", code, re.MULTILINE) != []


def test_the_module_exports_only_its_entry():
    names = subprocess.check_output(["nm", "-D", "--defined-only", "-j", hk._native.__file__], text=True).split()
    assert "PyInit__native" in names
    assert not [name for name in names if re.search("halide|halokit|ducc", name, re.IGNORECASE)]


def test_the_package_starts_the_command():
    assert subprocess.check_output([sys.executable, "-m", "halokit", "--version"], text=True).strip() == hk.__version__
