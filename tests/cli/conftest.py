import os
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("HALOKIT_BIN", ROOT / "build" / "bin"))
DATA = Path(os.environ["HALOKIT_DATA"]).resolve() if os.environ.get("HALOKIT_DATA") else None
# Kernels in the user's own cache would take the place of the shipped ones.
os.environ["HALOKIT_CACHE"] = "off"


@pytest.fixture
def halokit(tmp_path, monkeypatch):
    """Runs the command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, env=None):
        command = [BIN / "halokit", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **(env or {})}, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


def real_data(name):
    """That folder of HALOKIT_DATA. Without it the test is skipped."""
    if DATA is None or not (DATA / name).is_dir():
        pytest.skip(f"set HALOKIT_DATA to a folder that holds {name}/")
    return DATA / name


@pytest.fixture
def camera():
    return ROOT / "apps" / "samples" / "camera.png"


def scaled(path):
    """A WAV file as SciPy reads it: the rate, and a row in [-1, 1) for each channel."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", wavfile.WavFileWarning)
        rate, data = wavfile.read(path)
    offset = 128 if data.dtype == np.uint8 else 0
    full = 1 if data.dtype.kind == "f" else 2.0 ** (8 * data.itemsize - 1)
    return rate, np.atleast_2d((data.astype(float) - offset).T / full)


@pytest.fixture
def noise(halokit):
    values = np.random.default_rng(1).uniform(-0.3, 0.3, (3, 5000))
    np.save("noise.npy", values)
    wavfile.write("noise.wav", 8000, (values.T * 32768).astype(np.int16))
    return values
