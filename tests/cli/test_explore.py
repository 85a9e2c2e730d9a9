import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN, ROOT
from kernel_files import rewrite

SMALL = ["--size", "96x80", "--dtype", "uint8", "--angle", 30, "--target", "baseline", "--threads", 2]
# The search ends when the listed knobs run out, however slow the machine is.
EXHAUSTIVE = ["--budget", "1e9", "--no-baselines"]


def records(path, kind="trial"):
    return [record for record in map(json.loads, Path(path).read_text().splitlines()) if record["record"] == kind]


def script(name, *arguments):
    command = [sys.executable, ROOT / "apps" / "explore" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("problem", "knob"),
    [
        ("convolve --size 20x9 --channels 2 --kernel random:2x3 --border mirror", "tile_height=8"),
        ("rotate --size 20x9 --dtype uint8 --angle 100 --expand", "strip=2"),
        ("rotate --size 600x400 --dtype uint8 --angle 100 --interpolation nearest", "strip=8"),
        ("reconstruct --size 20x9 --iterations 3", "depth=2"),
        ("fir --size 700x3 --dtype int16 --taps lowpass:9 --length 11 --rate 99 --decimate 2", "accumulators=2"),
        ("track --template 21x13 --count 3 --search 2,3 --dtype uint8", "tile_height=2"),
    ],
)
def test_each_algorithm_packs_and_runs_with_its_baselines(halokit, problem, knob):
    halokit("explore", *problem.split(), "--knob", knob, "--target", "baseline", "--pack", "pack", "--candidates", 1)
    # The machine that measures has neither the compiler nor binutils.
    shutil.copy(BIN / "halokit", "halokit")
    done = subprocess.run(["./halokit", "explore", "--run", "pack"], env={}, capture_output=True, text=True, check=True)
    trials = records("pack/log.jsonl")
    assert [trial["kind"] for trial in trials] == ["shipped", "unscheduled", "Mullapudi2016", "Adams2019", "knobs"]
    assert {trial.get("message") for trial in trials} == {None}
    assert trials[-1]["knobs"][knob.split("=")[0]] == int(knob.split("=")[1])
    assert "5 trials: 5 ok" in done.stdout


@pytest.mark.parametrize(
    ("problem", "knob", "variant"),
    [
        ("convolve --kernel random:3x3 --out-dtype uint8", "accumulators=1", "integer"),
        ("convolve --kernel sobel-x --out-dtype int16", "tile_width=128", "whole"),
        ("gaussian --sigma 1 --out-dtype uint8", "tile_width=128", "fixed_point"),
        ("rotate --angle 37 --channels 3", "strip=4", "rgb_linear"),
    ],
)
def test_kernels_for_integers_and_whole_pixels_are_explored(halokit, problem, knob, variant):
    if "avx" not in halokit("info").stdout:
        pytest.skip("only AVX2 and AVX-512 have these kernels")
    halokit(
        "explore",
        *problem.split(),
        "--size",
        "200x90",
        "--dtype",
        "uint8",
        "--knob",
        knob,
        "--pack",
        "pack",
        "--candidates",
        1,
        "--no-baselines",
    )
    assert "2 trials: 2 ok" in halokit("explore", "--run", "pack").stdout
    assert f"/{variant}/" in records("pack/log.jsonl")[0]["variant"]


def test_listed_knobs_are_searched_whole_and_a_killed_run_resumes(halokit):
    command = ["explore", "rotate", *SMALL, "--knob", "tile_width=32,64", "--knob", "strip=1,2", *EXHAUSTIVE]
    halokit(*command, "--log", "whole.jsonl")
    lines = Path("whole.jsonl").read_text().splitlines(keepends=True)
    Path("log.jsonl").write_text("".join(lines[:5]) + lines[5][:40])
    assert "resuming after 4 trials" in halokit(*command, "--log", "log.jsonl").stderr
    assert Path("log.jsonl").read_text().startswith("".join(lines[:5]))
    tried = [(trial["knobs"]["tile_width"], trial["knobs"]["strip"]) for trial in records("log.jsonl")[1:]]
    assert sorted(tried) == [(32, 1), (32, 2), (64, 1), (64, 2)]
    assert len(records("log.jsonl", "final")[0]["results"]) == 4

    assert "another problem" in halokit(*command, "--expand", "--log", "log.jsonl", status=1).stderr
    script("plot.py", "log.jsonl", "tile_width", "strip", "chart.png")
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")


