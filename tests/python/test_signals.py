"""Resampling, recursive filters, complex samples, borders and designs, against SciPy in float64."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal
from scripts import STRESS
from volumes import SEED, noise, strided

import halokit as hk

TYPES = ["uint8", "uint16", "int16", "float32", "float32", "float64", "complex64", "complex128"]
PADDING = {"constant": "constant", "nearest": "edge", "reflect": "symmetric", "mirror": "reflect", "wrap": "wrap"}
RATIOS = [(160, 147), (147, 160), (2, 1), (1, 2), (6, 4), (1, 37), (25, 1), (3, 40), (4801, 4410), (1, 700), (5, 5)]
FILTERS = {
    "highpass": signal.butter(4, 0.5, "highpass", fs=1000, output="sos"),
    "notch": np.concatenate(signal.iirnotch(50, 30, fs=1000))[None],
    "band": signal.butter(4, [300, 3400], "bandpass", fs=44100, output="sos"),
    "odd": signal.cheby1(5, 1, 0.3, output="sos"),
    "long": signal.ellip(9, 0.5, 80, [0.1, 0.14], "bandpass", output="sos"),
}


def samples(rng, shape, dtype):
    if np.dtype(dtype).kind != "c":
        return noise(rng, shape, dtype)
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)).astype(dtype)


def wide(array):
    return array.astype(np.result_type(array, np.float64))


def random_signals(rng, lengths):
    """With time along a random axis, which is returned too."""
    length = int(rng.choice(lengths))
    shape = [[], [1], [2], [3], [6], [9], [35], [2, 3]][rng.integers(8 if length < 5000 else 5)]
    axis = int(rng.integers(len(shape) + 1))
    return samples(rng, (*shape[:axis], length, *shape[axis:]), rng.choice(TYPES)), axis


def random_taps(rng, length):
    return samples(rng, length, "complex128" if rng.random() < 0.3 else "float64")


def check_close(place, found, exact, signals, gain, single=2e-6, double=1e-13):
    """The bounds are shares of the largest that an output could be."""
    found, is_wide = place.get(found), signals.dtype in ("float64", "complex128")
    names = ["complex64", "complex128"] if exact.dtype.kind == "c" else ["float32", "float64"]
    assert (found.dtype, found.shape) == (names[is_wide], exact.shape)
    assert_allclose(found, exact, rtol=0, atol=(double if is_wide else single) * gain * np.abs(wide(signals)).max())


def padded(signals, axis, before, after, border):
    return np.pad(
        wide(signals), [(before, after) if a == axis else (0, 0) for a in range(signals.ndim)], PADDING[border]
    )


def exact_fir(signals, taps, axis, decimate=1, zero_phase=False, border="constant"):
    delay = len(taps) // 2 if zero_phase else 0
    longer = padded(signals, axis, len(taps) - 1 - delay, delay, border)
    return np.apply_along_axis(lambda row: signal.convolve(row, taps, "valid")[::decimate], axis, longer)


def exact_resample(signals, up, down, taps, axis, border="constant"):
    periods = 0 if border == "constant" else (20 * max(up, down) if taps is None else len(taps)) // (up * down) + 9
    longer = padded(signals, axis, periods * down, periods * down, border)
    exact = signal.resample_poly(longer, up, down, axis, ("kaiser", 5.0) if taps is None else taps)
    exact = exact.astype(np.result_type(exact, 0 if taps is None else taps))
    return exact.take(np.arange(-(-signals.shape[axis] * up // down)) + periods * up, axis)


def in_blocks(rng, place, stream, signals, axis):
    """Some are empty, and some one sample long."""
    length = signals.shape[axis]
    cuts = np.sort(rng.choice([0, 1, 2, length, *rng.integers(length + 1, size=4)], 7).clip(0, length))
    results = [stream.process(place.put(block)) for block in np.split(signals, cuts, axis)]
    results += [stream.flush()] if hasattr(stream, "flush") else []
    return place.put(np.concatenate([place.get(result) for result in results], axis))


def stream_signals(rng, lengths):
    channels, axis = int(rng.choice([1, 2, 3, 20])), int(rng.choice([0, 1]))
    length = int(rng.choice(lengths)) // (10 if channels == 20 else 1) + 1
    return samples(rng, (channels, length)[:: 2 * axis - 1], rng.choice(TYPES)), channels, axis


@pytest.mark.parametrize("seed", range(3 * STRESS))
def test_resampling_equals_scipys(place, seed):
    rng = np.random.default_rng([SEED, seed])
    for _ in range(60):
        signals, axis = random_signals(rng, [1, 2, 30, 700, 3001, 30000])
        (up, down), border = RATIOS[rng.integers(len(RATIOS))], rng.choice([*PADDING, "constant", "constant"])
        taps = None if rng.random() < 0.6 else random_taps(rng, rng.choice([1, 2, 8, 33, 500]))
        found = hk.resample(strided(rng, place, signals), up, down, taps, axis, border=border)
        gain = 2 if taps is None else up * np.abs(taps).sum()
        check_close(place, found, exact_resample(signals, up, down, taps, axis, border), signals, gain)


@pytest.mark.parametrize("seed", range(3 * STRESS))
def test_fir_takes_complex_numbers_borders_and_any_layout(place, seed):
    rng = np.random.default_rng([SEED, seed, 1])
    for _ in range(60):
        signals, axis = random_signals(rng, [1, 2, 30, 700, 4100, 30000])
        taps = random_taps(rng, rng.choice([1, 3, 21, 129, 601]))
        options = {"decimate": int(rng.choice([1, 1, 2, 9, 50])), "border": rng.choice(list(PADDING))}
        if rng.random() < 0.5:
            options["zero_phase"] = True
            taps = taps + rng.choice([-1, 1]) * taps[::-1].conj() if len(taps) > 1 else taps
        found = hk.fir(strided(rng, place, signals), taps, rng.choice(["auto", "direct", "fft"]), axis=axis, **options)
        check_close(place, found, exact_fir(signals, taps, axis, **options), signals, np.abs(taps).sum(), 4e-6)


@pytest.mark.parametrize("seed", range(3 * STRESS))
def test_recursive_filters_equal_scipys(place, seed):
    rng = np.random.default_rng([SEED, seed, 2])
    for _ in range(60):
        signals, axis = random_signals(rng, [1, 3, 32, 33, 64, 700, 4099, 40000])
        sos, zero_phase = FILTERS[rng.choice(list(FILTERS))], signals.shape[axis] > 60 and bool(rng.random() < 0.5)
        exact = (signal.sosfiltfilt if zero_phase else signal.sosfilt)(sos, wide(signals), axis)
        check_close(place, hk.iir(strided(rng, place, signals), sos, zero_phase, axis), exact, signals, 1, 3e-7, 1e-9)


@pytest.mark.parametrize("seed", range(2 * STRESS))
def test_streams_equal_one_call_for_any_split(place, seed):
    rng = np.random.default_rng([SEED, seed, 3])
    for _ in range(25):
        signals, channels, axis = stream_signals(rng, [0, 10, 100, 3000, 3000, 300000])
        border, (up, down) = rng.choice(list(PADDING)[:4]), RATIOS[rng.integers(6)]
        stream = hk.ResampleStream(up, down, channels, border=border, axis=axis)
        exact = exact_resample(signals, up, down, None, axis, border)
        for _ in range(2):
            check_close(place, in_blocks(rng, place, stream, signals, axis), exact, signals, 2)

        taps = random_taps(rng, rng.choice([3, 41, 301]))
        taps += taps[::-1].copy()
        options = {"decimate": int(rng.choice([1, 3, 40])), "zero_phase": bool(rng.random() < 0.6), "border": border}
        found = in_blocks(rng, place, hk.FirStream(taps, channels, axis=axis, **options), signals, axis)
        check_close(place, found, exact_fir(signals, taps, axis, **options), signals, np.abs(taps).sum(), 4e-6)

        sos = FILTERS[rng.choice(list(FILTERS))]
        found = in_blocks(rng, place, hk.IirStream(sos, channels, axis=axis), signals, axis)
        check_close(place, found, signal.sosfilt(sos, wide(signals), axis), signals, 1, 3e-7, 1e-9)


@pytest.mark.parametrize("threads", [1, 2, 16])
@pytest.mark.parametrize("shape", [(1, 2_300_000), (2, 300_000), (11, 100_001), (3000, 40)])
def test_a_pole_near_one_keeps_its_precision_beside_an_offset(place, rng, shape, threads):
    signals = (1000 + rng.normal(size=shape)).astype(np.float32)
    exact = signal.sosfilt(FILTERS["highpass"], wide(signals))
    found = place.get(hk.iir(place.put(signals), FILTERS["highpass"], axis=-1, threads=threads))
    assert_allclose(found, exact, rtol=1e-7, atol=1e-6)


def test_host_data_goes_through_either_device(device, rng):
    signals = samples(rng, (3, 1_500_000), "float32")
    for layout, axis in (signals, 1), (signals.T.copy(), 0):
        found = hk.resample(layout, 160, 147, axis=axis, device=device)
        assert_allclose(found, exact_resample(layout, 160, 147, None, axis), atol=1e-5 * np.abs(signals).max())
        found = hk.iir(layout, FILTERS["band"], True, axis, device=device)
        assert_allclose(
            found, signal.sosfiltfilt(FILTERS["band"], wide(layout), axis), atol=1e-6 * np.abs(signals).max()
        )
    stream, block = hk.IirStream(FILTERS["band"], 3, device=device), signals[:, :2000]
    found = np.hstack([stream.process(block[:, :900]), stream.process(block[:, 900:], device="cpu")])
    assert_allclose(found, signal.sosfilt(FILTERS["band"], wide(block)), atol=1e-6 * np.abs(block).max())


def test_an_output_may_be_the_input_or_integers(place, rng):
    signals = rng.normal(0, 3000, (3, 9000))
    taps = hk.fir_taps("lowpass:100", 1000)
    for run, exact in [
        (lambda x, **out: hk.iir(x, FILTERS["long"], **out), signal.sosfilt(FILTERS["long"], signals)),
        (lambda x, **out: hk.iir(x, FILTERS["odd"], True, **out), signal.sosfiltfilt(FILTERS["odd"], signals)),
        (lambda x, **out: hk.fir(x, taps, border="wrap", **out), exact_fir(signals, taps, 1, border="wrap")),
    ]:
        both = place.put(signals.copy())
        assert_allclose(place.get(run(both, out=both)), exact, atol=1e-7)
        assert_allclose(place.get(run(place.put(signals), dtype="int16")), exact, atol=0.5001)


def test_a_nan_reaches_only_what_the_manual_says(place, rng):
    signals = rng.random((2, 20000), np.float32)
    signals[0, 9000] = np.nan
    later = np.zeros(signals.shape, bool)
    later[0, 9000:] = True
    assert_array_equal(np.isnan(place.get(hk.iir(place.put(signals), FILTERS["band"]))), later)
    for up, down in (160, 147), (1, 10):
        channels, outputs = np.nonzero(np.isnan(place.get(hk.resample(place.put(signals), up, down))))
        reach = np.abs(outputs * down / up - 9000).max() - 10 * max(up, down) / up
        assert (set(channels), -down / up <= reach <= 16 * down / up + 2) == ({0}, True)
    decimated = place.get(hk.fir(place.put(signals), np.ones(21), decimate=10))
    assert np.argwhere(np.isnan(decimated)).tolist() == [[0, 900], [0, 901], [0, 902]]


def test_complex_taps_may_be_a_bank_or_one_row_for_each_channel(place, rng):
    signals, taps = samples(rng, (3, 5000), "complex64"), samples(rng, (3, 40), "complex64")
    exact = [signal.lfilter(row, 1, wide(own)) for row, own in zip(taps, signals, strict=True)]
    assert_allclose(place.get(hk.fir(place.put(signals), place.put(taps))), exact, atol=1e-4)
    exact = [signal.lfilter(row, 1, wide(signals[0].real)) for row in taps]
    assert_allclose(place.get(hk.fir(place.put(signals[0].real), taps, bank=True)), exact, atol=1e-4)


def test_a_border_keeps_an_offset_out_of_the_ends():
    ecg = 5 + np.exp(-(((np.arange(3000) % 800 - 400) / 10) ** 2))
    smooth = hk.fir(ecg, hk.fir_taps("lowpass:40", 1000), zero_phase=True, border="reflect")
    assert_allclose(smooth[[0, -1]], 5, atol=1e-9)


def decibels(response):
    return 20 * np.log10(np.abs(response[1]))


def test_an_automatic_notch_takes_out_the_hum_and_leaves_the_rest():
    taps = hk.fir_taps("bandstop:49,51", rate=1000, length="auto")
    below, hum, above = decibels(signal.freqz(taps, worN=[45, 50, 55], fs=1000))
    assert (hum <= -50, abs(below) <= 0.1, abs(above) <= 0.1) == (True, True, True)


@pytest.mark.parametrize(
    ("kind", "cutoffs"),
    [("lowpass", [40]), ("lowpass", [480]), ("highpass", [0.5]), ("bandpass", [8, 12]), ("bandstop", [100, 400])],
)
def test_automatic_taps_reach_50_db_past_their_transitions(kind, cutoffs):
    taps = hk.fir_taps(f"{kind}:{','.join(map(str, cutoffs))}", 1000)
    assert_allclose(taps, signal.firwin(len(taps), cutoffs, pass_zero=kind, fs=1000), atol=1e-12)
    frequencies, response = signal.freqz(taps, worN=1 << 19, fs=1000)
    transition = min(np.diff([0, *cutoffs, 500]).min() / 2, 25)
    is_clear = np.abs(frequencies[:, None] - cutoffs).min(1) >= transition / 2
    is_passed = np.searchsorted(cutoffs, frequencies) % 2 == (kind in ("highpass", "bandpass"))
    assert_allclose(np.abs(response[is_clear]), is_passed[is_clear], atol=0.006)
    assert np.abs(response[is_clear & ~is_passed]).max() <= 10**-2.5
    assert len(taps) < 1.3 * 3300 / transition


@pytest.mark.parametrize("order", [1, 2, 5, 12])
def test_designed_sections_have_scipys_response(order):
    kinds = [*itertools.product(["lowpass", "highpass"], [[0.5], [430]])]
    for kind, cutoffs in [*kinds, *itertools.product(["bandpass", "bandstop"], [[48, 52], [1, 450]])]:
        found = hk.iir_sections(f"butter-{kind}:{','.join(map(str, cutoffs))}", 1000, order)
        theirs = signal.butter(order, np.squeeze(cutoffs), kind, fs=1000, output="sos")
        assert_allclose(signal.freqz_sos(found, 4096)[1], signal.freqz_sos(theirs, 4096)[1], atol=1e-8)
    assert_allclose(hk.iir_sections(f"notch:60,{order}", 1000)[0], np.concatenate(signal.iirnotch(60, order, 1000)))
    assert_allclose(hk.iir_sections("notch:50", 1000), FILTERS["notch"])


def real_and_then_complex():
    stream = hk.ResampleStream(2, 1)
    stream.process([1.0])
    stream.process([1j])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: hk.iir([1, 2], [[1, 0, 0, 1, 0, 0], [1, 0, 0, 1, -2.5, 1]]), "unstable: section 1 .* magnitude 2,"),
        (lambda: hk.iir([1, 2], [1, 0, 0, 1, -1, 0]), "unstable"),
        (lambda: hk.iir([1, 2], [1, 0, 0, 0, 0, 0]), "a0 of 0"),
        (lambda: hk.iir([1, 2], [1, np.nan, 0, 1, 0, 0]), "not finite"),
        (lambda: hk.iir([1, 2], [[1, 2, 1], [1, 0.5, 0.1]]), "six real numbers"),
        (lambda: hk.iir([1, 2], np.ones((0, 6))), "from 1 to 1024 sections"),
        (lambda: hk.iir(np.ones(9), FILTERS["notch"], True), "by 9 samples"),
        (lambda: hk.IirStream(FILTERS["notch"], 2).process(np.ones((3, 5))), "3 channels"),
        (lambda: hk.resample([1, 2], 0, 1), "at least 1"),
        (lambda: hk.resample([1, 2], 1_000_003, 2), "lowest terms"),
        (lambda: hk.resample(np.ones(5000), 500_000, 1), "use a stream"),
        (lambda: hk.resample([1, 2], 2, 1, [1, np.inf]), "tap 1 is inf"),
        (lambda: hk.resample([1, 2], 2, 1, np.ones((2, 3))), "one row"),
        (lambda: hk.resample([1, 2], 2, 1, []), "no taps"),
        (lambda: hk.FirStream([1, 1], border="wrap"), "cannot wrap"),
        (real_and_then_complex, "is complex, but"),
        (lambda: hk.fir([1, 2], [1, 1, -1], zero_phase=True), "antisymmetric"),
        (lambda: hk.fir_taps("notch:50", 1000), "none of lowpass"),
        (lambda: hk.fir_taps("bandpass:50", 1000), "bandpass:LO,HI"),
        (lambda: hk.fir_taps("highpass:0.001", 48000), "recursive"),
        (lambda: hk.fir_taps("lowpass:5", 1000, "long"), '"auto"'),
        (lambda: hk.iir_sections("butter-lowpass:600", 1000), "Nyquist"),
        (lambda: hk.iir_sections("butter-lowpass:60", 1000, 0), "order"),
        (lambda: hk.iir_sections("notch:50,0", 1000), "Q"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_complex_result_is_never_cut_to_its_real_part():
    with pytest.raises(TypeError, match="complex64"):
        hk.fir([1j, 2], [1], out=np.empty(2))
    with pytest.raises(TypeError, match="complex64"):
        hk.resample([1, 2], 2, 1, [1j], dtype="float32")


def test_signals_may_have_no_samples(place):
    empty = place.put(np.empty((2, 0), np.complex64))
    assert hk.resample(empty, 3, 2, axis=1).shape == hk.iir(empty, FILTERS["notch"], axis=1).shape == (2, 0)
    assert hk.ResampleStream(3, 2, 4).flush().shape == (4, 0)
