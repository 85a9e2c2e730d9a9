"""What release 0.2.0 added: its signatures, and its pipeline files."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import test_signatures

FILES = Path(__file__).parents[1] / "files-0.2"
SIGNATURES = [(line + " ").split(" ", 2) for line in (FILES / "signatures.txt").read_text().splitlines()]


@pytest.mark.parametrize(("module", "name", "parameters"), SIGNATURES, ids=[".".join(one[:2]) for one in SIGNATURES])
def test_a_signature_is_only_added_to(monkeypatch, module, name, parameters):
    monkeypatch.setattr(test_signatures, "RELEASED", {module: {name: parameters}})
    test_signatures.test_a_released_signature_is_only_added_to(module, name)


def test_a_pipeline_file_still_runs(random, tmp_path):
    ndimage = pytest.importorskip("scipy.ndimage")
    pytest.importorskip("halide")
    image, weight = random(20, 30), random(20, 30)
    np.save(tmp_path / "image.npy", image.astype("uint8"))
    np.save(tmp_path / "weight.npy", weight.astype("float32"))
    command = [shutil.which("halokit", path=os.environ.get("HALOKIT_BIN")), "run", FILES / "pipeline.hkp"]
    command += ["image.npy", "weight.npy", "marked.npy", "--set", "steps=2", "--device", "cpu"]
    header, row = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()

    field = ndimage.median_filter(image, 3, mode="nearest")
    for _ in range(2):
        field += 0.5 * (ndimage.uniform_filter(field, (3, 5), mode="reflect") - field)
    slope = np.roll(field, 1, 0) - np.roll(field, -1, 0)
    expected = np.where(weight > 100, 10 * slope, -ndimage.maximum_filter(image, 3, mode="nearest"))
    marked = np.load(tmp_path / "marked.npy")
    assert marked.dtype == np.int16
    np.testing.assert_allclose(marked, expected, rtol=0, atol=0.51)
    numbers = dict(zip(header.split(","), row.split(","), strict=True))
    assert float(numbers["level"]) == pytest.approx(np.sqrt(field).mean(), rel=1e-5)
