"""Times halokit beside its peers on the same arrays, checks that they agree, and prints each ratio and its target.

Example: python apps/bench/compare.py convolve-7x7 --device cpu --json results.json
The status is 1 if a peer disagrees, and 0 otherwise, whether or not the targets are met.
"""

import argparse
import importlib
import json
import os
import sys
from pathlib import Path

from peers import commands, convolve, fir, jacobi, match, piv, rotate, transfers
from peers.bridge import Bridge
from peers.rows import Machine, measure

ROW_SOURCES = [convolve.rows, rotate.rows, jacobi.rows, fir.rows, match.rows, piv.rows, transfers.rows, commands.rows]


def versions(device: str) -> dict[str, str]:
    names = ["numpy", "scipy", "cv2"] if device == "cpu" else ["cupy", "torch"]
    return {name: importlib.import_module(name).__version__ for name in names}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help="rows to run, by the beginning of their name (default: all)")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parents[2] / "build" / "bin")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    arguments = parser.parse_args()

    machine = Machine(arguments.device, Bridge(arguments.bin))
    prefixes = tuple(arguments.cases) or ("",)
    rows = [row for source in ROW_SOURCES for row in source(machine) if row.name.startswith(prefixes)]
    if not rows:
        parser.error(f"no row begins with {' or '.join(prefixes)}")

    cores = len(os.sched_getaffinity(0))
    print(f"{machine.name()}, {cores} cores; {versions(machine.device)}")
    print(f"copy {machine.limits.copy * 1e-9:.1f} GB/s, FMA {machine.limits.float32 * 1e-9:.0f} GFLOP/s")
    results = [measure(row, machine) for row in rows]
    if arguments.json:
        document = {"version": 1, "machine": machine.name(), "cores": cores, "peers": versions(machine.device)}
        limits = {"copy_bytes_per_second": machine.limits.copy, "float32_flops": machine.limits.float32}
        arguments.json.write_text(json.dumps({**document, **limits, "results": results}, indent=1))
    return 0 if all(result["agree"] for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
