import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
DUMP = Path(os.environ.get("HALOKIT_BIN", ROOT / "build" / "bin")) / "dump_frames"


class Reader:
    """Reads files through the library."""

    def run(self, path, status):
        done = subprocess.run([DUMP, path], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    def check(self, path, *expected, alpha=False):
        """The file gives exactly these frames, with their types."""
        done = self.run(path, 0)
        assert done.stderr == ""
        assert done.stdout.split() == ["alpha" if alpha else "opaque"] * len(expected)
        for index, frame in enumerate(expected):
            np.testing.assert_array_equal(np.load(f"{index}.npy"), np.asarray(frame), strict=True)

    def refuses(self, path, cause):
        message = self.run(path, 3).stderr
        assert message.count("\n") == 1
        assert str(path) in message
        assert cause in message


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Reader()


def noise(shape, dtype=np.uint8):
    rng = np.random.default_rng(1)
    if np.dtype(dtype).kind == "f":
        return rng.normal(0, 100, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
