"""Prints the results of compare.py as Markdown, a table for each file.

Example: python apps/bench/table.py results.json
"""

import argparse
import json
from pathlib import Path
from typing import Any

LEAST_SHARE = 0.05
"""Under this, neither memory nor multiply-adds are what bounds a job."""


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.3g}" if seconds < 0.9995 else f"{seconds * 1e3:.0f}"


def cells(result: dict[str, Any]) -> list[str]:
    peer, seconds = min(result["peers"].items(), key=lambda item: item[1], default=("", 0))
    share, limit = max((result["copy"], "copy"), (result["fma"], "FMA"))
    marks = {"required": ("", " **missed**"), "goal": (" **met**", "")}
    return [
        result["case"],
        result["job"],
        milliseconds(result["seconds"]),
        f"{milliseconds(seconds)} {peer.partition(',')[0]}" if peer else "",
        f"{result['ratio']:.3g}{'' if result['agree'] else ', but they disagree'}"
        if peer
        else f"{result['rate']:.0f}/s",
        f"{share:.0%} of {limit}" if share >= LEAST_SHARE else "",
        *(result[name] + marks[name][not result[f"{name}_met"]] if name in result else "" for name in marks),
    ]


def table(document: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in document["peers"].items())
    copy, flops = document["copy_bytes_per_second"] * 1e-9, document["float32_flops"] * 1e-9
    heads = ["Case", "Job", "ms", "Fastest peer, ms", "Ratio", "Share", "Required", "Goal"]
    rows = [heads, ["---"] * len(heads), *map(cells, document["results"])]
    lines = [f"{document['machine']}: copy {copy:.0f} GB/s, FMA {flops:.0f} GFLOP/s; {versions}.", ""]
    return "\n".join(lines + [f"| {' | '.join(row)} |" for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, nargs="+")
    print("\n\n".join(table(json.loads(path.read_text())) for path in parser.parse_args().results))


if __name__ == "__main__":
    main()