def test_candidates_that_are_wrong_crash_or_hang_are_recorded_and_lose(halokit):
    halokit("explore", "rotate", *SMALL, "--knob", "tile_height=8,16,24,32,40", "--no-baselines", "--pack", "pack")
    bodies = {8: "return 0;", 16: "__builtin_trap();", 24: "for (;;) {}", 32: "return -1;"}
    for path in Path("pack").glob("*.candidate"):
        path.write_bytes(gzip.decompress(path.read_bytes()))
        height = int(path.read_bytes().split(b"tile_height ")[1].split()[0])
        if height in bodies:
            source = f"int specialized_general(void) {{ {bodies[height]} }}"
            subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "bad.so"], input=source.encode(), check=True)
            rewrite(path, lambda body: body[: body.index(b"\n\n") + 2] + Path("bad.so").read_bytes())
    halokit("explore", "--run", "pack", "--log", "log.jsonl")
    statuses = {trial["knobs"]["tile_height"]: trial["status"] for trial in records("log.jsonl")[1:]}
    assert statuses == {8: "wrong", 16: "crashed", 24: "hung", 32: "failed", 40: "ok"}
    assert [result["knobs"].get("tile_height") for result in records("log.jsonl", "final")[0]["results"]] == [None, 40]


def test_a_kernel_with_one_tap_slightly_off_is_rejected(halokit):
    for name, tap in [("right", 5), ("wrong", 5.01)]:
        np.savetxt(f"{name}.txt", [[0, 0, 0], [0, 2, tap], [1, 0, 3]])
        problem = ["--size", "64x64", "--kernel", f"{name}.txt", "--coefficients"]
        halokit("specialize", "convolve", *problem, "--pack", name, "--candidates", 1)
    for path in Path("wrong").glob("*.candidate"):
        shutil.copy(path, "right")
    for name, status in [("right", "wrong"), ("wrong", "ok")]:
        halokit("explore", "--run", name)
        assert records(f"{name}/log.jsonl")[1]["status"] == status


def test_a_candidate_that_does_not_compile_is_recorded(halokit):
    knobs = ["--knob", "strip=1,2"]
    halokit("explore", "rotate", *SMALL[:-4], "--target", "no-such", *knobs, *EXHAUSTIVE, "--log", "log.jsonl")
    assert [trial["status"] for trial in records("log.jsonl")] == ["ok", "uncompiled", "uncompiled"]


@pytest.mark.parametrize(
    ("hardware", "shipped_seconds", "verdict", "band"), [("old", 3, "1.50x", 4), ("untuned", 2, "stays", 2)]
)
def test_a_log_of_format_1_tunes_its_variant_alone(halokit, hardware, shipped_seconds, verdict, band):
    targets = ["avx512", "avx2", "baseline"]
    entry = {"name": "general", "targets": targets, "types": ["float32", "float64"], "hardware": hardware}
    Path("fir.json").write_text(
        json.dumps({"version": 1, "variants": [{**entry, "knobs": {"band": 2, "max_depth": 9}}]})
    )
    results = [
        {"kind": "shipped", "knobs": {}, "seconds": shipped_seconds},
        {"kind": "knobs", "knobs": {"band": 8, "max_depth": 5}, "seconds": 1},
        {"kind": "knobs", "knobs": {"band": 4, "max_depth": 9}, "seconds": 2},
    ]
    log = [
        {"record": "header", "version": 1, "algorithm": "fir", "target": "avx2", "hardware": "new", "threads": 2},
        {"record": "trial", "kind": "shipped", "status": "ok", "variant": "avx2/general/float32"},
        {"record": "final", "results": results},
    ]
    Path("log.jsonl").write_text("".join(json.dumps(record) + "\n" for record in log))
    assert verdict in script("tune.py", "log.jsonl", "--tables", ".")
    table = json.loads(Path("fir.json").read_text())["variants"]
    assert [(one["targets"], one["types"], one["hardware"], one["knobs"]["band"]) for one in table] == [
        (["avx512"], ["float32", "float64"], hardware, 2),
        (["avx2"], ["float32"], "new, 2 cores", band),
        (["avx2"], ["float64"], hardware, 2),
        (["baseline"], ["float32", "float64"], hardware, 2),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("convolve --kernel edge", 2, "--size"),
        ("convolve --size 8x8", 2, "--kernel"),
        ("fir --size 8x8 --taps random:3 --angle 3", 2, "--angle is for rotate"),
        ("rotate --size 8x8 --angle 3 --knob strip=1,x", 2, "NAME=V,V"),
        ("rotate --size 8x8 --angle 3 --knob stripe=1", 1, 'no knob "stripe"'),
        ("rotate --size 8x8 --angle 3 --knob strip=99", 1, "from 1 to 32, not 99"),
        ("convolve --size 8x8 --kernel edge --border round", 1, "must be one of constant"),
        ("convolve --size 8x8 --kernel edge --log notes.txt", 1, "no record of an exploration"),
        ("--run .", 1, "no pack"),
    ],
)
def test_bad_requests_are_refused_with_the_cause(halokit, arguments, status, cause):
    Path("notes.txt").write_text("mine")
    assert cause in halokit("explore", *arguments.split(), status=status).stderr
    assert Path("notes.txt").read_text() == "mine"
