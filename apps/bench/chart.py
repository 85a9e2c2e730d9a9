"""Draws the README's chart of everyday jobs from the results of compare.py, with a panel for each file.

Example: python apps/bench/chart.py gpu.json cpu.json docs/pictures/speed.png
"""

import argparse
import json
import tempfile
from pathlib import Path

import halokit.plot

JOBS = {
    "Gaussian blur, 8-bit RGB": ["everyday-gaussian-1"],
    "The same on 256 crops": ["everyday-gaussian-1-crops"],
    "Any small kernel, 8-bit RGB": ["everyday-5x5", "everyday-3x3"],
    "Median 5x5, float": ["rank-median-5"],
    "Rotation, 8-bit RGB": ["everyday-linear"],
    "Undistorting, float": ["warp-remap"],
    "Shrinking by 0.37, 8-bit RGB": ["warp-shrink"],
    "Halving, 8-bit RGB": ["warp-also-halve"],
    "Enlarging by 1.7, 8-bit RGB": ["warp-enlarge"],
    "Unsharp mask, fused": ["pipeline-unsharp"],
    "Sobel magnitude, fused": ["pipeline-sobel"],
    "Template matching, float": ["match-48x48", "match-64x64-float32"],
    "Gaussian blur of a volume": ["volume-gaussian-2"],
    "FIR filter, 129 taps": ["fir-129"],
    "Resampling 44.1 to 48 kHz": ["signal-resample"],
}
"""The case of each. A GPU and a CPU may have different ones."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("chart", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(index)) for index in range(len(arguments.results))]
        for path, file in zip(arguments.results, files, strict=True):
            document = json.loads(path.read_text())
            found = {result["case"]: result for result in document["results"]}
            chosen = [found[case] | {"case": job} for job, cases in JOBS.items() for case in cases if case in found]
            file.write_text(json.dumps(document | {"results": chosen}))
        halokit.plot.benchmark(*files).savefig(arguments.chart, dpi=90)


if __name__ == "__main__":
    main()
