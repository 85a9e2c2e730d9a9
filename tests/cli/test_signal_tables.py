"""Tables of signals as instruments export them: among settings, and with columns of times and labels."""

import csv
from pathlib import Path

import numpy as np
import pytest
from conftest import real_data, scaled
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

VALUES = np.random.default_rng(4).normal(size=40).round(3)
TAPS = [0.25, 0.5, 0.25]
FILTERED = signal.lfilter(TAPS, 1, VALUES)


@pytest.fixture
def fir(halokit):
    np.savetxt("taps.txt", TAPS)
    return lambda *options, out="out.csv", status=0: halokit(
        "fir", "in.csv", out, "--taps", "taps.txt", *options, status=status
    )


def save(head, row, tail=""):
    """`row` is a pattern or a function of the index i, the time t, the clock and the value v."""
    cell = row if callable(row) else row.format
    clocks = [f"23:59:59.{80 + i}0" if i < 20 else f"00:00:00.{i - 20:02}0" for i in range(len(VALUES))]
    rows = [cell(i=i, t=f"{10 + i / 100:.2f}", clock=clocks[i], v=v) for i, v in enumerate(VALUES)]
    Path("in.csv").write_text(head + "\n".join(rows) + "\n" + tail)


def cells_of(path):
    with Path(path).open(newline="") as file:
        return [[cell.strip() for cell in row] for row in csv.reader(file)]


def beside(i, t, v, **_):
    settings = ["Record Length,40", "Sample Interval,1e-2", ",", "Source,CH1", "Probe Atten,10"]
    return f"{settings[i] if i < len(settings) else ','},,  {t},  {v},"


def with_decimal_commas(t, v, **_):
    return f"{t};{v}".replace(".", ",")


EXPORTS = {
    "a time column": ("Time (s),Force (N)\n", "{t},{v}", 100),
    "no header": ("", "{t} {v}", 100),
    "milliseconds": ("t_ms\tv\n", "{i}0\t{v}", 100),
    "a comment for a header": ("# time_ms v\n", "{i}.5 {v}", 1000),
    "a row of units": ("X,CH1,\nSecond,Volt,\n", "{t},{v},", 100),
    "decimal commas": ("Zeit (s);Kraft\n", with_decimal_commas, 100),
    "an index": ("X,CH1,Start,Increment,\nSequence,Volt,-3.5e-03,5e-06,\n", "{i},{v},", None),
    "an index without a name": (",time,v\n", "{i},{t},{v}", 100),
    "an index and times without names": ("", "{i},{t},{v}", 100),
    "settings above": ("Model,MSO 54\nRate,100\nPoints,40\n\nLabel,\nTIME,CH1\n", "{t},{v}", 100),
    "settings alone above": ("Rate,100\nChannels,1\n", "{t},{v}", 100),
    "a row of settings": ("[Setup]\nRate,Gain\n100,2\nRange=[0,10]\ntime,v\n", "{t},{v}", 100),
    "settings beside": ("", beside, 100),
    "timestamps": ("Logger 7\nInterval,0.01\nwhen,v\n", "2026-03-01 {clock},{v}", 100),
    "zoned timestamps": ("", "2026-03-01T{clock}+01:00;{v}", 100),
    "a date and a clock": ("", "01.03.2026 {clock} {v}", 100),
    "units in the cells": ("t,v\n", "{t} s,{v}", None),
    "labels": ("state,v\n", '"trial #{i}, rest",{v}', None),
    "labels and a clock": ("", "{clock}\trest\t{v}", 100),
}


@pytest.mark.parametrize("tail", ["", ",,\n\n", "End of data\nMean: 0.1 V\n"])
@pytest.mark.parametrize("export", EXPORTS)
def test_the_samples_of_an_export_are_found(fir, export, tail):
    head, row, rate = EXPORTS[export]
    save(head, row, tail)
    said = fir().stderr
    assert "passes through" in said
    assert "warning" not in said
    assert ("End of data" in said) == ("End" in tail)
    rows = cells_of("out.csv")
    assert len(rows) - len(VALUES) in {0, 1}
    assert_allclose([float(row[-1]) for row in rows[-len(VALUES) :]], FILTERED, atol=1e-12)
    fir(out="out.wav", status=0 if rate else 1)
    if rate:
        assert scaled("out.wav")[0] == rate
        assert_allclose(scaled("out.wav")[1], [FILTERED], atol=1e-6)


