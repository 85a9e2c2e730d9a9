"""The commands resample and iir, and what fir shares with them: designs, borders, complex samples and pipes."""

import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import BIN, real_data, scaled
from numpy.testing import assert_allclose
from scipy import signal
from scipy.io import wavfile


def piped(data, *arguments, status=0):
    done = subprocess.run([BIN / "halokit", *map(str, arguments)], input=data, capture_output=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stderr.decode()


@pytest.mark.usefixtures("noise")
@pytest.mark.parametrize("block", [[], ["--block", 37]])
def test_resampling_matches_scipy_and_writes_the_new_rate(halokit, block):
    halokit("resample", "noise.wav", "out.wav", "--rate", 11025, "--dtype", "float32", *block)
    rate, found = scaled("out.wav")
    assert rate == 11025
    assert_allclose(found, signal.resample_poly(scaled("noise.wav")[1], 441, 320, 1), atol=1e-6)
    np.savetxt("taps.txt", [0.25, 0.5, 0.25])
    halokit("resample", "noise.npy", "out.npy", "--up", 4, "--down", 6, "--taps", "taps.txt", *block)
    expected = signal.resample_poly(np.load("noise.npy"), 2, 3, 1, [0.25, 0.5, 0.25])
    assert_allclose(np.load("out.npy"), expected, atol=1e-15)
    halokit("resample", "noise.npy", "out.npy", "--input-rate", 12.5, "--rate", 2.5, *block)
    assert_allclose(np.load("out.npy"), signal.resample_poly(np.load("noise.npy"), 1, 5, 1), atol=1e-15)


@pytest.mark.usefixtures("noise")
@pytest.mark.parametrize("option", ["--zero-phase", "--block=37", "--block=9000"])
def test_designed_and_stored_sections_are_applied_in_turn(halokit, option):
    stored = signal.cheby1(3, 1, 0.6, output="sos")
    np.savetxt("sections.csv", stored, delimiter=",", header="b0,b1,b2,a0,a1,a2", comments="")
    filters = ["--sos", "butter-highpass:20", "--sos", "notch:50", "--sos", "sections.csv", "--order", 2]
    halokit("iir", "noise.npy", "out.npy", *filters, "--rate", 1000, option)
    designed = [signal.butter(2, 20, "highpass", fs=1000, output="sos"), np.hstack(signal.iirnotch(50, 30, 1000))]
    apply = signal.sosfiltfilt if option == "--zero-phase" else signal.sosfilt
    assert_allclose(np.load("out.npy"), apply(np.vstack([*designed, stored]), np.load("noise.npy")), atol=1e-12)


@pytest.mark.usefixtures("noise")
@pytest.mark.parametrize(("border", "mode"), [("nearest", "edge"), ("mirror", "reflect"), ("wrap", "wrap")])
def test_borders_continue_a_file(halokit, border, mode):
    longer, options = np.pad(scaled("noise.wav")[1], [(0, 0), (64, 64)], mode), ["--border", border, "--block", 50]
    halokit("fir", "noise.wav", "out.npy", "--taps", "lowpass:900", "--zero-phase", *options)
    assert_allclose(np.load("out.npy"), signal.convolve(longer, [signal.firwin(129, 900, fs=8000)], "valid"), atol=1e-6)
    halokit("resample", "noise.wav", "out.npy", "--up", 2, *options)
    assert_allclose(np.load("out.npy"), signal.resample_poly(longer, 2, 1, 1)[:, 128:-128], atol=1e-6)


@pytest.mark.parametrize("dtype", ["complex64", "complex128", ">c8"])
@pytest.mark.parametrize(("shape", "order"), [((900,), "C"), ((2, 900), "C"), ((2, 900), "F")])
def test_complex_npy_stays_complex(halokit, dtype, shape, order):
    rng = np.random.default_rng(2)
    samples, taps = rng.normal(size=(*shape, 2)) @ [1, 1j], rng.normal(size=(9, 2)) @ [1, 1j]
    np.save("iq.npy", samples.astype(dtype, order))
    np.save("taps.npy", taps)
    for arguments, expected in [
        (["fir", "--taps", "taps.npy"], signal.lfilter(taps, 1, samples)),
        (["resample", "--up", 3, "--down", 7], signal.resample_poly(samples, 3, 7, -1)),
        (["iir", "--sos", "notch:1", "--rate", 9], signal.lfilter(*signal.iirnotch(1, 30, 9), samples)),
    ]:
        halokit(arguments[0], "iq.npy", "out.npy", *arguments[1:])
        found = np.load("out.npy")
        assert (found.dtype.name, found.shape) == (np.dtype(dtype).name, expected.shape)
        assert_allclose(found, expected, atol=1e-13 if dtype == "complex128" else 1e-5)


@pytest.mark.parametrize(("design", "reached"), [("bandstop:49,51", "1.3"), ("highpass:0.5", "0.6")])
def test_t7_taps_that_miss_their_stop_band_say_so(halokit, design, reached):
    np.save("in.npy", np.ones(300))
    command = ["fir", "in.npy", "out.npy", "--taps", design, "--rate", 1000]
    warning = halokit(*command).stderr
    assert f"by only {reached} dB" in warning
    needed = re.search(r"--length auto, which is (\d+)", warning)[1]
    assert halokit(*command, "--length", needed).stderr == halokit(*command, "--length", "auto").stderr == ""
    assert halokit("fir", "in.npy", "out.npy", "--taps", "lowpass:40", "--rate", 1000).stderr == ""


def test_an_automatic_notch_does_what_its_response_says(halokit):
    hertz = np.array([45, 50, 55])
    np.save("tones.npy", np.sin(2 * np.pi * hertz[:, None] * np.arange(12000) / 1000))
    design = ["--taps", "bandstop:49,51", "--length", "auto", "--rate", 1000]
    halokit("fir", "tones.npy", "out.npy", *design, "--response", "response.csv")
    gains = 10 * np.log10(2 * np.mean(np.load("out.npy")[:, -1000:] ** 2, 1))
    assert gains[1] <= -50
    assert_allclose(gains[::2], 0, atol=0.1)
    table = np.genfromtxt("response.csv", delimiter=",", names=True)
    assert_allclose(np.interp(hertz, table["frequency"], table["gain_db"]), gains, atol=1e-6)


@pytest.mark.usefixtures("noise")
def test_the_response_of_sections_is_a_table_or_a_chart(halokit):
    command = ["iir", "noise.wav", "out.wav", "--sos", "butter-lowpass:1000", "--response"]
    halokit(*command, "response.csv")
    frequency, gain, phase = np.loadtxt("response.csv", delimiter=",", skiprows=1).T
    _, expected = signal.freqz_sos(signal.butter(4, 1000, fs=8000, output="sos"), frequency, fs=8000)
    assert_allclose(10 ** (gain / 20) * np.exp(1j * np.radians(phase)), expected, atol=1e-12)
    halokit(*command, "response.svg")
    (curve,) = ElementTree.parse("response.svg").iterfind("{*}polyline")
    _, heights = np.array([point.split(",") for point in curve.get("points").split()], float).T
    assert np.corrcoef(heights[gain > -80], gain[gain > -80])[0, 1] < -0.9999


@pytest.mark.usefixtures("noise")
@pytest.mark.parametrize("length", [None, b"\xff\xff\xff\xff", b"\x00\xf0\xff\x7f"])
@pytest.mark.parametrize(
    "command", ["fir --taps lowpass:900", "resample --rate 6000", "iir --sos notch:50 --zero-phase"]
)
def test_a_wav_pipe_gives_what_its_file_gives(halokit, command, length):
    name, *options = command.split()
    data = Path("noise.wav").read_bytes()
    if length:
        data = data[:4] + length + data[8:40] + length + data[44:]
    for extension in ["wav", "npy"]:
        halokit(name, "noise.wav", f"file.{extension}", *options, "--block", 700)
        piped(data, name, "-", f"pipe.{extension}", *options, "--block", 700)
        assert Path(f"pipe.{extension}").read_bytes() == Path(f"file.{extension}").read_bytes()


@pytest.mark.usefixtures("noise")
def test_a_pipe_that_stops_early_is_refused(halokit):
    data, command = Path("noise.wav").read_bytes(), ["resample", "-", "out.wav", "--up", 2]
    assert "stops at frame 100 of 5000" in piped(data[:644], *command, status=1)
    assert "a pipe" in piped(data, *command, "--normalize", status=1)
    for size in [0, 11, 30, 44]:
        assert "cannot read" in piped(data[:size], *command, status=1)
    assert not Path("out.wav").exists()


def test_recordings_come_through_a_pipe_unchanged(halokit):
    for path in sorted(real_data("audio").glob("*.wav")):
        piped(path.read_bytes(), "resample", "-", "out.npy", "--up", 1)
        np.testing.assert_array_equal(np.load("out.npy"), scaled(path)[1], err_msg=path.name)


def test_a_pipe_larger_than_memory_is_resampled(halokit):
    wavfile.write("long.wav", 44100, np.zeros((147 * 80_000, 2), np.int16))
    within_40_mb = 'ulimit -d 40000; cat long.wav | "$0" resample - out.wav --rate 48000 --device cpu --threads 1'
    subprocess.run(["bash", "-c", within_40_mb, BIN / "halokit"], check=True)
    assert Path("out.wav").stat().st_size == 44 + 4 * 160 * 80_000


@pytest.mark.usefixtures("noise")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("resample noise.npy out.npy --rate 100", "give --input-rate"),
        ("resample noise.wav out.wav --rate 100 --input-rate 50", "the WAV file's is 8000"),
        ("resample noise.wav out.wav --down 3", "only whole numbers"),
        ("resample noise.wav out.wav --up 0", "at least 1"),
        ("resample noise.wav out.npy --rate 8000.001", "lowest terms"),
        ("resample iq.npy out.csv --up 2", "complex signals go to .npy"),
        ("resample iq.npy out.npy --up 2 --dtype int16", "that of a part"),
        ("iir noise.wav out.wav --sos unstable.txt", "unstable"),
        ("iir noise.wav out.wav --sos short.txt", "rows of 3 numbers"),
        ("iir noise.wav out.wav --sos swapped.csv", "their order must be b0, b1"),
        ("iir noise.wav out.wav --sos lowpass:40", "neither a file nor"),
        ("iir noise.wav out.wav --sos notch:4000", "Nyquist"),
        ("iir noise.npy out.npy --sos notch:50", "give --rate"),
        ("iir noise.wav out.wav --sos notch:50 --response out.png", ".csv or .svg"),
        ("iir noise.wav out.csv --sos notch:50 --response out.csv", "named for two outputs"),
        ("fir noise.wav out.wav --taps highpass:0.0001 --length auto", "recursive"),
    ],
)
def test_bad_input_is_refused_with_the_cause_and_writes_nothing(halokit, arguments, cause):
    np.save("iq.npy", np.ones(50, complex))
    Path("unstable.txt").write_text("1 0 0 1 -2 1.1")
    Path("swapped.csv").write_text("a0,a1,a2,b0,b1,b2\n1,0.5,0,1,0,0\n")
    Path("short.txt").write_text("1 2 1\n1 0.5 0.1\n")
    before = set(Path().iterdir())
    assert cause in halokit(*arguments.split(), status=1).stderr
    assert set(Path().iterdir()) == before
