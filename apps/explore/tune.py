"""Puts the winners of explorations in the tuned tables, each in place of the shipped variant that it beat.

Example: python apps/explore/tune.py blur.jsonl fir.jsonl && make test
"""

import argparse
import json
from pathlib import Path

from logs import Log, Record

LEAST_GAIN = 1.02
"""A smaller lead could be noise."""

CAPACITIES = {
    *("taps", "max_along", "max_reach", "max_phases", "max_depth"),
    *("along_u", "across_channels", "aligned", "integers", "staged", "sums", "channels"),
}
"""Knobs that say which problems a variant takes. A winner must keep them, or it is another variant."""


def take_out(variants: list[Record], name: str, target: str, dtype: str) -> Record:
    """Splits the entry that has this target and type, so that one has nothing else, and returns that."""
    for index, entry in enumerate(variants):
        if entry["name"] == name and target in entry["targets"] and dtype in entry["types"]:
            # A call takes the first entry that runs, so the better targets stay in front.
            place, own = entry["targets"].index(target), {**entry, "targets": [target], "types": [dtype]}
            parts = [
                {**entry, "targets": entry["targets"][:place]},
                own,
                {**own, "types": [other for other in entry["types"] if other != dtype]},
                {**entry, "targets": entry["targets"][place + 1 :]},
            ]
            variants[index : index + 1] = [part for part in parts if part["targets"] and part["types"]]
            return own
    raise ValueError(f"the table has no variant {target}/{name}/{dtype}")


def write_table(path: Path, table: Record) -> None:
    def line(entry: Record) -> str:
        head = json.dumps({key: value for key, value in entry.items() if key != "knobs"})
        return f'    {head[:-1]},\n     "knobs": {json.dumps(entry["knobs"])}}}'

    lines = ",\n".join(map(line, table["variants"]))
    draft = path.with_suffix(".draft")
    draft.write_text(f'{{\n  "version": {table["version"]},\n  "variants": [\n{lines}\n  ]\n}}\n')
    draft.replace(path)


def find_table(folder: Path, kernel: str) -> Path:
    """A table lies in its family's folder, or directly in `folder`."""
    direct = folder / f"{kernel}.json"
    return direct if direct.exists() else next(folder.glob(f"*/{kernel}.json"), direct)


def tune(log: Log, folder: Path) -> str:
    if not log.final:
        raise ValueError("the exploration has no final; run it again to its end")
    path = find_table(folder, log.header["algorithm"])
    table = json.loads(path.read_text())
    variant = log.shipped()["variant"]
    if table["version"] != 1 or variant.count("/") != 2:
        raise ValueError(f"{path.name} has no variant {variant} in format version 1")
    target, name, dtype = variant.split("/")
    if target != log.header["target"]:
        raise ValueError(f"{log.header['target']} has no variant of its own: add one to {path.name} first")

    entry = take_out(table["variants"], name, target, dtype)
    shipped = next(result["seconds"] for result in log.final if result["kind"] == "shipped")
    kept = {knob: value for knob, value in entry["knobs"].items() if knob in CAPACITIES}
    rivals = [result for result in log.final if result["kind"] == "knobs" and kept.items() <= result["knobs"].items()]
    winner = min(rivals, key=lambda result: result["seconds"], default=None)
    threads = log.header["threads"]
    hardware = log.header["hardware"] + (f", {threads} cores" if threads else "")
    if winner is not None and winner["seconds"] * LEAST_GAIN <= shipped:
        entry.update(knobs=winner["knobs"], hardware=hardware)
        write_table(path, table)
        return f"{path.name}: {variant} is now {shipped / winner['seconds']:.2f}x as fast"
    if winner is not None and entry["hardware"] == "untuned":
        entry.update(hardware=hardware)
        write_table(path, table)
    return f"{path.name}: {variant} stays"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--tables", type=Path, default=Path(__file__).parents[2] / "schedules")
    arguments = parser.parse_args()
    for path in arguments.logs:
        try:
            print(tune(Log.read(path), arguments.tables))
        except (OSError, ValueError) as error:
            parser.exit(1, f"{path}: {error}\n")


if __name__ == "__main__":
    main()
