"""Whole processes, from file to file. The peer is a Python script, whose start-up counts as ours does."""

import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from peers import rotate
from peers.rows import Comparison, Machine, Row, Target

CAMERA = Path(__file__).parents[2] / "samples" / "camera.png"

BLUR = """import cv2, sys
cv2.imwrite(sys.argv[2], cv2.GaussianBlur(cv2.imread(sys.argv[1], -1), (17, 17), 2, borderType=cv2.BORDER_REFLECT))"""

FILTER = """import cv2, numpy as np, sys
np.save(sys.argv[2], cv2.filter2D(np.load(sys.argv[1]), -1, np.load("kernel.npy"), borderType=cv2.BORDER_CONSTANT))"""

FILTER_ON_GPU = """import cupy, sys
from cupyx.scipy.ndimage import correlate
cupy.save(sys.argv[2], correlate(cupy.load(sys.argv[1]), cupy.load("kernel.npy"), mode="constant"))"""

ROTATE = """import cv2, sys
image = cv2.imread(sys.argv[1], -1)
matrix = cv2.getRotationMatrix2D(((len(image) - 1) / 2,) * 2, 100, 1)
cv2.imwrite(sys.argv[2], cv2.warpAffine(image, matrix, image.shape))"""

LOWPASS = """import sys
from scipy import signal
from scipy.io import wavfile
rate, samples = wavfile.read(sys.argv[1])
taps = signal.firwin(129, 4000, fs=rate).astype("float32")[:, None]
wavfile.write(sys.argv[2], rate, signal.oaconvolve(samples, taps, axes=0)[: len(samples)].round().astype("int16"))"""


@cache
def workspace() -> TemporaryDirectory[str]:
    return TemporaryDirectory()


def file_named(name: str) -> Path:
    return Path(workspace().name) / name


def read(path: Path) -> Any:
    import cv2
    from scipy.io import wavfile

    if path.suffix == ".png":
        return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    return np.load(path) if path.suffix == ".npy" else wavfile.read(path)[1]


def prepare(machine: Machine, job: str, source: Path, ours: str, peer: tuple[str, str], tolerance: float) -> Comparison:
    """`ours` is a subcommand with its options, and `peer` a name and a script."""

    def run(command: list[str], name: str) -> Path:
        out = file_named(name + source.suffix)
        subprocess.run([*command, source, out], cwd=out.parent, check=True, capture_output=True)
        return out

    command = [str(machine.command), *ours.split(), "--device", machine.device]
    peers = {peer[0]: partial(run, [sys.executable, "-c", peer[1]], "theirs")}
    return Comparison(job, partial(run, command, "ours"), dict(peers), 0, tolerance=tolerance, compared=read)


def blur(machine: Machine) -> Comparison:
    return prepare(machine, "512² PNG", CAMERA, "convolve --kernel gaussian:2 --border reflect", ("OpenCV", BLUR), 0.01)


def convolution(machine: Machine) -> Comparison:
    source = file_named("image.npy")
    machine.xp.save(source, machine.random((4096, 4096), "float32"))
    machine.xp.save(file_named("kernel.npy"), machine.random((16, 16), "float32", seed=2))
    peer = ("CuPy", FILTER_ON_GPU) if machine.on_gpu else ("OpenCV", FILTER)
    return prepare(machine, "4096² NPY", source, "convolve --kernel kernel.npy --correlate", peer, 1e-5)


def rotation(machine: Machine) -> Comparison:
    import cv2

    source = file_named("waves.png")
    cv2.imwrite(str(source), rotate.waves(machine, (2560, 2560), "uint8"))
    return prepare(machine, "2560² PNG", source, "rotate --angle 100", ("OpenCV", ROTATE), 0.01)


def lowpass(machine: Machine) -> Comparison:
    from scipy.io import wavfile

    source = file_named("noise.wav")
    wavfile.write(source, 48000, (machine.random((48000 * 180, 2), "float32") * 20000 - 10000).astype("int16"))
    return prepare(machine, "3 min of stereo WAV", source, "fir --taps lowpass:4000", ("SciPy", LOWPASS), 2e-4)


def rows(machine: Machine) -> list[Row]:
    large = Row("command-convolve-16x16", partial(convolution, machine))
    if machine.on_gpu:
        return [large]
    return [
        Row("command-blur", partial(blur, machine), Target(rate=1 / 0.06)),
        large,
        Row("command-rotate", partial(rotation, machine)),
        Row("command-fir", partial(lowpass, machine)),
    ]
