"""The manual's commands run. Those that compile take minutes, and have smaller stand-ins in other tests."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import ROOT
from PIL import Image
from scipy.io import wavfile

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The command of extending.md is only in the build that tests/extending makes from that page.
# Those of the tutorial need its other blocks, so tests/install runs it whole.
USERS_PAGES = [page for page in PAGES if page.name not in ("extending.md", "tutorial.md")]


def commands(page):
    fenced = "".join(page.read_text().split("```")[1::2])
    # A pipeline's text begins as a command would.
    lines = re.findall(r"^(?:build/bin/)?halokit (?!pipeline)(\w.*)$", fenced, re.MULTILINE)
    runnable = [line for line in lines if not re.search(r"\bOUT\b|^explore|^bench|^specialize|--specialize", line)]
    return [shlex.split(line, comments=True) for line in runnable]


def make_inputs(camera):
    random = np.random.default_rng(1)
    scene = np.asarray(Image.open(camera))
    frames = np.array([scene[shift : shift + 192, 100:292] for shift in range(100, 104)])
    for name in ["photo", "before", "after", "board", "extra"]:
        shutil.copy(camera, f"{name}.png")
    for name, corner in [("chip", 80), ("screw", 120)]:
        Image.fromarray(frames[0, corner : corner + 31, 80:111]).save(f"{name}.png")
    for folder in ["frames", "run7", "scans"]:
        Path(folder).mkdir()
        for index, frame in enumerate(frames):
            Image.fromarray(frame).save(f"{folder}/{index}.png")
    for name, pixels in [("a", frames[0]), ("b", frames[1]), ("stack", frames), ("psf", frames[:3, :5, :5])]:
        tifffile.imwrite(f"{name}.tif", pixels, photometric="minisblack")
    cells = np.broadcast_to(frames[:2, None, None], (2, 13, 2, 192, 192))
    tifffile.imwrite("cells.tif", cells, imagej=True, metadata={"axes": "TZCYX"})
    Path("force.csv").write_text("time (s),force\n" + "".join(f"{row / 100},{row % 7}\n" for row in range(50)))
    for name, array in [
        ("frames", frames),
        ("frame", frames[0]),
        ("plate", frames[0]),
        ("microphone", random.random(99)),
    ]:
        np.save(name, array)
    for name in ["heat.txt", "k.txt", "bank.txt"]:
        np.savetxt(name, np.full((3, 3), 1 / 9))
    np.savetxt("sensors.csv", random.random((300, 2)), delimiter=",")
    wavfile.write("ecg.wav", 500, random.integers(-999, 999, 1000, np.int16))
    shutil.copy(ROOT / "apps" / "examples" / "unsharp.hkp", ".")
    Path("phases.csv").write_text("file,x,y\nchip.png,15,15\n")


@pytest.mark.parametrize("page", [page for page in USERS_PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_run(page, halokit, camera):
    make_inputs(camera)
    for command in commands(page):
        before = set(Path().iterdir())
        assert halokit(*command).stdout or set(Path().iterdir()) > before


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = "".join(page.read_text().split("```")[::2])
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
