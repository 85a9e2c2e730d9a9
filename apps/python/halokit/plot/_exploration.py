"""An exploration's times."""

import json
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from ._files import File, Record, parse


def _draw_heat_map(axes: Axes, timed: list[Record], across: str, down: str) -> None:
    columns, rows = (sorted({trial["knobs"][name] for trial in timed}) for name in (across, down))
    times = np.full((len(rows), len(columns)), np.nan)
    for trial in timed:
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


def _draw_progress(axes: Axes, timed: list[Record], shipped: Record) -> None:
    times = np.array([trial["seconds"] * 1e3 for trial in timed])
    numbers = np.arange(1, times.size + 1)
    axes.semilogy(numbers, times, ".", color="#999999", label="trial")
    axes.step(numbers, np.minimum.accumulate(times), where="post", color="#0072b2", label="best so far")
    axes.axhline(shipped["seconds"] * 1e3, color="#d55e00", linestyle="--", label="shipped")
    axes.set(xlabel="trials", ylabel="ms")
    axes.legend()


def _draw_final(axes: Axes, results: list[Record]) -> None:
    """Each finalist's time in each race, and the mean that ranks it. Older logs have only that."""
    ranked = sorted(results, key=lambda result: result["seconds"])
    for row, result in enumerate(ranked):
        colour = "#d55e00" if result["kind"] == "shipped" else "#0072b2"
        races = np.array(result.get("races", [])) * 1e3
        axes.plot(races, np.full(races.size, row), ".", color=colour, alpha=0.4)
        axes.plot(result["seconds"] * 1e3, row, "|", color=colour, markersize=20, markeredgewidth=2)
    rivals = [result["knobs"] for result in ranked if result["knobs"]]

    def label(result: Record) -> str:
        own = [
            f"{name}={value}"
            for name, value in result["knobs"].items()
            if any(other.get(name) != value for other in rivals)
        ]
        return "\n".join(own) or str(result["kind"])

    axes.set_yticks(range(len(ranked)), [label(result) for result in ranked], fontsize=8)
    axes.set(
        xlabel="ms", ylim=(max(len(ranked), 1) - 0.5, -0.5), title="the final, by turns" if ranked else "no final yet"
    )


def _rescale(trials: list[Record], final: list[Record]) -> None:
    """Gives the times of the printed table: the final's, and the others in proportion to the shipped kernel's there."""
    drift = next(result for result in final if result["kind"] == "shipped")["seconds"] / trials[0]["seconds"]
    for trial in trials:
        again = [result for result in final if (result["kind"], result["knobs"]) == (trial["kind"], trial["knobs"])]
        trial["seconds"] = again[0]["seconds"] if again else trial["seconds"] * drift


def exploration(log: File, across: str, down: str) -> Figure:
    """The best time over two knobs, the best time against trials, and the final, from `halokit explore --log`."""
    first, *lines = Path(log).read_text().split("\n")
    header = parse(first, log, "hardware", "a log")
    # What follows the last line feed was cut short.
    records = [json.loads(line) for line in lines[:-1] if line.strip()]
    trials = [record for record in records if record["record"] == "trial"]
    final: list[Record] = next((record["results"] for record in reversed(records) if record["record"] == "final"), [])
    timed = [trial for trial in trials if "seconds" in trial and trial["kind"] in {"knobs", "specialized"}]
    knobs = {name for trial in timed for name in trial["knobs"]}
    if not {across, down} <= knobs:
        raise ValueError(f"the log has times for these knobs only: {', '.join(sorted(knobs)) or 'none'}")

    shipped = next(trial for trial in trials if trial["kind"] == "shipped")
    if any("races" in result for result in final):
        _rescale([shipped, *timed], final)

    figure = Figure(figsize=(14, 4), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    _draw_heat_map(left, timed, across, down)
    _draw_progress(middle, timed, shipped)
    _draw_final(right, final)
    figure.suptitle(f"{shipped['key']}; {header['hardware']}")
    return figure
