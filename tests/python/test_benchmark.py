"""The comparison with peers runs, and its readers open what it writes. No time is judged."""

import importlib
import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest

import halokit as hk
import halokit.plot

BENCH = Path(__file__).resolve().parents[2] / "apps" / "bench"


@pytest.fixture
def race(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    return importlib.import_module("peers.race")


class ScriptedMachine:
    """A run gives its own seconds. They double, for all contestants alike, after some turns."""

    def __init__(self):
        self.timed = []

    def seconds(self, run, count):
        self.timed.append(run)
        return run() * (1 if len(self.timed) < 4 else 2)


def test_contestants_take_turns_and_a_hopeless_one_runs_once(race):
    machine, runs = ScriptedMachine(), {race.OURS: lambda: 0.2, "fast": lambda: 0.6, "hopeless": lambda: 2}
    assert race.race(machine, runs) == ({race.OURS: 0.4, "fast": 1.2, "hopeless": 2}, 0)
    assert machine.timed[3:] == [runs[race.OURS], runs["fast"]] * 3


def test_a_row_with_a_wide_spread_is_repeated(race):
    machine, uneven = ScriptedMachine(), itertools.cycle([0.2, 0.4])
    _, spread = race.race(machine, {race.OURS: lambda: 0.2, "peer": lambda: next(uneven)})
    assert spread == pytest.approx(2 / 3)
    assert len(machine.timed) == 2 + 2 * 3 * race.MOST_HEATS


def test_a_loss_counts_only_beyond_the_spread(race):
    results = [{"peers": {"peer": 1}, "ratio": 0.9, "spread": spread} for spread in (0.05, 0.2)]
    assert list(map(race.is_behind, results)) == [True, False]


def test_a_row_is_measured_tabulated_and_drawn(tmp_path):
    results = tmp_path / "results.json"
    printed = subprocess.check_output([sys.executable, BENCH / "compare.py", "fir-129", "--json", results], text=True)
    assert f"halokit from {Path(hk.__file__).parent}\n" in printed
    (result,) = json.loads(results.read_text())["results"]
    assert result["agree"] and result["peers"]
    for script in "table.py", "leads.py":
        printed = subprocess.check_output([sys.executable, BENCH / script, results], text=True)
        assert "| fir-129 |" in printed and min(result["peers"], key=result["peers"].get) in printed
    assert len(hk.plot.benchmark(results).axes[0].patches) == 1
    subprocess.run([sys.executable, BENCH / "chart.py", results, tmp_path / "chart.svg"], check=True)
    assert "FIR filter, 129 taps" in (tmp_path / "chart.svg").read_text()
