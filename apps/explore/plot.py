"""Draws an exploration: a heat map of the best time over two knobs, and the best time against trials.

Example: python apps/explore/plot.py blur.jsonl tile_width tile_height blur.png
"""

import argparse
from pathlib import Path

import numpy as np
from logs import Log
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure


def draw_heat_map(axes: Axes, log: Log, across: str, down: str) -> None:
    columns, rows = (sorted({trial["knobs"][name] for trial in log.timed()}) for name in (across, down))
    times = np.full((len(rows), len(columns)), np.nan)
    for trial in log.timed():
        cell = rows.index(trial["knobs"][down]), columns.index(trial["knobs"][across])
        times[cell] = np.fmin(times[cell], trial["seconds"] * 1e3)
    scale = LogNorm(np.nanmin(times), np.nanmax(times))
    axes.imshow(times, cmap="viridis_r", norm=scale, origin="lower", aspect="auto")
    for (row, column), time in np.ndenumerate(times):
        if np.isfinite(time):
            colour = "white" if scale(time) > 0.5 else "black"
            axes.text(column, row, f"{time:.3g}", ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=across, ylabel=down, title="best time, ms")


def draw_progress(axes: Axes, log: Log) -> None:
    times = np.array([trial["seconds"] * 1e3 for trial in log.timed()])
    numbers = np.arange(1, times.size + 1)
    axes.semilogy(numbers, times, ".", color="#999999", label="trial")
    axes.step(numbers, np.minimum.accumulate(times), where="post", color="#0072b2", label="best so far")
    axes.axhline(log.shipped()["seconds"] * 1e3, color="#d55e00", linestyle="--", label="shipped")
    axes.set(xlabel="trials", ylabel="ms")
    axes.legend()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("log", type=Path)
    parser.add_argument("across", help="the knob along x")
    parser.add_argument("down", help="the knob along y")
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    try:
        log = Log.read(arguments.log)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    knobs = {name for trial in log.timed() for name in trial["knobs"]}
    if not {arguments.across, arguments.down} <= knobs:
        parser.error(f"the log has times for these knobs only: {', '.join(sorted(knobs)) or 'none'}")

    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw_heat_map(left, log, arguments.across, arguments.down)
    draw_progress(right, log)
    figure.suptitle(f"{log.shipped()['key']}; {log.header['hardware']}")
    figure.savefig(arguments.chart, dpi=90)


if __name__ == "__main__":
    main()
