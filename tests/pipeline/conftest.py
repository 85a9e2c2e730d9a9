import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import halokit as hk

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(hk.__file__).parent / "bin"
UNSHARP = ROOT / "apps" / "examples" / "unsharp.hkp"
os.environ["HALOKIT_CACHE"] = "off"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def has_gpu():
    try:
        hk.edges([[0]], device="cuda")
    except ValueError:
        return False
    return True


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not has_gpu():
        pytest.skip("there is no GPU")
    return request.param


@pytest.fixture
def halokit(tmp_path, monkeypatch):
    """Runs the command in an empty folder with a cache of its own, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, command=BIN / "halokit", **variables):
        env = {**os.environ, "HALOKIT_CACHE": str(tmp_path / "cache"), **variables}
        done = subprocess.run([command, *map(str, arguments)], capture_output=True, text=True, env=env, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


def assert_fused_equals_plain(function, *arguments, device="cpu", tolerance=2e-5):
    """Compares types, shapes and all samples. `tolerance` is a share of the largest finite result, or of 1."""
    fused = function if hasattr(function, "save") else hk.pipeline(function)
    with np.errstate(all="ignore"):
        expected = fused.__wrapped__(*arguments)
    actual = fused(*arguments, device=device)
    assert type(actual) is type(expected)
    pairs = zip(actual, expected, strict=True) if isinstance(expected, tuple) else [(actual, expected)]
    for index, (ours, theirs) in enumerate(pairs):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), index
        wanted = np.asarray(theirs, float)
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
        np.testing.assert_allclose(np.asarray(ours, float), wanted, 0, tolerance * scale, err_msg=f"result {index}")
