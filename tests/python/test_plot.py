"""The charts hold their data. tests/cli draws sweeps and explorations from real runs."""

import json
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal

import halokit as hk
import halokit.plot


@pytest.mark.parametrize("y_up", [False, True])
def test_vectors_lie_on_their_image(y_up):
    x, y = np.meshgrid([10.0, 30.0], [8.0, 24.0])
    status = np.array([["ok", "outlier"], ["masked", "ok"]])
    u = np.where(status == "masked", np.nan, x / 10)
    field = hk.PivField(x, y, u, -u, x, status)
    axes = hk.plot.vectors(field, np.zeros((16, 20)), y_up=y_up, scale=2, axes=Figure().subplots())
    (arrows,) = axes.collections
    assert_array_equal([arrows.X, arrows.Y, arrows.U, arrows.V], [[10, 30, 30], [8, 8, 24], [1, 3, 3], [-1, -3, -3]])
    assert len(np.unique(arrows.get_facecolor(), axis=0)) == 2
    assert axes.get_ylim() == ((-1, 31) if y_up else (31, -1))


def test_vectors_have_a_key_and_a_field_behind_them():
    y, x = np.mgrid[:200, :300].astype(float)
    field = hk.PivField(x, y, -y / 100, x / 100, x, np.full(x.shape, "ok"))
    axes = hk.plot.vectors(field, behind="vorticity", axes=Figure().subplots())
    arrows, colours = axes.collections
    assert arrows.N == 33 * 50 and [key.U for key in axes.artists] == [3]
    np.testing.assert_allclose(colours.get_array(), np.full(x.shape, 0.02))
    np.testing.assert_allclose(colours.get_clim(), [-0.02, 0.02])
    assert colours.colorbar.ax.get_ylabel() == "vorticity"
    with pytest.raises(ValueError, match="one of speed"):
        hk.plot.vectors(field, behind="curl", axes=axes)


def test_a_track_breaks_where_it_is_lost():
    results = [hk.TrackResult(x, 2 * x, 1, 0, 1, status) for x, status in enumerate(["ok", "lost", "limit"])]
    axes = hk.plot.track(results, axes=Figure().subplots())
    assert_array_equal(axes.lines[0].get_xydata(), [[0, 0], [np.nan, 2], [2, 4]])
    assert_array_equal(axes.collections[0].get_offsets(), [[1, 2], [2, 4]])


def comparison(path, ratios, version=1):
    peers = {"peers": {"slow": 9, "fast": 1}, "agree": True}
    results = [{"case": case, "ratio": ratio, "spread": 0.25, **peers} for case, ratio in ratios.items()]
    path.write_text(json.dumps({"version": version, "machine": path.stem, "cores": 2, "results": results}))
    return path


def test_a_benchmark_has_a_panel_for_each_machine(tmp_path):
    files = (
        comparison(tmp_path / "gpu.json", {"a": 4, "b": 0.5}),
        comparison(tmp_path / "cpu.json", {"c": 1.25, "b": 8}),
    )
    left, right = hk.plot.benchmark(*files).axes
    assert [label.get_text() for label in left.get_yticklabels()] == ["a", "b", "c"]
    assert [(bar.get_center()[1], 1 + bar.get_width()) for bar in right.patches] == [(2, 1.25), (1, 8)]
    assert len({bar.get_facecolor() for bar in [*left.patches, *right.patches]}) == 3
    assert [text.get_text() for text in left.texts] == ["4x fast", "0.5x fast"]

    command = [sys.executable, "-m", "halokit.plot", "benchmark"]
    subprocess.run([*command, *files, tmp_path / "chart.svg"], check=True)
    assert "0.5x fast" in (tmp_path / "chart.svg").read_text()
    newer = comparison(tmp_path / "newer.json", {"a": 1}, version=2)
    refused = subprocess.run([*command, newer, tmp_path / "chart.png"], capture_output=True, text=True, check=False)
    assert (refused.returncode, "format version 1" in refused.stderr) == (2, True)


def test_an_exploration_is_drawn_with_the_times_of_its_final(tmp_path):
    shipped, first, second = (
        {"kind": "knobs" if knobs else "shipped", "knobs": knobs} for knobs in ({}, {"a": 1, "b": 1}, {"a": 2, "b": 1})
    )
    log = [
        {"record": "header", "version": 1, "hardware": "any"},
        *(
            {"record": "trial", "status": "ok", "key": "", "seconds": seconds, **trial}
            for trial, seconds in [(shipped, 2), (first, 1), (second, 3)]
        ),
        {
            "record": "final",
            "results": [{**shipped, "seconds": 4, "races": [2, 8]}, {**first, "seconds": 5, "races": [5, 5]}],
        },
    ]
    (tmp_path / "log").write_text("".join(json.dumps(record) + "\n" for record in log))
    heat_map, _, final = hk.plot.exploration(tmp_path / "log", "a", "b").axes
    assert_array_equal(heat_map.images[0].get_array(), [[5000, 6000]])
    assert [label.get_text() for label in final.get_yticklabels()] == ["shipped", "knobs"]
    assert [list(line.get_xdata()) for line in final.lines] == [[2000, 8000], [4000], [5000, 5000], [5000]]
