import gzip
import itertools
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN, ROOT
from kernel_files import rewrite
from scipy import stats

SMALL = ["--size", "96x80", "--dtype", "uint8", "--angle", 30, "--target", "baseline", "--threads", 2]
# The search ends when the listed knobs run out, however slow the machine is.
EXHAUSTIVE = ["--budget", "1e9", "--no-baselines"]


def records(path, kind="trial"):
    return [record for record in map(json.loads, Path(path).read_text().splitlines()) if record["record"] == kind]


def script(name, *arguments):
    command = [sys.executable, ROOT / "apps" / "explore" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def replace_code(path, statements):
    source = f"#include <unistd.h>\nint specialized_general(void) {{ {statements} }}"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "bad.so"], input=source.encode(), check=True)
    rewrite(path, lambda body: body[: body.index(b"\n\n") + 2] + Path("bad.so").read_bytes())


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


def test_a_budget_that_leaves_no_time_is_not_blamed_on_the_candidates():
    command = [BIN / "halokit", "explore", "rotate", *map(str, SMALL), "--no-baselines", "--budget", "0.001"]
    assert "no candidate was tried" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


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


@pytest.mark.parametrize(
    "problem", ["convolve --size 200x90 --kernel random:9x9 --dtype uint8", "fir --size 9000x2 --taps random:99"]
)
def test_the_fused_transforms_are_explored(halokit, problem):
    if "avx" not in halokit("info").stdout:
        pytest.skip("only AVX2 and AVX-512 have one for signals")
    knobs = "--knob rows=32 --knob columns=32 --knob radix=4,8 --knob last_radix=4"
    halokit("explore", *problem.split(), "--method", "fft", *knobs.split(), *EXHAUSTIVE, "--log", "log.jsonl")
    assert records("log.jsonl", "header")[0]["algorithm"] == "fused_fft"
    assert sorted((trial["status"], trial["knobs"]["radix"]) for trial in records("log.jsonl")[1:]) == [
        ("ok", 4),
        ("ok", 8),
    ]


@pytest.mark.parametrize(
    "problem", ["convolve", "convolve --method fft", "gaussian", "rotate", "reconstruct", "fir", "track", "pipeline"]
)
def test_every_knob_is_listed_with_its_range_and_meaning(halokit, problem):
    heading, *rows = halokit("explore", *problem.split(), "--list-knobs").stdout.splitlines()
    assert heading.split() == ["knob", "default", "range", "meaning"]
    assert len(rows) >= 5
    for row in rows:
        usual, least, most = map(int, re.fullmatch(r"\w+ +(\d+) +(\d+) to (\d+) +\S+ \S+.*", row).groups())
        assert least <= usual <= most


def test_the_verdict_follows_from_the_races_and_its_command_runs(halokit):
    np.savetxt("it's mine.txt", np.eye(2))
    problem = ["convolve", "--size", "64x64", "--kernel", "it's mine.txt", "--correlate", "--knob", "band=1,2"]
    done = halokit("explore", *problem, *EXHAUSTIVE, "--log", "a log.jsonl")
    assert re.search(r"\d+ s left", done.stderr)
    shipped, *finalists = records("a log.jsonl", "final")[0]["results"]
    leads = np.log(shipped["races"]) - np.log(min(finalists, key=lambda result: result["seconds"])["races"])
    expected = np.exp(
        [
            leads.mean(),
            *stats.t.interval(0.95, leads.size - 1, leads.mean(), leads.std(ddof=1) * np.sqrt(1 + 1 / leads.size)),
        ]
    )
    verdict, *numbers = re.search(r"Verdict: (.*?)\. .* (\S+)x \((\S+) to (\S+)\)", done.stdout).groups()
    np.testing.assert_allclose(list(map(float, numbers)), expected, rtol=0, atol=1e-3)
    gains = expected[1] > 1 and expected[0] >= 1.02
    assert verdict == ("a gain" if gains else "the shipped kernel is faster" if expected[2] < 1 else "within noise")

    command = shlex.split(done.stdout.splitlines()[-1])
    assert command[:2] == ["halokit", "specialize" if gains else "explore"]
    assert {*problem[:6], "a log.jsonl"} <= {*command}
    halokit(*command[1:], "--pack", "pack", "--candidates", 1, *([] if gains else ["--no-baselines"]))


def test_a_hopeless_candidate_is_dropped_unchecked(halokit):
    halokit("explore", "rotate", *SMALL, "--no-baselines", "--pack", "pack", "--candidates", 4)
    last = json.loads(Path("pack/pack.json").read_text())["candidates"][-1]["knobs"]
    for path in Path("pack").glob("*.candidate"):
        path.write_bytes(gzip.decompress(path.read_bytes()))
        if all(f" {name} {value}".encode() in path.read_bytes().split(b"\n\n")[0] for name, value in last.items()):
            replace_code(path, "usleep(200000); return 0;")
    halokit("explore", "--run", "pack")
    assert [trial["status"] for trial in records("pack/log.jsonl")] == ["ok"] * 4 + ["slow"]


def test_a_recorded_space_is_replayed(tmp_path):
    """Times that fall steadily toward one corner, which a search finds sooner than chance does."""
    space = {"depth": [2, 3, 4, 6, 8, 12, 16, 24], "strip": [1, 2, 4, 8]}
    space |= {"tile_width": [256, 512, 1024, 2048], "tile_height": [64, 128, 256, 512]}
    problem = {"operation": "reconstruct", "size": [99, 99]}
    log = [{"record": "header", "version": 1, "problem": problem, "target": "baseline"}]
    for point in itertools.product(*map(enumerate, space.values())):
        places, values = zip(*point, strict=True)
        knobs = {"taps": 4, "group": 0, "rows": 8} | dict(zip(space, values, strict=True))
        if knobs["strip"] > knobs["depth"]:
            continue
        log.append({"record": "trial", "kind": "knobs", "status": "ok", "knobs": knobs, "seconds": 1.1 ** -sum(places)})
    (tmp_path / "log").write_text("".join(json.dumps(record) + "\n" for record in log))
    report = subprocess.check_output([BIN / "halokit-replay", tmp_path / "log"], text=True)
    assert report.startswith("416 points, of which 1 ")
    search, from_anywhere, chance = map(int, re.findall(r"(\d+) trials in the median", report))
    assert max(search, from_anywhere) < chance
    assert chance == pytest.approx(208, abs=44)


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
            replace_code(path, bodies[height])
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
    problem = "gaussian --size 99x99 --sigma 1 --knob staged=0 --knob along_u=1 --knob tile_width=32,64"
    halokit("explore", *problem.split(), *EXHAUSTIVE, "--log", "log.jsonl")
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
