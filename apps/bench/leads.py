"""Prints the results of compare.py as a table of the manual: a row for each case, and two columns for each file.

Example: python apps/bench/leads.py two-cores.json sixteen-cores.json
"""

import argparse
import json
from pathlib import Path
from typing import Any

from peers.race import WIDE_SPREAD, is_behind
from table import milliseconds


def cells(result: dict[str, Any] | None) -> list[str]:
    """Our time in ms, and our lead. A loss is bold."""
    if result is None:
        return ["", ""]
    lead = f"{result['rate']:.0f} a second"
    if peers := result["peers"]:
        ratio = f"**{result['ratio']:.2f}**" if is_behind(result) else f"{result['ratio']:.3g}"
        spread = f" ±{result['spread'] / 2:.0%}" if result.get("spread", 0) > WIDE_SPREAD else ""
        lead = f"{ratio}{spread} {min(peers, key=peers.get).partition(',')[0]}"
    return [milliseconds(result["seconds"]), lead + ("" if result["agree"] else ", which disagrees")]


def table(documents: list[dict[str, Any]]) -> str:
    found = [{result["case"]: result for result in document["results"]} for document in documents]
    jobs = {case: result["job"] for results in found for case, result in results.items()}
    heads = ["Case", "Job"]
    for document in documents:
        heads += [f"{document['cores']} cores, ms" if len(documents) > 1 else "ms", "Times as fast as"]
    rows = [
        [case, job, *(cell for results in found for cell in cells(results.get(case)))] for case, job in jobs.items()
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, nargs="+")
    print(table([json.loads(path.read_text()) for path in parser.parse_args().results]))


if __name__ == "__main__":
    main()
