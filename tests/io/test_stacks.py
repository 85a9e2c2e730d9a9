import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import DUMP, noise


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(4, 5, 6), (4, 5, 6, 3), (1, 5, 6)])
def test_an_npy_file_gives_the_slices_of_its_first_axis(reader, shape, order):
    stack = noise(shape, np.int32)
    np.save("a.npy", stack.astype(">i4", order=order))
    reader.check("a.npy", *stack.astype(float))


@pytest.mark.parametrize(("shape", "cause"), [((0, 5, 6), "empty"), ((1, 1, 1, 1, 1), "5 dimensions")])
def test_an_npy_file_that_is_no_sequence(reader, shape, cause):
    np.save("a.npy", np.zeros(shape))
    reader.refuses("a.npy", cause)


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer holds on to freed memory")
@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.tif", tifffile.imwrite)])
def test_memory_does_not_grow_with_the_sequence(reader, name, save):
    save(name, np.zeros((400, 512, 512), np.uint8))
    # The last frame goes to a pipe, which holds the process still while it is measured.
    os.mkfifo("399.npy")
    with subprocess.Popen([DUMP, name], stdout=subprocess.DEVNULL) as process, open("399.npy", "rb") as last:
        status = Path(f"/proc/{process.pid}/status").read_text()
        last.read()
    assert process.returncode == 0
    assert int(status.split("VmHWM:")[1].split()[0]) < 30_000