def test_other_columns_pass_through_untouched(fir):
    labels = ['say "a, b"', "", "=1+1", "-5", "a\u2013b"] * 8
    rows = [[f"17000000000{i:02}000001", labels[i], v, f"{10 + i / 100:.2f}"] for i, v in enumerate(VALUES)]
    with Path("in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["time_ns", "label", "v", "Time (s)"], *rows])
    fir("--dtype", "float32")
    header, *result = cells_of("out.csv")
    assert header == ["time_ns", "label", "v", "Time (s)"]
    assert [(row[0], row[1], row[3]) for row in result] == [(a, b.replace("=", "'="), d) for a, b, _, d in rows]
    assert 'dropped from the input: column "label"' in fir(out="out.npy").stderr
    assert_allclose(np.load("out.npy")[1:], [FILTERED, 10 + np.arange(40) / 100], atol=1e-12)


@pytest.mark.parametrize("out", ["out.csv", "out.txt"])
def test_an_output_reads_back(fir, out):
    save(",when,the state,v\n", '{i},2026-03-01 {clock},"at ""rest""",{v}')
    fir(out=out)
    Path(out).replace("in.csv")
    fir()
    header, *rows = cells_of("out.csv")
    assert (header, rows[1][:3]) == (["", "when", "the state", "v"], ["1", "2026-03-01 23:59:59.810", 'at "rest"'])
    assert_allclose([float(row[3]) for row in rows], signal.lfilter(TAPS, 1, FILTERED), atol=1e-12)


def test_times_give_the_rate_and_follow_a_new_one(halokit, fir):
    save("Time (s),when,v\n", "{t},{clock},{v}")
    fir("--decimate", 3)
    assert [row[:2] for row in cells_of("out.csv")[1:]] == [row[:2] for row in cells_of("in.csv")[1::3]]
    halokit("resample", "in.csv", "out.csv", "--rate", 250)
    expected = [10 + np.arange(100) / 250, np.arange(100) / 250, signal.resample_poly(VALUES, 5, 2)]
    assert_allclose(np.loadtxt("out.csv", delimiter=",", skiprows=1).T, expected, atol=1e-9)
    halokit("iir", "in.csv", "out.npy", "--sos", "butter-lowpass:10")
    assert_allclose(
        np.load("out.npy")[1], signal.sosfilt(signal.butter(4, 10, fs=100, output="sos"), VALUES), atol=1e-9
    )
    assert "--rate 50 is used in place of the 100 Hz" in fir("--rate", 50).stderr


def test_rounded_times_are_even_and_a_lost_row_is_not(fir):
    np.savetxt("in.csv", np.c_[np.arange(720) / 360, np.resize(VALUES, 720)], "%.3f", ",")
    said = fir().stderr
    assert "times at 360 Hz" in said
    assert "uneven" not in said
    save("Time (s),v\n", lambda i, v, **_: f"{(i + (i > 20)) / 100:.2f},{v}")
    said = fir().stderr
    assert "times at 100 Hz" in said
    assert "uneven steps, first from 0.2 to 0.22" in said


def test_a_missing_time_leaves_the_others_as_they_are(fir):
    save("Time (s),v\n", lambda i, t, v, **_: f"{t if i != 7 else 'nan'},{v}")
    assert "uneven steps" in fir().stderr
    assert [row[0] for row in cells_of("out.csv")] == [row[0] for row in cells_of("in.csv")]


def test_columns_overrides_the_rule(fir):
    save("ramp,a,b\n", "{t},{v},{v}")
    ramp = 10 + np.arange(40) / 100
    for chosen in "ramp,b", "2,0":
        fir("--columns", chosen, out="out.npy")
        assert_allclose(np.load("out.npy"), [signal.lfilter(TAPS, 1, ramp), VALUES, FILTERED], atol=1e-12)
    assert 'the columns are 0 "ramp", 1 "a", 2 "b"' in fir("--columns", "c", status=1).stderr


def test_temperatures_that_rise_are_no_times(fir):
    table = np.c_[np.arange(40) / 2, 20 + np.cumsum(VALUES**2), 30 + np.cumsum(VALUES**2), VALUES]
    np.savetxt("in.csv", table, delimiter=",", header="t,T1,T (K),h", comments="")
    fir(out="out.npy")
    assert_allclose(np.load("out.npy"), [table[:, 0], *signal.lfilter(TAPS, 1, table.T[1:])], atol=1e-12)


def test_a_signal_that_only_rises_is_filtered_aloud(fir):
    table = np.c_[np.cumsum(VALUES**2 + 0.01), VALUES]
    np.savetxt("in.csv", table, delimiter=",")
    assert "rises as uneven times would, but is filtered" in fir(out="out.npy").stderr
    assert_allclose(np.load("out.npy"), signal.lfilter(TAPS, 1, table.T), atol=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n,\n5,6\n", "line 3: the row is empty"),
        ("a\tb\n1\t2\n\t\n5\t6\n", "line 3: the row is empty"),
        ("a\n1\n2\n\n5\n", "line 4: it is blank"),
        ("a;b\n1;2\n#NV;#NV\n5;6\n", 'line 3: "#NV"'),
        ("a,b\n#WERT!,2\n3,4\n5,6\n", 'line 2: "#WERT!"'),
        ("a,b\n1,2\n#####,4\n5,6\n", 'line 3: "#####"'),
        ("a,b\n1,2\n#####,#####\n5,6\n", 'line 3: "#####'),
        ("a\n1\n#####\n5\n", 'line 3: "#####"'),
        ("a,b\n1,2\n3,OVLD\n5,6\n7,8\n", 'line 3: "OVLD"'),
        ("a,b\n1,OVLD\n5,6\n7,8\n", 'line 2: "OVLD"'),
        ("a\n1\n2\nOVLD\n5\n6\n7\n", 'line 4: "OVLD"'),
        ("a,b\n1,2\n3,4\na,b\n5,6\n7,8\n9,1\n", 'line 4: "a"'),
        ("t,b\nabout 0.5,2\n1,4\n2,6\n", 'line 2: "about 0.5"'),
        ("1.5,2\n3,4,5\n6,7\n", "line 2: ragged"),
        ("a,b\n1,2\n3,4\n5", "line 4: value 2 is empty"),
    ],
)
def test_no_row_vanishes(fir, text, cause):
    Path("in.csv").write_text(text)
    refusal = fir(status=1).stderr
    assert cause in refusal
    assert "put #" not in refusal


def test_numbers_that_are_passed_over_are_named(halokit, fir):
    save("Rate,100\n", "{t},{v}")
    assert 'as in "Rate,100", are taken as settings' in fir().stderr
    for taps, remark in [("b = -3\n0\n19\n", '"b = -3"'), ("1\n2\n# denominator\n1\n3\n", "line 3 are joined")]:
        Path("taps.txt").write_text(taps)
        assert remark in fir().stderr
        assert remark in halokit("convolve", "taps.txt", "out.npy", "--kernel", "taps.txt").stderr


@pytest.mark.parametrize(("name", "rate"), [("DS1102E-B.csv", "times at 50000000 Hz"), ("DS2072A-6.csv", "indices")])
def test_real_oscilloscope_exports(fir, name, rate):
    Path("in.csv").write_bytes((real_data("saved") / name).read_bytes())
    assert rate in fir().stderr
    times, volts = np.loadtxt("in.csv", delimiter=",", skiprows=2, usecols=(0, 1)).T
    result = np.genfromtxt("out.csv", delimiter=",", names=True)
    assert_array_equal(result["X"], times)
    assert_allclose(result["CH1"], signal.lfilter(TAPS, 1, volts), atol=1e-12)
