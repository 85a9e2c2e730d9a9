"""Times halokit beside its peers on the same arrays, checks that they agree, and prints each ratio and its target.

Example: python apps/bench/compare.py convolve-7x7 --device cpu --json results.json
It times the package that PYTHONPATH holds, or else that of the build folder.
The status is 1 if a peer disagrees, and 0 otherwise, whether or not the targets are met.
"""

import argparse
import importlib
import importlib.util
import json
import os
import statistics
import sys
from pathlib import Path

from peers.race import is_behind, measure
from peers.rows import Machine

BUILD = Path(__file__).resolve().parents[2] / "build"
ROW_MODULES = [
    "convolve",
    "rotate",
    "everyday",
    "pipelines",
    "volumes",
    "ranks",
    "warps",
    "jacobi",
    "fir",
    "signals",
    "compat",
    "match",
    "piv",
    "transfers",
    "commands",
]
"""They import halokit, so they are imported only once it has been found."""


def find_package(build: Path) -> Path:
    """Makes halokit importable, and returns its folder. PYTHONPATH comes first, and an installed package last."""
    sys.path[1:1] = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)), str(build / "python")]
    spec = importlib.util.find_spec("halokit")
    if spec is None or spec.origin is None:
        sys.exit(f"there is no package halokit in PYTHONPATH or {build / 'python'}; `make build` builds it")
    return Path(spec.origin).absolute().parent


def versions(device: str) -> dict[str, str]:
    names = ["numpy", "scipy", "cv2", "devito", "jax"] if device == "cpu" else ["cupy", "torch", "cvcuda", "jax"]
    return {name: importlib.import_module(name).__version__ for name in names if importlib.util.find_spec(name)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help="rows to run, by the beginning of their name (default: all)")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument(
        "--bin", type=Path, help="another build's bin folder, for its command and the package beside it"
    )
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_args()

    package = find_package(arguments.bin.resolve().parent if arguments.bin else BUILD)
    machine = Machine(arguments.device, (arguments.bin or package / "bin").resolve() / "halokit")
    modules = [importlib.import_module(f"peers.{name}") for name in ROW_MODULES]
    prefixes = tuple(arguments.cases) or ("",)
    rows = [row for module in modules for row in module.rows(machine) if row.name.startswith(prefixes)]
    if not rows:
        parser.error(f"no row begins with {' or '.join(prefixes)}")

    cores = len(os.sched_getaffinity(0))
    limits = {name: machine.limits[name] for name in ["copy_bytes_per_second", "float32_flops"]}
    print(f"halokit from {package}")
    print(f"{machine.name()}, {cores} cores; {versions(machine.device)}")
    print(f"copy {limits['copy_bytes_per_second'] * 1e-9:.1f} GB/s, FMA {limits['float32_flops'] * 1e-9:.0f} GFLOP/s")
    results = [measure(row, machine) for row in rows]
    if ratios := [result["ratio"] for result in results if result["peers"]]:
        mean = statistics.geometric_mean(ratios)
        print(f"{len(ratios)} ratios: the least is {min(ratios):.2f}, and their geometric mean {mean:.2f}")
    if aimed := [result["goal_met"] for result in results if "goal" in result]:
        print(f"{sum(aimed)} of {len(aimed)} goals are met")
    if behind := [result["case"] for result in results if is_behind(result)]:
        print(f"slower than a peer by more than the spread: {', '.join(behind)}")
    if arguments.json:
        document = {"version": 1, "machine": machine.name(), "device": machine.device, "cores": cores, **limits}
        arguments.json.write_text(
            json.dumps({**document, "peers": versions(machine.device), "results": results}, indent=1)
        )
    return 0 if all(result["agree"] for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
