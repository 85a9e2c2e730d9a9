import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN, real_data, scaled
from scipy import signal
from scipy.io import wavfile


def fmt_chunk(path):
    """The tag, channels, rate, bytes a second, bytes a frame and bits, and what follows them."""
    data = Path(path).read_bytes()
    start = data.index(b"fmt ") + 8
    return struct.unpack_from(">HHIIHH24s" if data.startswith(b"RIFX") else "<HHIIHH24s", data, start)


@pytest.fixture
def one(halokit):
    Path("one.txt").write_text("1")
    return "one.txt"


@pytest.mark.parametrize(
    ("band", "edges", "length"),
    [
        ("lowpass", [40], None),
        ("lowpass", [499.5], 64),
        ("lowpass", [100], 1),
        ("highpass", [0.5], 1001),
        ("bandpass", [8, 12], 500),
        ("bandstop", [45, 55], 257),
    ],
)
def test_designed_taps_are_those_of_firwin(halokit, band, edges, length):
    expected = signal.firwin(length or 129, edges, pass_zero=band, fs=1000)
    np.save("impulse.npy", signal.unit_impulse(expected.size))
    taps = ["--taps", f"{band}:{','.join(map(str, edges))}", "--rate", 1000, *(["--length", length] if length else [])]
    halokit("fir", "impulse.npy", "taps.npy", *taps, "--method", "direct")
    np.testing.assert_allclose(np.load("taps.npy"), expected, rtol=0, atol=1e-12, strict=True)


@pytest.mark.parametrize("method", ["direct", "fft"])
@pytest.mark.parametrize("block", [[], ["--block", 37]])
def test_zero_phase_and_decimation_match_scipy(halokit, noise, method, block):
    taps = signal.firwin(129, 300, fs=8000)
    design = ["--taps", "lowpass:300", "--method", method, *block]
    halokit("fir", "noise.npy", "causal.npy", *design, "--rate", 8000)
    np.testing.assert_allclose(np.load("causal.npy"), signal.lfilter(taps, 1, noise), rtol=0, atol=1e-13)
    halokit("fir", "noise.wav", "slow.wav", *design, "--zero-phase", "--decimate", 10)
    rate, slow = scaled("slow.wav")
    assert rate == 800
    expected = signal.convolve(scaled("noise.wav")[1], taps[None], "same")[:, ::10]
    np.testing.assert_allclose(slow, expected, rtol=0, atol=0.52 / 32768)


def test_csv_has_a_column_for_each_channel_and_keeps_its_header(halokit):
    Path("in.csv").write_text('left,"right, µV"\r\n1,10\r\n2,20\r\n3,30\r\n', encoding="utf-8-sig")
    Path("taps.txt").write_text("1 1\n1 -1\n")
    halokit("fir", "in.csv", "out.csv", "--taps", "taps.txt")
    assert Path("out.csv").read_text().splitlines()[0].replace(', "', ',"') == 'left,"right, µV"'
    assert np.loadtxt("out.csv", delimiter=",", skiprows=1).tolist() == [[1, 10], [3, 10], [5, 10]]


@pytest.mark.parametrize("samples", ["1\n2\n3\n", "1, 2, 3\n"])
@pytest.mark.parametrize("taps", ["1\n10\n", "1 10\n"])
def test_a_lone_row_or_column_is_one_signal_or_one_filter(halokit, samples, taps):
    Path("in.csv").write_text(samples)
    Path("taps.txt").write_text(taps)
    halokit("fir", "in.csv", "out.npy", "--taps", "taps.txt")
    assert np.load("out.npy").tolist() == [[1, 12, 23]]


def test_a_bank_applies_every_row_to_one_channel(halokit):
    Path("in.csv").write_text("mic\n1\n2\n3\n")
    np.save("bank.npy", [[1, 0], [0, 1], [1, 1]])
    halokit("fir", "in.csv", "out.csv", "--taps", "bank.npy", "--bank")
    assert Path("out.csv").read_text().split() == ["mic_0,mic_1,mic_2", "1,0,1", "2,1,3", "3,2,5"]


def test_f3_only_integer_wav_saturates_and_says_so(halokit):
    samples = np.array([0.75, 0.75, -0.75, -0.75], np.float32)
    wavfile.write("float.wav", 8000, samples)
    wavfile.write("short.wav", 8000, (samples * 32768).astype(np.int16))
    wavfile.write("taps.wav", 8000, np.ones(2, np.float32))
    assert not halokit("fir", "float.wav", "out.wav", "--taps", "taps.wav").stderr
    assert scaled("out.wav")[1].tolist() == [[0.75, 1.5, 0, -1.5]]
    assert "2 of 4 samples were clipped" in halokit("fir", "short.wav", "out.wav", "--taps", "taps.wav").stderr
    assert wavfile.read("out.wav")[1].tolist() == [24576, 32767, 0, -32768]
    assert not halokit("fir", "short.wav", "out.wav", "--taps", "taps.wav", "--normalize").stderr
    assert wavfile.read("out.wav")[1].tolist() == [16384, 32767, 0, -32767]


