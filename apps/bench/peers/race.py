"""Times the contestants of a row by turns, so that a change in the machine's speed meets them all."""

import statistics
from collections.abc import Mapping
from typing import Any

from peers.rows import Comparison, Machine, Measured, Row, Run

OURS = "halokit"
TURN_SECONDS = 0.01
"""Short calls are timed in groups of about this long, with one wait at the end."""
HEAT_SECONDS = 0.4
WIDE_SPREAD = 0.1
MOST_HEATS = 4
SLOW_SECONDS = 3
"""A peer that takes this long gets one warm run. So does one that takes three times as long as another."""


def spread_of(ours: list[float], theirs: list[float]) -> float:
    """The interquartile range of the ratios of the rounds, over their median."""
    ratios = [theirs[turn % len(theirs)] / seconds for turn, seconds in enumerate(ours)]
    low, middle, high = statistics.quantiles(ratios, method="inclusive")
    return (high - low) / middle


def is_behind(result: dict[str, Any]) -> bool:
    """Whether a peer is faster by more than the spread."""
    return bool(result["peers"]) and result["ratio"] < 1 - result.get("spread", 0)


def race(machine: Machine, runs: Mapping[str, Run]) -> tuple[dict[str, float], float]:
    """Each one's median time, and the spread of our ratio to the fastest peer. All have run before."""
    estimates = {name: machine.seconds(run, 1) for name, run in runs.items()}
    peers = [name for name in runs if name != OURS]
    # One call of a few microseconds is mostly the wait for it.
    hopeless = min(3 * min((estimates[name] for name in peers), default=0) + 1e-3, SLOW_SECONDS)
    times = {name: [estimates[name]] if name in peers and estimates[name] > hopeless else [] for name in runs}
    counts = {name: max(1, int(TURN_SECONDS / estimates[name])) for name in runs if not times[name]}
    round_seconds = sum(count * estimates[name] for name, count in counts.items())
    for _ in range(MOST_HEATS if round_seconds < SLOW_SECONDS else 1):
        for _ in range(min(15, max(3, int(HEAT_SECONDS / round_seconds)))):
            for name, count in counts.items():
                # The last contestant's threads are still spinning, and its data is in the caches.
                if estimates[name] < 10 * TURN_SECONDS:
                    machine.seconds(runs[name], (count + 1) // 2)
                times[name].append(machine.seconds(runs[name], count))
        medians = {name: statistics.median(turns) for name, turns in times.items()}
        spread = spread_of(times[OURS], times[min(peers, key=medians.__getitem__)] if peers else [1])
        if spread <= WIDE_SPREAD:
            break
    return medians, spread


def differences(comparison: Comparison, runs: Mapping[str, Run], machine: Machine) -> tuple[dict[str, float], str]:
    """How far each peer's result is from ours, relative to the largest sample; and the type of ours."""

    def result_of(run: Run) -> Any:
        result = run()
        machine.synchronize()
        return comparison.compared(result)

    ours = result_of(comparison.ours)
    scale = float(abs(ours).max())
    found = {name: float(abs(result_of(run).astype("float64") - ours).max()) / scale for name, run in runs.items()}
    return found, ours.dtype.name


def measure(row: Row, machine: Machine) -> dict[str, Any]:
    comparison = row.prepare()
    runs = {name: run for name, run in comparison.peers.items() if not isinstance(run, Measured)}
    apart, dtype = differences(comparison, runs, machine)
    times, spread = race(machine, {OURS: comparison.ours, **runs})
    ours = times.pop(OURS)
    times |= {name: run.ratio * ours for name, run in comparison.peers.items() if isinstance(run, Measured)}

    reached = {
        "ratio": min(times.values(), default=0) / ours,
        "copy": comparison.moved_bytes / ours / machine.limits["copy_bytes_per_second"],
        "fma": comparison.flops / ours / machine.limits["float64_flops" if dtype == "float64" else "float32_flops"],
        "rate": 1 / ours,
    }
    agree = {name: apart.get(name, 0) <= comparison.tolerance for name in times}
    record = {"case": row.name, "job": comparison.job, "seconds": ours, "peers": times, "agree": all(agree.values())}
    line = f"{row.name} ({comparison.job}): {ours * 1e3:.4g} ms"
    if times:
        line += f", {reached['ratio']:.2f}x {min(times, key=times.__getitem__)}"
    line += f", spread {spread:.0%}, {reached['copy']:.1%} of copy, {reached['fma']:.0%} of fma"
    for name, target in [("required", row.required), ("goal", row.goal)]:
        if target is not None:
            record |= {name: str(target), f"{name}_met": target.is_met(reached)}
            line += f"; {name} {target}: {'met' if target.is_met(reached) else 'MISSED'}"
    print(line, flush=True)
    for name, seconds in times.items():
        verdict = "agrees" if agree[name] else "DISAGREES"
        print(f"    {name}: {seconds * 1e3:.4g} ms, {verdict} ({apart.get(name, 0):.1e})", flush=True)
    return record | reached | {"spread": spread}