def test_i4_extensible_24_bit_wav_with_an_odd_chunk(halokit, one):
    pcm = bytes.fromhex("0100000000001000800000aa00389b71")
    form = struct.pack("<HHIIHHHHI", 0xFFFE, 3, 96000, 864000, 9, 24, 22, 24, 0b1011) + pcm
    frame = b"".join(value.to_bytes(3, "little", signed=True) for value in [-8388608, -1, 4194304])
    body = b"WAVEfmt \x28\0\0\0" + form + b"what\3\0\0\0abc\0" + b"data\x09\0\0\0" + frame + b"\0"
    Path("in.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    halokit("fir", "in.wav", "out.npy", "--taps", one)
    assert np.load("out.npy").tolist() == [[-1], [-(2**-23)], [0.5]]
    halokit("fir", "in.wav", "out.WAV", "--taps", one)
    assert fmt_chunk("out.WAV") == fmt_chunk("in.wav")
    assert scaled("out.WAV")[1].tolist() == [[-1], [-(2**-23)], [0.5]]


def test_int16_arrays_become_16_bit_wav(halokit, one):
    np.save("counts.npy", np.array([-32768, 5, 32767], np.int16))
    halokit("fir", "counts.npy", "out.wav", "--taps", one, "--rate", 100)
    assert wavfile.read("out.wav")[1].tolist() == [-32768, 5, 32767]


def test_wav_of_unknown_length_is_read_to_its_end(halokit, noise, one):
    data = Path("noise.wav").read_bytes()
    Path("piped.wav").write_bytes(data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:])
    halokit("fir", "piped.wav", "out.wav", "--taps", one)
    assert Path("out.wav").read_bytes() == data


def test_a_wav_file_larger_than_memory_is_streamed(halokit):
    wavfile.write("long.wav", 48000, np.zeros((12_000_000, 2), np.int16))
    within_40_mb = 'ulimit -d 40000; "$0" fir long.wav out.wav --taps lowpass:1000 --device cpu --threads 1'
    subprocess.run(["bash", "-c", within_40_mb, BIN / "halokit"], check=True)
    assert Path("out.wav").stat().st_size == Path("long.wav").stat().st_size


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("noise.wav out.wav --taps empty.txt", "no numbers"),
        ("noise.wav out.wav --taps nan.txt", "tap at 1,0 is not a finite"),
        ("noise.wav out.wav --taps rows.txt", "2 rows of taps do not fit 3 channels"),
        ("noise.wav out.wav --taps rows.txt --bank", "single channel"),
        ("noise.wav out.wav --taps rows.txt --length 5", "--length is for designed taps"),
        ("noise.wav out.wav --taps lowpass:4000", "Nyquist frequency, 4000"),
        ("noise.wav out.wav --taps bandpass:40", "bandpass:LO,HI"),
        ("noise.wav out.wav --taps lowpas:40", "neither a file nor"),
        ("noise.wav out.wav --taps lowpass:40 --length 10 --zero-phase", "odd number of taps"),
        ("noise.wav out.wav --taps lowpass:40 --rate 100", "the WAV file's is 8000"),
        ("noise.wav out.wav --taps lowpass:40 --decimate 3", "only whole numbers"),
        ("noise.wav out.npy --taps lowpass:40 --dtype int16", "round away"),
        ("noise.wav out.png --taps lowpass:40", "signals go to"),
        ("noise.npy out.npy --taps lowpass:40", "give --rate"),
        ("cut.wav out.wav --taps lowpass:40", "claims 30044 bytes, but it has 644"),
    ],
)
def test_bad_input_is_refused_with_the_cause_and_writes_nothing(halokit, noise, arguments, cause):
    Path("empty.txt").write_text("# none\n")
    Path("nan.txt").write_text("1 nan 1")
    Path("rows.txt").write_text("1 2\n3 4\n")
    Path("cut.wav").write_bytes(Path("noise.wav").read_bytes()[:644])
    before = set(Path().iterdir())
    assert cause in halokit("fir", *arguments.split(), status=1).stderr
    assert set(Path().iterdir()) == before


def test_recordings_read_as_scipy_reads_them_and_keep_their_format(halokit, one):
    paths = sorted(real_data("audio").glob("*.wav"))
    assert paths
    for path in paths:
        rate, expected = scaled(path)
        halokit("fir", path, "out.npy", "--taps", one)
        np.testing.assert_array_equal(np.load("out.npy"), expected, err_msg=path.name)
        halokit("fir", path, "out.wav", "--taps", one)
        assert Path("out.wav").read_bytes().startswith(b"RIFF")
        assert fmt_chunk("out.wav")[1:5] == fmt_chunk(path)[1:5]
        assert scaled("out.wav")[0] == rate
        np.testing.assert_array_equal(scaled("out.wav")[1], expected, err_msg=path.name)


def test_low_pass_of_an_ecg_matches_scipy(halokit):
    ecg = real_data("audio") / "ecg_12lead_1000Hz.wav"
    rate, leads = scaled(ecg)
    halokit("fir", ecg, "out.npy", "--taps", "lowpass:40")
    expected = signal.lfilter(signal.firwin(129, 40, fs=rate), 1, leads)
    np.testing.assert_allclose(np.load("out.npy"), expected, rtol=0, atol=1e-5 * abs(leads).max())
